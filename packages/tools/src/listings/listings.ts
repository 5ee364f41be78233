/** A kernel's IR and WGSL, for people. A real call specialises them further, for its values and its device. */
import { isGlobalId } from '../../../compiler/src/analysis/axes.js';
import { Plan } from '../../../compiler/src/analysis/plan.js';
import type { IrKernel } from '../../../compiler/src/ir/nodes.js';
import { printKernel } from '../../../compiler/src/ir/print.js';
import { visitExprs } from '../../../compiler/src/ir/walk.js';
import { likelyKinds } from '../../../compiler/src/lower/index.js';
import { likelyKernel } from '../../../compiler/src/lower/likely.js';
import { compileWgsl } from '../../../compiler/src/targets/wgsl/index.js';
import { arrayFacts, MAX_SCRATCH_BYTES, shapeOf } from '../../../format/src/contracts/schedule.js';
import type { Layout, WgslProgram, WgslRequest } from '../../../format/src/contracts/wgsl.js';
import type { Summary } from '../../../format/src/descriptor.js';
import type { Launch, Triple } from '../../../format/src/formula.js';
import type { Input, KernelTree } from '../../../format/src/tree/nodes.js';
import { Range, type RangeLike } from '../../../runtime/src/call/range.js';
import { shapeOf as shapeOfRange } from '../../../runtime/src/call/shape.js';
import type { Shader, ShaderOptions } from './shader.js';

/** About a million items, by the number of dimensions. */
const TYPICAL_SIZES: readonly Triple[] = [
  [2 ** 20, 1, 1],
  [1024, 1024, 1],
  [128, 128, 64],
];
const TYPICAL_LOCAL_SIZES: readonly Triple[] = [
  [256, 1, 1],
  [16, 16, 1],
  [8, 8, 4],
];
const TYPICAL_LOCAL_LENGTH = 256;

/** What WebGPU promises of every device. */
const BASELINE = {
  device: { maxThreads: 256, maxGroupBytes: 16_384, subgroups: false },
  immediateBytes: 0,
  componentStores: false,
  repeats: false,
};

function lastDimension({ body }: IrKernel): number {
  let last = 0;
  visitExprs(body, (expr) => {
    for (const dimension of [1, 2] as const) if (isGlobalId(expr, dimension)) last = Math.max(last, dimension);
  });
  return last;
}

function launchOf(kernel: IrKernel, { range, localSize }: ShaderOptions): Launch {
  const last = range ? range.length - 1 : lastDimension(kernel);
  const { size } = shapeOfRange((range ?? TYPICAL_SIZES[last]) as RangeLike);
  const [x, y = 1, z = 1] = localSize ?? TYPICAL_LOCAL_SIZES[last];
  const local = shapeOfRange(Range.create3D(...size, x, y, z)).localSize!;
  return { size, localSize: local, start: [0, 0, 0], end: size, passes: 1 };
}

function isScalar({ shape }: Input): boolean {
  return shape === 'number' || shape === 'boolean';
}

function checkValues({ name, inputs }: KernelTree, values: Readonly<Record<string, number>>): void {
  for (const [key, value] of Object.entries(values)) {
    const input = inputs.find((each) => each.name === key);
    if (!input) {
      const names = [...new Set(inputs.map((each) => each.name))].join(', ');
      throw new RangeError(`${name} reads nothing named \`${key}\`. It reads: ${names}.`);
    }
    if (isScalar(input) ? Number.isFinite(value) : Number.isInteger(value) && value >= 0) continue;
    throw new RangeError(`\`${key}\` takes ${isScalar(input) ? 'a finite number' : 'a length'}, not ${value}.`);
  }
}

/** A scalar's value or an array's length, where it is given or the source shows it. */
function knownValue(input: Input, values: Readonly<Record<string, number>>): number | undefined {
  if (Object.hasOwn(values, input.name)) return values[input.name];
  if (input.shape === 'local') return TYPICAL_LOCAL_LENGTH;
  return input.shape === 'number' ? input.initial : undefined;
}

function bindingsOf({ bindings }: Layout): Shader['bindings'] {
  return bindings.map(({ holds, name, writable }, binding) => ({
    binding,
    name,
    holds: typeof holds === 'number' ? 'array' : holds,
    access: holds === 'parameters' ? 'uniform' : writable ? 'read-write' : 'read',
  }));
}

function shaderOf({ code, layout, workgroupSize, followers }: WgslProgram): Shader {
  return {
    code,
    workgroupSize,
    bindings: bindingsOf(layout),
    ...(followers && { followers: followers.map(shaderOf) }),
  };
}

export function listIr(tree: KernelTree): string {
  return printKernel(likelyKernel(tree));
}

export async function listWgsl(tree: KernelTree, { uses }: Summary, options: ShaderOptions): Promise<Shader> {
  const { values = {} } = options;
  checkValues(tree, values);
  const known = tree.inputs.map((input) => knownValue(input, values));
  const kinds = likelyKinds(tree).kinds.map((kind, i) =>
    isScalar(tree.inputs[i]) && kind !== 'f64' && !Number.isInteger(known[i] ?? 0) ? 'f32' : kind,
  );
  const kernel = likelyKernel(tree, kinds);
  const launch = launchOf(kernel, options);
  const items = launch.size[0] * launch.size[1] * launch.size[2];
  const arrays = tree.inputs.flatMap((input, i) =>
    uses[i].used && !isScalar(input) && input.shape !== 'local' ? [i] : [],
  );
  const forArrays = <T>(make: (input: number) => T): (T | undefined)[] =>
    tree.inputs.map((_, i) => (arrays.includes(i) ? make(i) : undefined));

  const request: WgslRequest = {
    ...BASELINE,
    shape: shapeOf(launch, true),
    optimise: { arrays: forArrays((i) => arrayFacts(known[i] ?? items, i, true)), disabled: [] },
    placements: forArrays((i) => ({ binding: arrays.indexOf(i), shifted: false, aligned: true, windowed: false })),
    writable: arrays.map((i) => uses[i].written),
    constants: known,
    scratchBytes: MAX_SCRATCH_BYTES,
  };
  const scalars = new Map(
    known.flatMap((value, i) => (value !== undefined && isScalar(tree.inputs[i]) ? [[i, value]] : [])),
  );
  const plan = new Plan(kernel);
  // Lengths are guesses, so bounds count as proven if they are likely. This call shows what fits in 32 bits.
  const guessed = tree.inputs.map((input, i) =>
    isScalar(input) ? (known[i] ?? launch.size[0]) : { length: known[i] ?? items },
  );
  const shown = plan.prove(guessed, launch);
  const proven = plan.likely().proven.replace(/0/g, (_, position: number) => shown[position]);
  return shaderOf(await compileWgsl(plan.specialise(proven, scalars), request));
}
