/** Programs in which a gradient could go wrong in silence. Each gets the right one, or a refusal. */
import { Kernel, localArray, Range } from 'runwide';
import { gradient } from 'runwide/gradient';
import { dot } from 'runwide/ops';
import { describe, expect, it } from 'vitest';
import { backends } from '../support/backends.js';

class Squares extends Kernel {
  x = Float64Array.of(1, 2);
  loss = new Float64Array(1);
  run() {
    this.loss[0] += this.x[this.getGlobalId()] ** 2;
  }
}

describe.each(backends)('on %s', (backend) => {
  it('keeps the slope of a quotient whose square would underflow', async () => {
    const [x, loss] = [Float32Array.of(-30, -60, -80), new Float32Array(1)];
    class LogSigmoid extends Kernel {
      run() {
        const rest = 1 + Math.exp(-x[this.getGlobalId()]);
        loss[0] += Math.log(1 / rest) + Math.log(rest ** -1);
      }
    }
    const [slopes] = await gradient(loss, [x], () => new LogSigmoid().execute(3, { backend }));
    for (const slope of slopes) expect(slope).toBeCloseTo(2, 3);
  });

  it('follows passes that keep every step in a list', async () => {
    const steps = [3, 0, 0, 0];
    class Square extends Kernel {
      run() {
        steps[this.getPassId() + 1] = steps[this.getPassId()] * steps[this.getPassId()];
      }
    }
    const calls = () => new Square().execute(1, { passes: 3, backend });
    expect(await gradient(steps, [steps], calls, { weights: [0, 0, 0, 1] })).toEqual([[8 * 3 ** 7, 0, 0, 0]]);
  });

  it('counts a value once that several items of an unchecked kernel store', async () => {
    const [x, squares] = [Float32Array.of(1, 2), new Float32Array(2)];
    class Twice extends Kernel {
      static options = { unchecked: true };
      run() {
        const row = this.getGlobalId(1);
        squares[row] = x[row] ** 2;
      }
    }
    const calls = () => new Twice().execute([3, 2], { backend });
    expect([...(await gradient(squares, [x], calls, { weights: [1, 1] }))[0]]).toEqual([2, 4]);
  });

  it('follows passes whose one read of the second array is switched off', async () => {
    const [a, b] = [Float32Array.of(1, 1), new Float32Array(2)];
    class Square extends Kernel {
      feedback = 0;
      run() {
        const i = this.getGlobalId();
        let value = a[i] * a[i];
        for (let k = 0; k < this.feedback; k++) value *= b[i];
        b[i] = value;
      }
    }
    const calls = () => new Square().execute(2, { passes: 10, swap: [a, b], backend });
    expect([...(await gradient(a, [a], calls))[0]]).toEqual([1024, 0]);
  });

  it('reverses loops that neighbouring items leave at different times', async () => {
    const [x, out, counts] = [Float32Array.of(2, 2, 2, 2), new Float32Array(4), Int32Array.of(1, 3, 0, 2)];
    class Powers extends Kernel {
      run() {
        const i = this.getGlobalId();
        let power = 1;
        for (let k = 0; k < counts[i] && i + k < x.length; k++) power *= x[i];
        out[i] = power;
      }
    }
    const calls = () => new Powers().execute(4, { backend });
    expect([...(await gradient(out, [x], calls, { weights: [1, 1, 1, 1] }))[0]]).toEqual([1, 12, 0, 1]);
  });

  it('follows passes that an earlier atomic steers', async () => {
    const [products, factors] = [Float32Array.of(1, 1), Float32Array.of(1, 2)];
    class Alternate extends Kernel {
      picks = new Int32Array(2);
      counts = new Int32Array(2);
      run() {
        const i = this.getGlobalId();
        products[i] *= factors[this.picks[i]];
        this.picks[i] = this.atomicAdd(this.counts, i, 1) & 1;
      }
    }
    const calls = () => new Alternate().execute(2, { passes: 12, backend });
    expect([...(await gradient(products, [factors], calls))[0]]).toEqual([7 * 32, 5 * 16]);
  });

  it('runs a group in order where its items take slots', async () => {
    const [x, out] = [Float32Array.of(1, -1, 2, 3), new Float32Array(4)];
    class Keep extends Kernel {
      count = localArray(Int32Array, 1);
      run() {
        const value = x[this.getGlobalId()];
        if (value > 0) out[this.atomicAdd(this.count, 0, 1)] = value;
      }
    }
    let report;
    const calls = () => (report = new Keep().execute(Range.create(4, 4), { backend }));
    const [slopes] = await gradient(out, [x], calls, { weights: [1, 10, 100, 1000] });
    expect([...slopes]).toEqual([1, 0, 10, 100]);
    expect(await report).toMatchObject({ reason: expect.stringContaining('in order') as string });
  });
});

