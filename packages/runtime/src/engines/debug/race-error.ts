import { idsInRange } from '../../call/launch.js';
import type { KernelError } from '../../errors.js';
import type { Call } from '../engine.js';
import { describeItem, describeSite, errorAt } from '../faults.js';
import { siteOf } from '../js/program.js';
import type { Clock } from './clock.js';
import { ATOMIC, WRITE, type Touch } from './shadow.js';

/** One side of a race. */
export interface Party extends Touch {
  readonly input: number;
  readonly index: number;
  readonly place: number;
}

export function raceError({ descriptor, launch }: Call, clock: Clock, earlier: Party, later: Party): KernelError {
  const { inputs, js } = descriptor;
  const [width, height] = launch.size;
  const idsOf = ({ item }: Party): number[] =>
    idsInRange([item % width, Math.floor(item / width) % height, Math.floor(item / (width * height))], launch.size);
  const element = ({ input, index }: Party): string => `${inputs[input].name}[${index}]`;

  function deed(party: Party): string {
    const verb = `${party.sort & ATOMIC ? 'atomically ' : ''}${party.sort & WRITE ? 'writes' : 'reads'}`;
    const object = party.input === later.input ? 'it' : `it, as ${element(party)},`;
    return `${describeItem(idsOf(party))} ${verb} ${object} at ${describeSite(siteOf(js, party.place))}`;
  }

  const message =
    `Race on ${element(later)}: ${deed(earlier)}, and ${deed(later)}, with nothing to order them. ` +
    cure(clock, earlier, later);
  const details = { array: inputs[later.input].name, index: later.index, item: idsOf(later) };
  return errorAt(siteOf(js, later.place), 'race', message, details);
}

function cure(clock: Clock, earlier: Party, later: Party): string {
  if ((earlier.sort | later.sort) & ATOMIC)
    return 'Make both accesses atomic, or put them in separate passes or calls.';
  if (clock.isOtherGroup(earlier.epoch)) {
    return 'They are in different groups, which no barrier orders: use an atomic, or separate passes or calls.';
  }
  if (clock.isBeforeLocalBarrier(earlier.epoch)) return 'localBarrier() orders only local arrays: use globalBarrier().';
  if (clock.interleaved) return 'Put a barrier between them, or use an atomic such as atomicAdd.';
  return 'Give each item its own element, write to a second array, or use an atomic such as atomicAdd.';
}
