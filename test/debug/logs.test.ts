import { Kernel } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { backends } from '../support/index.js';
import { faultOf } from './support.js';

function printed(method: 'log' | 'warn' | 'assert'): string[] {
  const lines: string[] = [];
  vi.spyOn(console, method).mockImplementation((...args) => void lines.push(args.at(-1)));
  return lines;
}

afterEach(() => vi.restoreAllMocks());

describe.each(backends)('on %s', (backend) => {
  test('lines come by pass, then by item, with values as JavaScript prints them', async () => {
    class Chatty extends Kernel {
      values = Float32Array.of(0.5, NaN, -Infinity, 3);
      run() {
        const x = this.getGlobalId(0),
          y = this.getGlobalId(1);
        if (this.getPassId() === 0) console.log(`(${x}, ${y}): "%s" \${é}`, this.values[2 * x + y], x > y);
        else if (x === y) console.log('hash', (x - 1) >>> 0);
      }
    }
    const lines = printed('log');
    await new Chatty().execute([2, 2], { backend, passes: 2 });
    expect(lines).toEqual([
      '(0, 0): "%s" ${é} 0.5 false',
      '(1, 0): "%s" ${é} -Infinity true',
      '(0, 1): "%s" ${é} NaN false',
      '(1, 1): "%s" ${é} 3 false',
      'hash 4294967295',
      'hash 0',
    ]);
  });

  test('a failed assertion names its item, and the kernel goes on', async () => {
    class Picky extends Kernel {
      out = new Int32Array(4);
      run() {
        const i = this.getGlobalId();
        console.assert(i !== 2, 'unlucky', i);
        this.out[i] = i;
      }
    }
    const [lines, kernel] = [printed('assert'), new Picky()];
    await kernel.execute(4, { backend });
    expect(lines).toEqual(['unlucky 2 (item 2)']);
    expect([...kernel.out]).toEqual([0, 1, 2, 3]);
  });

  test('a flood is capped, in order, with a notice', async () => {
    class Flood extends Kernel {
      run() {
        console.log(this.getGlobalId());
      }
    }
    const [lines, notices] = [printed('log'), printed('warn')];
    await new Flood().execute(200_000, { backend });
    expect(lines.map(Number)).toEqual(lines.map(Number).sort((a, b) => a - b));
    expect(lines).toHaveLength(1000);
    expect(notices).toEqual([expect.stringContaining('199000 more lines')]);
  });

  test('what an item logged before its fault is printed', async () => {
    class Doomed extends Kernel {
      out = new Int32Array(1);
      run() {
        const i = this.getGlobalId() + 1;
        console.log('about to write', i);
        this.out[i] = 1;
      }
    }
    const lines = printed('log');
    await faultOf(new Doomed().execute(1, { backend }));
    expect(lines).toEqual(['about to write 1']);
  });
});
