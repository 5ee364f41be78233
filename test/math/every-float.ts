/**
 * Compares each function of one float with the same function in doubles, on every normal float, without leaving
 * the GPU. The doubles come from separate code, which `accuracy.ts` compares with JavaScript.
 */
import { parseArgs } from 'node:util';
import { get, Kernel, put } from 'runwide';
import { ALL, allowedSteps, ELEMENTARY, QUOTIENTS_AND_ROOTS } from './formulas.js';

const { values: options } = parseArgs({
  options: { stride: { type: 'string', default: '1' }, only: { type: 'string', default: '' } },
});
const stride = Number(options.stride);
const CHUNKS = 128;
const length = Math.floor(2 ** 32 / CHUNKS / stride);
const GPU = { backend: 'gpu' } as const;

const floats = () => put(new Float32Array(length));
const bitsOf = (array: Float32Array) => new Int32Array(array.buffer);
const [x, got, want, precise] = [floats(), floats(), floats(), put(new Float64Array(length))];
const worst = put(new Int32Array(1));

const SMALLEST_NORMAL = 0x00800000;
const INFINITY = 0x7f800000;

class Enumerate extends Kernel {
  readonly bits = bitsOf(x);
  first = 0;
  run() {
    this.bits[this.getGlobalId()] = this.first + Math.imul(this.getGlobalId(), stride);
  }
}

class Round extends Kernel {
  run() {
    want[this.getGlobalId()] = precise[this.getGlobalId()];
  }
}

class Compare extends Kernel {
  readonly bits = { x: bitsOf(x), got: bitsOf(got), want: bitsOf(want) };
  run() {
    const i = this.getGlobalId();
    const sizeOf = (bits: Int32Array) => bits[i] & 0x7fffffff;
    const [input, a, b] = [sizeOf(this.bits.x), sizeOf(this.bits.got), sizeOf(this.bits.want)];
    const flushed = (input > 0 && input < SMALLEST_NORMAL) || (a === 0 && b <= SMALLEST_NORMAL + 4);
    if (flushed || (a > INFINITY && b > INFINITY)) return;
    const unlike = a > INFINITY || b > INFINITY || (this.bits.got[i] ^ this.bits.want[i]) < 0;
    const steps = unlike ? INFINITY : Math.abs(a - b);
    if (steps > Atomics.load(worst, 0)) this.atomicMax(worst, 0, steps);
  }
}

const [enumerate, round, compare] = [new Enumerate(), new Round(), new Compare()];
console.log('| Operation | f32 gpu |\n|---|--:|');
for (const name of Object.keys({ ...QUOTIENTS_AND_ROOTS, ...ELEMENTARY })) {
  if (ALL[name].prototype.of.length > 1 || !new RegExp(options.only).test(name)) continue;
  const kernels = [enumerate, new ALL[name](x, x, got), new ALL[name](x, x, precise), round, compare];
  put(worst.fill(0));
  for (let chunk = 0; chunk < CHUNKS; chunk++) {
    enumerate.first = (chunk * (2 ** 32 / CHUNKS)) | 0;
    await Promise.all(kernels.map((kernel) => kernel.execute(length, GPU)));
  }
  const [steps] = await get(worst);
  console.log(`| \`${name}\` | ${steps} |`);
  if (steps > allowedSteps(name, 'f32')) process.exitCode = 1;
}