it('gives zeros past a last row that is short, whatever an earlier gradient has left', async () => {
  const [x, loss] = [new Float64Array(12).fill(1), new Float64Array(1)];
  class Rows extends Kernel {
    run() {
      const i = this.getGlobalId();
      loss[0] += x[(i % 4) * 3 + Math.floor(i / 4)];
    }
  }
  for (const items of [12, 10]) {
    const [slopes] = await gradient(loss, [x], () => new Rows().execute(items));
    expect(slopes.reduce((sum, slope) => sum + slope)).toBe(items);
  }
});

it('follows records that an earlier call has moved', async () => {
  const [x, out] = [Float64Array.of(1, 2), new Float64Array(2)];
  const cells = [0, 1].map(() => ({ value: 0.5 }));
  class Fill extends Kernel {
    run() {
      cells[this.getGlobalId()].value = x[this.getGlobalId()] ** 2;
    }
  }
  class Swap extends Kernel {
    run() {
      [cells[0], cells[1]] = [cells[1], cells[0]];
    }
  }
  class Read extends Kernel {
    run() {
      out[this.getGlobalId()] = cells[this.getGlobalId()].value;
    }
  }
  const calls = () => [new Fill().execute(2), new Swap().execute(1), new Read().execute(2)];
  const [slopes] = await gradient(out, [x], calls, { weights: [1, 10] });
  expect([...out, ...slopes]).toEqual([4, 1, 20, 4]);
});

it('refuses a setting that an earlier call has yet to write', async () => {
  const [x, loss, bodies] = [Float64Array.of(2), new Float64Array(1), [{ mass: 1 }]];
  class Grow extends Kernel {
    run() {
      bodies[this.getGlobalId()].mass *= x[0];
    }
  }
  class Weigh extends Kernel {
    sun = bodies[0];
    run() {
      loss[0] = this.sun.mass;
    }
  }
  await expect(gradient(loss, [x], () => [new Grow().execute(1), new Weigh().execute(1)])).rejects.toThrow(
    /pitfalls\.test\.ts:\d+, because it reads `sun.mass` as the call is made/,
  );
});

it('tells an input that was compiled in from one with the same numbers', async () => {
  const FACTORS: readonly number[] = [2, 3];
  class Product extends Kernel {
    loss = new Float64Array(1);
    constructor(readonly given: number[]) {
      super();
    }
    run() {
      this.loss[0] += FACTORS[this.getGlobalId()] * this.given[this.getGlobalId()];
    }
  }
  const slopesOf = (kernel: Product) => gradient(kernel.loss, [kernel.given], () => kernel.execute(2));
  expect(await slopesOf(new Product([2, 3]))).toEqual([[2, 3]]);
  await expect(slopesOf(new Product(FACTORS as number[]))).rejects.toThrow(/`FACTORS` was compiled in/);
  expect(FACTORS).toEqual([2, 3]);
});

it('refuses an async helper that goes on, whether or not the callback returns its promise', async () => {
  const kernel = new Squares();
  const { x, loss } = kernel;
  const helpers = [
    async () => {
      await kernel.execute(2);
      loss[0] /= 2;
    },
    async () => {
      await kernel.execute(2);
      await kernel.execute(2);
    },
    async () => void (loss[0] = await dot(x, x)),
  ];
  for (const helper of helpers) {
    for (const calls of [() => helper(), () => void helper()]) {
      await expect(gradient(loss.fill(0), [x], calls)).rejects.toMatchObject({ code: 'bad-option' });
      await kernel.execute(0);
    }
  }
  const logged: number[] = [];
  const logging = () => [kernel.execute(2), dot(x, x).then((value) => logged.push(value))];
  expect([...(await gradient(loss, [x], logging))[0], ...logged]).toEqual([2, 4, 5]);
});

describe('beside a call that never ends', () => {
  class Endless extends Squares {
    override run() {
      let value = this.x[0];
      while (value > 0) value = value * 0.5 + 1;
      this.loss[0] = value;
    }
  }

  it('lets unordered calls pass, unless they share its memory', async () => {
    const [controller, endless, reader] = [new AbortController(), new Endless(), new Squares()];
    const { signal } = controller;
    const running = gradient(endless.loss, [endless.x], () => endless.execute(1, { backend: 'js', signal }));
    reader.loss = endless.x;
    const behind = reader.execute(1, { ordered: false });
    for (let call = 0; call < 3; call++) await new Squares().execute(2, { ordered: false });
    expect(endless.x[0]).toBe(1);
    controller.abort('stop');
    await expect(running).rejects.toBe('stop');
    await behind;
    expect(endless.x[0]).toBe(2);
  });

  it('rejects at once when it is aborted in the queue', async () => {
    const [long, short, kernel] = [new AbortController(), new AbortController(), new Squares()];
    const endless = new Endless().execute(1, { backend: 'js', signal: long.signal });
    const queued = gradient(kernel.loss, [kernel.x], () => kernel.execute(2, { signal: short.signal }));
    short.abort('short');
    await expect(queued).rejects.toBe('short');
    long.abort('long');
    await expect(endless).rejects.toBe('long');
    await kernel.execute(0);
    expect(kernel.loss[0]).toBe(0);
  });
});
