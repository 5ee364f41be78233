/** A `throw` rejects the call with the source's own error. */
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, runAsJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects } from './support.js';

class PivotError extends Error {
  constructor(
    readonly row: number,
    text: string,
  ) {
    super(`${text} in row ${row}`);
  }
}

function checked(x: number, limit: number) {
  if (x > limit) throw new RangeError(`${x.toFixed(2)} is over ${limit}: ` + (x > 50) + ', ' + x * 2 ** 40);
  return x;
}

class Guards extends PerItem {
  limit = 1000;
  label = 'a "quoted" pivot';
  row = -1;
  text = 'ACGTACGTAC-T';
  checksText = false;
  value(i: number) {
    if (i === this.row) throw new PivotError(i + 1, `${this.label} of ${this.ints[i]}`);
    if (this.checksText && !'ACGT'.includes(this.text[i])) throw Error(`bad base ${this.text[i]}`);
    return checked(this.floats[i], this.limit);
  }
}

function errorOf(kernel: Kernel) {
  try {
    runAsJavaScript(kernel, ITEMS);
  } catch (error) {
    return error as Error;
  }
  throw new Error('It did not throw.');
}

test('guards that hold change nothing', () => matches(Guards));

describe.each([...backends, 'auto' as const])('on %s', (backend) => {
  test.each([
    [{ limit: 99.5 }, 8],
    [{ row: 5 }, 5],
    [{ checksText: true }, 10],
  ])('%o rejects as plain JavaScript throws', async (fields, item) => {
    const want = errorOf(Object.assign(new Guards(), fields));
    const error: unknown = await Object.assign(new Guards(), fields)
      .execute(ITEMS, { backend })
      .catch((each) => each);
    expect(error).toBeInstanceOf(want.constructor);
    expect(error).toMatchObject({ ...want, message: want.message, item: [item], line: expect.any(Number) });
    expect((error as Error).stack).toMatch(/at value \(.*throwing\.test\.ts:\d+/);
  });

  test('an unchecked kernel still throws, and may throw anything', async () => {
    class Bare extends Kernel {
      static override options = { unchecked: true };
      run() {
        if (this.getGlobalId() === 3) throw `item ${this.getGlobalId()}`;
      }
    }
    await expect(new Bare().execute(5, { backend })).rejects.toBe('item 3');
  });
});

function assert(holds: boolean, message: string) {
  if (!holds) throw new RangeError(message);
}

function unfinished(): number {
  throw new TypeError('Not implemented');
}

class Accounts extends PerItem {
  accounts = Array.from({ length: ITEMS }, (_, i) => ({ name: `żubr ${i * 11}` }));
  short = -1;
  lost = -1;
  value(i: number) {
    const { name } = this.accounts[i];
    assert(i !== this.short, `${i > 2 ? name : 'nobody'} (${name.slice(1, 3)}) is short by ` + (i / 3).toFixed(1));
    if (i === this.lost) return unfinished() + 1;
    return i;
  }
}

test.each([{ short: 7 }, { short: 1 }, { lost: 4 }])('%o throws from a helper', async (fields) => {
  const create = () => Object.assign(new Accounts(), fields);
  const { name, message } = errorOf(create());
  await rejects(create, { name, message });
});
