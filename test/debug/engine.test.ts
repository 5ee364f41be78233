import { Kernel, localArray, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';

const backends = ['js', 'debug'] as const;

class Visits extends Kernel {
  out = new Int32Array(131 * 37 * 9);
  run() {
    this.out[(this.getGlobalId(0) * 37 + this.getGlobalId(1)) * 9 + this.getGlobalId(2)]++;
  }
}

test("the generated code's names never hide the source's, nor the other way round", async () => {
  class Clashes extends Kernel {
    part = 3;
    fround = Float32Array.of(0.5, 1.5);
    out = new Float32Array(2);
    run() {
      const globalId0 = this.getGlobalId(),
        fault = 2,
        globals = 5,
        t = this.part;
      const fround = this.fround[globalId0],
        outLength = fround * t,
        watch = outLength + fault;
      this.out[globalId0] = watch + globals;
    }
  }
  await expectToMatchJavaScript(() => new Clashes(), 2, { backends });
});

test('a kernel that asks for no second id still runs for every row of a range', async () => {
  class Rows extends Kernel {
    counts = new Int32Array(5);
    run() {
      this.counts[this.getGlobalId()]++;
    }
  }
  await expectToMatchJavaScript(() => new Rows(), [5, 3, 2], { backends });
});

describe.each(backends)('on %s', (backend) => {
  test('long work runs each item once in each pass, and reports its progress', async () => {
    const [kernel, progress] = [new Visits(), [] as number[]];
    await kernel.execute([131, 37, 9], { backend, passes: 3, onProgress: (done) => progress.push(done) });
    expect(new Set(kernel.out)).toEqual(new Set([3]));
    expect(progress.at(-1)).toBe(3 * kernel.out.length);
  });

  test('parts are whole groups', async () => {
    class Counts extends Kernel {
      count = localArray(Int32Array, 1);
      out = new Int32Array(300 * 140);
      run() {
        Atomics.add(this.count, 0, 1);
        this.localBarrier();
        this.out[this.getGlobalId(1) * 300 + this.getGlobalId(0)] = this.count[0];
      }
    }
    const kernel = new Counts();
    await kernel.execute(Range.create2D(300, 140, 15, 7), { backend });
    expect(new Set(kernel.out)).toEqual(new Set([105]));
  });

  test('timers run during long work, so it can be aborted', async () => {
    const call = new Visits().execute([131, 37, 9], { backend, passes: 2 ** 30, signal: AbortSignal.timeout(20) });
    await expect(call).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});
