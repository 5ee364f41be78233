/** Several calls, passes, shared arrays, lists and operations. */
import { Kernel } from 'runwide';
import * as ops from 'runwide/ops';
import type { Floats, Program } from '../differences.js';

class Step extends Kernel {
  rate = 0.2;
  constructor(
    public from: Floats,
    public to: Floats,
    readonly w: Floats,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    this.to[i] = this.from[i] + this.rate * Math.sin(this.from[i] * this.w[i]);
  }
}

class Heat extends Step {
  override run() {
    const i = this.getGlobalId() + 1;
    const { from } = this;
    this.to[i] = from[i] + this.rate * this.w[i] * (from[i - 1] - 2 * from[i] + from[i + 1]);
  }
}

class Forced extends Step {
  override run() {
    const i = this.getGlobalId();
    const next = this.from[(i + 1) % this.from.length];
    this.to[i] = 0.9 * this.from[i] + 0.1 * Math.tanh(next * this.w[this.getPassId() % 3]);
  }
}

class History extends Step {
  override run() {
    const [i, n] = [this.getGlobalId(), this.getGlobalSize()];
    const at = this.getPassId() * n;
    this.from[at + n + i] = Math.sin(this.from[at + i]) + this.w[i] * this.from[at + n - 1 - i];
  }
}

class RedBlack extends Step {
  override run() {
    const i = 2 * this.getGlobalId() + 1 + (this.getPassId() % 2);
    this.from[i] = 0.5 * (this.from[i - 1] + this.from[i + 1]) + 0.1 * this.w[i] * this.from[i] ** 2;
  }
}

function repeated(Class: typeof Step, items: number, passes: number, isSwapped = true, length = 8): Program {
  return ({ random }) => {
    const [from, to, w] = [random(length), random(length), random(8, 0.2, 1)];
    const swap = isSwapped ? ([from, to] as const) : undefined;
    return { out: from, inputs: [from, to, w], calls: (run) => run(new Class(from, to, w), items, { passes, swap }) };
  };
}

class Lists extends Kernel {
  labels = [1, 0, 2];
  constructor(
    readonly w: number[],
    readonly rows: number[][],
    readonly bodies: { x: number; v: number }[],
    readonly layers: Floats[],
    readonly out: number[],
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    const body = this.bodies[i];
    body.v += this.w[this.labels[i]] * this.rows[i][1] - body.x * this.layers[i % 2][i];
    body.x += body.v * this.rows[2 - i][0];
    this.out[i] += body.x * body.v;
  }
}

class Tuples extends Kernel {
  constructor(
    readonly springs: { ends: [number, number] }[],
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const { ends } = this.springs[this.getGlobalId()];
    this.out[0] += (ends[1] - ends[0]) ** 2 * ends[0];
  }
}

export const calls: Record<string, Program> = {
  'fields that change between calls': ({ random, zeros }) => {
    const [a, b, w] = [random(6), zeros(6), random(6)];
    const step = new Step(a, b, w);
    return {
      out: a,
      inputs: [a, w],
      calls(run) {
        for (let round = 0; round < 6; round++) {
          run(step, 6);
          [step.from, step.to, step.rate] = [step.to, step.from, 0.3 * round + 0.1];
        }
      },
    };
  },
  'one array in several fields, and views of it': ({ random }) => {
    const all = random(16);
    const [low, middle, high] = [all.subarray(0, 6), all.subarray(3, 9), all.subarray(10)];
    return {
      out: all,
      inputs: [all, middle],
      calls(run) {
        run(new Step(low, high, middle), 6);
        run(new Step(low, low, low), 6);
        run(new Step(low, middle, high), 6, { backend: 'auto' });
      },
    };
  },
  'an odd number of passes that leave the ends alone': repeated(Heat, 6, 45),
  'one pass with a swap': repeated(Heat, 6, 1),
  'passes that know their number': repeated(Forced, 8, 38),
  'passes in place': repeated(RedBlack, 3, 21, false),
  'passes that keep every step': repeated(History, 4, 11, false, 48),
  'lists, rows and records': ({ random }) => {
    const [w, rows, layers, out] = [[1, 2, -1], [0, 1, 2].map(() => [...random(2)]), [random(3), random(3)], [0, 0, 0]];
    const kernel = new Lists(
      w,
      rows,
      [0.5, 1, -1].map((x) => ({ x, v: 0.25 })),
      layers,
      out,
    );
    return { out, inputs: [w, rows[0], rows[2], ...layers], calls: (run) => [run(kernel, 3), run(kernel, 3)] };
  },
  'tuples inside records': ({ zeros }) => {
    const springs: Tuples['springs'] = [{ ends: [1, 3] }, { ends: [2, -1] }];
    const out = zeros(1);
    return { out, inputs: springs.map(({ ends }) => ends), calls: (run) => run(new Tuples(springs, out), 2) };
  },
  'elementwise operations and sums': ({ random, zeros }) => {
    const [x, y, t, out] = [random(9), random(9, 1, 2), zeros(9), zeros(5)];
    const cell = (i: number) => out.subarray(i, i + 1);
    return {
      out,
      inputs: [x, y],
      calls: (_, options) =>
        Promise.all([
          ops.multiply(x, y, { ...options, out: t }),
          ops.tanh(t, { ...options, out: t }),
          ops.axpy(0.5, t, y, options),
          ops.divide(2, y, { ...options, out: y }),
          ops.sum(y, { ...options, out: cell(0) }),
          ops.dot(x, t, { ...options, out: cell(1) }),
          ops.nrm2(t, { ...options, out: cell(2) }),
          ops.max(t, { ...options, out: cell(3) }),
          ops.scan(t, { ...options, out: x }),
          ops.fill(t, 1, options),
          ops.min(x, { ...options, out: cell(4) }),
        ]),
    };
  },
  'a Fourier transform of a list': ({ random, zeros }) => {
    const [x, spectrum, out] = [[...random(12)], zeros(12), zeros(12)];
    return {
      out,
      inputs: [x],
      calls: (_, options) =>
        Promise.all([ops.fft(x, { ...options, out: spectrum }), ops.multiply(spectrum, spectrum, { ...options, out })]),
    };
  },
  'matrix operations': ({ random, zeros }) => {
    const matrix = (data: Floats, rows: number) => ({ data, rows, columns: data.length / rows });
    const [a, b, c, turned] = [
      matrix(random(51), 17),
      matrix(random(54), 18),
      matrix(random(306), 17),
      matrix(zeros(306), 18),
    ];
    const [x, y, out] = [random(17), zeros(18), random(18)];
    return {
      out,
      inputs: [a.data, b.data, c.data, x, out],
      calls: (_, options) =>
        Promise.all([
          ops.gemm(a, b, { ...options, out: c, transposeB: true, alpha: 2, beta: 0.5 }),
          ops.transpose(c, { ...options, out: turned }),
          ops.gemv(turned, x, { ...options, out: y }),
          ops.gemv(c, x, { ...options, out, transpose: true, beta: 3 }),
          ops.multiply(out, y, { ...options, out }),
        ]),
    };
  },
};
