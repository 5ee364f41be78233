/** Compares a gradient with central differences of the same program as plain JavaScript, in doubles. */
import type { Backend, ExecuteOptions, Kernel, RangeLike } from 'runwide';
import { gradient } from 'runwide/gradient';
import { shapeOf } from '../../packages/runtime/src/call/shape.js';
import { withItem } from '../../packages/runtime/src/item.js';

export type Floats = Float32Array | Float64Array;

export interface Tools {
  /** Numbers between `low` and `high`, the same at each making of a program. */
  random(length: number, low?: number, high?: number): Floats;
  zeros(length: number): Floats;
}

export type Run = (kernel: Kernel, range: RangeLike, options?: ExecuteOptions) => void;

export interface Made {
  /** The loss is a weighted sum of all its elements. */
  out: Floats | number[];
  inputs: (Floats | number[])[];
  calls(run: Run, options: { backend: Backend | 'auto' }): unknown;
  /** It has no meaning as plain JavaScript, or another. The compiled `js` code then gives the differences. */
  isCompiled?: boolean;
}

export type Program = (tools: Tools) => Made;

/** It fills the `arrays` that earlier tools have made, in the same order, before it adds new ones. */
function toolsFor(Type: typeof Float32Array | typeof Float64Array, arrays: Floats[] = [], state = 12345): Tools {
  let used = 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const zeros = (length: number) => (arrays[used++] ??= new Type(length)).fill(0);
  function random(length: number, low = -1, high = 1) {
    const array = zeros(length);
    array.set(array.map(() => Math.fround(low + (high - low) * next())));
    return array;
  }
  return { random, zeros };
}

const runPlainly: Run = (kernel, range, { passes = 1, swap } = {}) => {
  const { size, localSize = [1, 1, 1] } = shapeOf(range);
  const item = {
    launch: { size, localSize, start: [0, 0, 0], end: size, passes } as const,
    id: [0, 0, 0] as [number, number, number],
    pass: 0,
  };
  withItem(item, () => {
    for (; item.pass < passes; item.pass++) {
      for (let i = 0; i < size[0] * size[1] * size[2]; i++) {
        item.id = [i % size[0], Math.floor(i / size[0]) % size[1], Math.floor(i / size[0] / size[1])];
        kernel.run();
      }
      if (!swap) continue;
      const held = swap[0].slice();
      swap[0].set(swap[1]);
      swap[1].set(held);
    }
  });
  if (swap && passes % 2 === 1) swap[1].set(swap[0]);
};

const weightOf = (i: number) => 0.5 + ((i * 7) % 11) / 8;

async function outputOf(made: Made) {
  const queued: Promise<unknown>[] = [];
  const onJs: Run = (kernel, range, options) => void queued.push(kernel.execute(range, { ...options, backend: 'js' }));
  await made.calls(made.isCompiled ? onJs : runPlainly, { backend: 'js' });
  await Promise.all(queued);
  return [...made.out];
}

/** Longer inputs are sampled, with both their ends. */
const MOST_SAMPLES = 24;
const STEP = 1e-6;

function samplesOf(length: number) {
  if (length <= MOST_SAMPLES) return Array.from({ length }, (_, i) => i);
  return Array.from({ length: MOST_SAMPLES }, (_, i) => (i < 2 ? i * (length - 1) : (i * 7919) % length));
}

export interface Reference {
  output: number[];
  slopes: [input: number, index: number, slope: number][];
}

export async function referenceOf(program: Program): Promise<Reference> {
  const make = () => program(toolsFor(Float64Array));
  const slopes: Reference['slopes'] = [];
  for (const [input, { length }] of make().inputs.entries()) {
    for (const index of samplesOf(length)) {
      const sides: number[][] = [];
      for (const step of [STEP, -STEP]) {
        const made = make();
        made.inputs[input][index] += step;
        sides.push(await outputOf(made));
      }
      slopes.push([
        input,
        index,
        sides[0].reduce((sum, value, i) => sum + (weightOf(i) * (value - sides[1][i])) / (2 * STEP), 0),
      ]);
    }
  }
  return { output: await outputOf(make()), slopes };
}

/** Gives a line for each slope, and each element of the output, that is not the reference's. */
export async function mismatches(
  program: Program,
  { output, slopes }: Reference,
  backend: Backend | 'auto',
  Type: typeof Float32Array | typeof Float64Array,
) {
  const arrays: Floats[] = [];
  const run: Run = (kernel, range, options) => void kernel.execute(range, { backend, ...options });
  const first = program(toolsFor(Type, arrays, 1));
  const weights = Array.from(first.out, (_, i) => weightOf(i));
  const slopesOf = (made: Made) =>
    gradient(made.out, made.inputs, () => void made.calls(run, { backend }), { weights });
  // Nothing that a gradient of other numbers in the same arrays has planned, or left behind, may show.
  await slopesOf(first);
  const made = program(toolsFor(Type, arrays));
  const results = await slopesOf(made);
  const tolerance = Type === Float32Array ? 2e-4 : 2e-6;
  const differs = (value: number, wanted: number, scale: number) => !(Math.abs(value - wanted) <= tolerance * scale);
  const sizeOf = (values: number[]) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-2);
  const [slopeSize, outputSize] = [sizeOf(slopes.map(([, , slope]) => slope)), sizeOf(output)];
  return [
    ...slopes.flatMap(([input, index, slope]) =>
      differs(results[input][index], slope, slopeSize)
        ? `inputs[${input}][${index}]: ${results[input][index]}, not ${slope}`
        : [],
    ),
    ...output.flatMap((value, i) =>
      differs(made.out[i], value, outputSize) ? `out[${i}]: ${made.out[i]}, not ${value}` : [],
    ),
  ];
}
