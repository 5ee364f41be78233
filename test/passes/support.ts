import type { Kernel } from 'runwide';
import { Plan } from '../../packages/compiler/src/analysis/plan.js';
import type { Block } from '../../packages/compiler/src/ir/nodes.js';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { likelyKinds } from '../../packages/compiler/src/lower/index.js';
import { lower } from '../../packages/compiler/src/lower/known-kinds.js';
import { schedule } from '../../packages/compiler/src/schedule/index.js';
import {
  arrayFacts,
  MAX_SCRATCH_BYTES,
  PASS_NAMES,
  shapeOf,
  type Device,
  type Optimisation,
  type PassName,
} from '../../packages/format/src/contracts/schedule.js';
import type { KernelTree } from '../../packages/format/src/tree/nodes.js';
import { planned } from '../analysis/planned.js';

const CARD: Device = { maxThreads: 256, maxGroupBytes: 32768, subgroups: true };

interface Conditions extends Partial<Pick<Optimisation, 'variant' | 'disabled' | 'eager' | 'splits'>> {
  readonly device?: Partial<Device>;
}

/** Schedules a kernel for a typical card, with its whole-number fields compiled in. It needs no device. */
export async function scheduled(
  kernel: Kernel,
  size: readonly number[],
  { device, variant, disabled = [], eager = true, splits }: Conditions = {},
) {
  const { descriptor, values, launch } = planned(kernel, { size });
  const tree: KernelTree = { ...JSON.parse(descriptor.tree), inputs: descriptor.inputs };
  const plan = new Plan(
    lower(
      tree,
      likelyKinds(tree).kinds.map((kind, input) => (Number.isInteger(values[input]) ? 'i32' : kind)),
    ),
  );
  const constants = new Map(
    [...values.entries()].filter((entry): entry is [number, number] => Number.isInteger(entry[1])),
  );
  const arrays = values.map((value) =>
    typeof value === 'number' ? undefined : arrayFacts(value.length, values.indexOf(value), true),
  );
  const specialised = plan.specialise(plan.prove(values, launch), constants);
  const optimise = { arrays, disabled, variant, eager, splits };
  const result = await schedule(specialised, {
    device: { ...CARD, ...device },
    shape: shapeOf(launch, true),
    optimise,
    scratchBytes: MAX_SCRATCH_BYTES,
  });
  for (const { kernel } of [result, ...(result.followers ?? [])]) validate(kernel);
  const noteOf = (pass: PassName) => result.notes.find((note) => note.pass === pass)!;
  return {
    ...result,
    launch,
    specialised,
    noteOf,
    fired: result.notes.filter(({ fired }) => fired).map(({ pass }) => pass as string),
  };
}

const print = (body: Block) => printBlock(body.filter(({ kind }) => kind !== 'comment'));

/** A thread's code without a pass and with it. Of the others, only those `beside` it run. */
export async function beforeAndAfter(
  pass: PassName,
  beside: PassName[],
  kernel: Kernel,
  size: readonly number[],
  conditions: Conditions = {},
) {
  const only = (...passes: PassName[]) =>
    scheduled(kernel, size, { ...conditions, disabled: PASS_NAMES.filter((name) => !passes.includes(name)) });
  const [before, after] = [await only(...beside), await only(pass, ...beside)];
  const stages = [after, ...(after.followers ?? [])].map(({ kernel }) => print(kernel.body)).join('\n\n# Then\n');
  const text = `# Before\n${print(before.kernel.body)}\n\n# After (${after.noteOf(pass).text})\n${stages}\n`;
  return { before, after, text };
}
