/** Finds the program for a job among those compiled, or else has it compiled. */
import { LIGHT_ITEMS } from '../../../../../format/src/contracts/precompiled.js';
import { shapeOf, type RangeShape } from '../../../../../format/src/contracts/schedule.js';
import type { Launch } from '../../../../../format/src/formula.js';
import type { PassSettings } from '../../pass-settings.js';
import type { Job } from '../job.js';
import type { Binding } from './binding.js';
import type { Constants } from './constants.js';
import type { Choice } from './specialisation.js';

/** Operations in a pass from which the optimising passes repay their loading and their compilations. */
export const HEAVY_OPERATIONS = LIGHT_ITEMS / 2;

/** All that a program depends on, besides the launch and where the arrays lie. */
export interface Demand {
  readonly settings: PassSettings;
  readonly isHeavy: boolean;
  readonly optimises: boolean;
  readonly proven: string;
  readonly constants: Constants;
  /** If the launch is cut into slices: each starts at a multiple of this. */
  readonly step: number | undefined;
  readonly isExploring: boolean;
  readonly mostIterations: number | undefined;
}

const settingsKeys = new WeakMap<PassSettings, string>();

function keyOf(settings: PassSettings): string {
  if (!settingsKeys.has(settings)) settingsKeys.set(settings, JSON.stringify(Object.values(settings)));
  return settingsKeys.get(settings)!;
}

/** Its extents are upper bounds, so all slices share a program, and so do all light calls in one dimension. */
function shapeFor(launch: Launch, { constants, step, isHeavy }: Demand): RangeShape {
  const shape = shapeOf(launch, constants.size);
  if (step) return { ...shape, whole: false, alignedStart: shape.alignedStart && step % 4 === 0 };
  const [, height, depth] = shape.extent;
  return isHeavy || height * depth > 1 ? shape : { ...shape, extent: [LIGHT_ITEMS, 1, 1] };
}

export function choose(job: Job, binding: Binding, demand: Demand): Choice | Promise<Choice> {
  const { gpu, call, kernel } = job;
  const { settings, optimises, proven, constants, mostIterations } = demand;
  const shape = shapeFor(call.launch, demand);
  // A trial runs a whole launch at once.
  const tunes = optimises && settings.tune && !demand.step;
  const isProvisional = optimises ? tunes || demand.isExploring : settings.optimise;
  const flags = +shape.whole + 2 * +shape.alignedStart + 4 * +(call.launch.passes > 1) + 8 * +isProvisional;
  const range = `${flags} ${shape.extent.join()} ${shape.localSize.join()} ${shape.size?.join()}`;
  const key = `${proven} ${binding.key(optimises)} ${range} ${constants.inputs.join()} ${optimises && keyOf(settings)} ${mostIterations}`;
  const known = kernel.choices.get(key);
  if (known) return known;
  if (constants.areOptional && !kernel.takeSpecialisation()) {
    return choose(job, binding, { ...demand, constants: kernel.constants.required(call) });
  }

  const start = performance.now();
  const request = binding.request(gpu, call, shape, constants.inputs, optimises ? settings : undefined);
  return kernel.compile(key, proven, { ...request, isProvisional, mostIterations }, tunes).then((choice) => {
    const { profile, descriptor } = call;
    const earlier = profile.findLast(({ type, label }) => type === 'compile' && label === descriptor.name);
    if (earlier) earlier.end += performance.now() - start;
    else profile.push({ type: 'compile', label: descriptor.name, start, end: performance.now() });
    return choice;
  });
}
