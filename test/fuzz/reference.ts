/** Runs a program as plain JavaScript, in doubles. The items of a group are generators that yield at barriers. */
import type { NumberArray } from 'runwide';
import type { Program } from './program.js';

/** Marks a line whose index may be bad. */
export const STRAY = '/* may stray */';

export class ExpectedFault extends Error {
  constructor(readonly code: 'out-of-bounds' | 'divergent-barrier') {
    super(code);
  }
}

const localArrays = new WeakSet<object>();

export function plainLocalArray(Type: new (length: number) => NumberArray, length: number): NumberArray {
  const array = new Type(length);
  localArrays.add(array);
  return array;
}

export const isLocal = (value: unknown): value is NumberArray => localArrays.has(value as object);

let item = { id: [0, 0, 0], size: [1, 1, 1], localSize: [1, 1, 1], pass: 0 };

function atomic(combine: (old: number, value: number) => number) {
  return (array: NumberArray, index: number, value: number) => void (array[index] = combine(array[index], value));
}

export abstract class PlainKernel {
  abstract run(): Generator<number>;

  getGlobalId = (d = 0) => item.id[d];
  getGlobalSize = (d = 0) => item.size[d];
  getLocalId = (d = 0) => item.id[d] % item.localSize[d];
  getLocalSize = (d = 0) => item.localSize[d];
  getGroupId = (d = 0) => Math.floor(item.id[d] / item.localSize[d]);
  getNumGroups = (d = 0) => item.size[d] / item.localSize[d];
  getPassId = () => item.pass;
  atomicAdd = atomic((old, value) => old + value);
  atomicMin = atomic(Math.min);
  atomicMax = atomic(Math.max);
}

function withBounds(array: NumberArray): NumberArray {
  function check(key: string | symbol): void {
    if (!(key in array)) throw new ExpectedFault('out-of-bounds');
  }
  return new Proxy(array, {
    get: (_, key) => (check(key), Reflect.get(array, key)),
    set: (_, key, value) => (check(key), Reflect.set(array, key, value)),
  });
}

function idsIn([width, height, depth]: readonly number[]): number[][] {
  return Array.from({ length: width * height * depth }, (_, n) => [
    n % width,
    Math.floor(n / width) % height,
    Math.floor(n / (width * height)),
  ]);
}

function runGroup(kernel: PlainKernel, ids: readonly number[][]): void {
  for (const value of Object.values(kernel)) if (isLocal(value)) value.fill(0);
  const items = ids.map((id) => ({ id, steps: kernel.run() }));
  for (let stops: IteratorResult<number>[] = []; !stops[0]?.done;) {
    stops = items.map(({ id, steps }) => ((item.id = id), steps.next()));
    if (stops.some(({ value }) => value !== stops[0].value)) throw new ExpectedFault('divergent-barrier');
  }
}

/** Indexes into the field `stray` are checked. Throws an `ExpectedFault` where every back end must fault. */
export function runPlainly(kernel: PlainKernel & { stray?: NumberArray }, program: Program): void {
  const [size, localSize] = [program.size, program.localSize ?? []].map(([x = 1, y = 1, z = 1]) => [x, y, z]);
  const { stray } = kernel;
  if (stray) kernel.stray = withBounds(stray);
  for (let pass = 0; pass < (program.passes ?? 1); pass++) {
    item = { id: [], size, localSize, pass };
    for (const group of idsIn(size.map((extent, d) => extent / localSize[d]))) {
      runGroup(
        kernel,
        idsIn(localSize).map((local) => local.map((id, d) => group[d] * localSize[d] + id)),
      );
    }
  }
  if (stray) kernel.stray = stray;
}
