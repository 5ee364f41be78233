/** The `js` back end against the loop that one would write by hand, and `debug` against `js`. */
import { Kernel, type RangeLike } from 'runwide';
import { row, type Row, type Suite } from '../harness/suite.js';
import { within } from '../harness/targets.js';
import { kernelTrial } from '../harness/trials.js';

const N = 128;
const { fround } = Math;

interface Data {
  readonly a: Float32Array;
  readonly b: Float32Array;
  readonly bytes: Uint8Array;
  readonly out: Float32Array;
  readonly n: number;
}

abstract class OnData extends Kernel {
  readonly a: Float32Array;
  readonly b: Float32Array;
  readonly bytes: Uint8Array;
  readonly out: Float32Array;
  readonly n: number;

  constructor(data: Data) {
    super();
    ({ a: this.a, b: this.b, bytes: this.bytes, out: this.out, n: this.n } = data);
  }
}

class Saxpy extends OnData {
  run(): void {
    const i = this.getGlobalId();
    this.out[i] = 2.5 * this.a[i] + this.b[i];
  }
}

function saxpy({ a, b, out }: Data): void {
  for (let i = 0; i < out.length; i++) out[i] = 2.5 * a[i] + b[i];
}

function roundedSaxpy({ a, b, out }: Data): void {
  for (let i = 0; i < out.length; i++) out[i] = fround(2.5 * a[i]) + b[i];
}

class Stencil extends OnData {
  run(): void {
    const { a, n } = this;
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    const i = y * n + x;
    const edge = x === 0 || y === 0 || x === n - 1 || y === n - 1;
    this.out[i] = edge ? 0 : 0.25 * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  }
}

function stencil({ a, out, n }: Data): void {
  for (let y = 0; y < n; y++) {
    for (let x = 0; x < n; x++) {
      const i = y * n + x;
      const edge = x === 0 || y === 0 || x === n - 1 || y === n - 1;
      out[i] = edge ? 0 : 0.25 * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
  }
}

function roundedStencil({ a, out, n }: Data): void {
  for (let y = 0; y < n; y++) {
    for (let x = 0; x < n; x++) {
      const i = y * n + x;
      const edge = x === 0 || y === 0 || x === n - 1 || y === n - 1;
      out[i] = edge ? 0 : 0.25 * fround(fround(fround(a[i - 1] + a[i + 1]) + a[i - n]) + a[i + n]);
    }
  }
}

class Product extends OnData {
  run(): void {
    const { a, b, n } = this;
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    this.out[y * n + x] = sum;
  }
}

function product({ a, b, out, n }: Data): void {
  for (let y = 0; y < n; y++) {
    for (let x = 0; x < n; x++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
      out[y * n + x] = sum;
    }
  }
}

function roundedProduct({ a, b, out, n }: Data): void {
  for (let y = 0; y < n; y++) {
    for (let x = 0; x < n; x++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum = fround(sum + fround(a[y * n + k] * b[k * n + x]));
      out[y * n + x] = sum;
    }
  }
}

class Lookup extends OnData {
  run(): void {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < 4; k++) sum += this.bytes[4 * i + k] * (k + 1);
    this.out[i] = this.a[(sum + i * 31) % this.n];
  }
}

function lookup({ a, bytes, out, n }: Data): void {
  for (let i = 0; i < out.length; i++) {
    let sum = 0;
    for (let k = 0; k < 4; k++) sum += bytes[4 * i + k] * (k + 1);
    out[i] = a[(sum + i * 31) % n];
  }
}

class Waves extends OnData {
  run(): void {
    const i = this.getGlobalId();
    this.out[i] = Math.sin(this.a[i]) * Math.exp(-this.b[i]);
  }
}

function waves({ a, b, out }: Data): void {
  for (let i = 0; i < out.length; i++) out[i] = Math.sin(a[i]) * Math.exp(-b[i]);
}

function roundedWaves({ a, b, out }: Data): void {
  for (let i = 0; i < out.length; i++) out[i] = fround(Math.sin(a[i])) * fround(Math.exp(-b[i]));
}

function data(): Data {
  const floats = (step: number) => Float32Array.from({ length: N * N }, (_, i) => (i * step) % 1);
  const bytes = Uint8Array.from({ length: 4 * N * N }, (_, i) => i * 37);
  return { a: floats(0.618), b: floats(0.414), bytes, out: new Float32Array(N * N), n: N };
}

type Loop = (data: Data) => void;

function compare(name: string, Class: new (data: Data) => Kernel, range: RangeLike, loop: Loop, rounded: Loop): Row {
  const byHand = (run: Loop) => (inputs: Data) => ({ run: () => run(inputs), result: () => inputs.out });
  const on = (backend: 'js' | 'debug') => (inputs: Data) => kernelTrial(new Class(inputs), range, backend, inputs.out);
  return row({
    name,
    data,
    check(result: Float32Array, inputs) {
      const want = new Float32Array(result.length);
      loop({ ...inputs, out: want });
      const wrong = want.findIndex((value, i) => !(Math.abs(result[i] - value) <= 1e-5 * Math.max(1, value)));
      if (wrong >= 0) throw new Error(`Element ${wrong} is ${result[wrong]}, not ${want[wrong]}`);
    },
    contenders: {
      loop: byHand(loop),
      'rounded loop': byHand(rounded),
      js: on('js'),
      debug: on('debug'),
    },
    targets: [within('js', 'rounded loop', 1.2), within('debug', 'js', 50)],
  });
}

export default {
  title: 'The js and debug back ends',
  note: 'The plain loops compute in doubles. A kernel rounds each operation to float32, as the rounded loop does.',
  seconds: 12,
  rows: () => [
    compare('saxpy 16,384', Saxpy, N * N, saxpy, roundedSaxpy),
    compare('stencil 128²', Stencil, [N, N], stencil, roundedStencil),
    compare('matrix product 128²', Product, [N, N], product, roundedProduct),
    compare('integer lookup 16,384', Lookup, N * N, lookup, lookup),
    compare('sine and exponential 16,384', Waves, N * N, waves, roundedWaves),
  ],
} satisfies Suite;
