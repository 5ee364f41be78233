/** Opens a descriptor's `JsProgram`, and picks the body for each call. */
import type { FaultMaker, JsBinder, JsProgram, LikelyBody } from '../../../../format/src/contracts/js.js';
import type { Fault, Site } from '../../../../format/src/contracts/values.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { evaluateFormulas, type Launch } from '../../../../format/src/formula.js';
import { countsOf, operationsOn } from '../../call/counts.js';
import type { Call } from '../engine.js';
import { BareFault } from './failure.js';

/** Engines optimise a function that is called often better than one long loop, so parts stay this small. */
export const LARGEST_PART = 16384;
/** About a millisecond of simple operations. */
const OPERATIONS_PER_PART = 2 ** 20;
/** Where data decides how long an item takes, only timing can tell how many more are safe. */
const FIRST_PART_OF_UNKNOWN_COST = 16;

export interface Selection {
  readonly binder: JsBinder;
  /** How many items can run at once without holding up the event loop. */
  readonly partSize: number;
}

const programs = new WeakMap<ConvertedDescriptor, Program>();

export function programOf(descriptor: ConvertedDescriptor): Program {
  let program = programs.get(descriptor);
  if (!program) programs.set(descriptor, (program = new Program(descriptor)));
  return program;
}

export function siteOf(program: JsProgram, place: number): Site {
  const [file, line, column, name, caller] = program.places[place];
  const site = { file: program.files[file], line, column, function: name };
  return caller === undefined ? site : { ...site, caller: siteOf(program, caller) };
}

export function faultMaker(program: JsProgram): FaultMaker {
  return ({ launch }, id, item, ...values) => {
    const [code, place, subject = ''] = program.faults[id];
    const fault: Fault = { code, array: subject, what: subject };
    return new BareFault({ fault, site: siteOf(program, place), item, size: launch.size, values });
  };
}

/** Whether a specialised body may run a call. */
export function fits(body: LikelyBody, { descriptor, values, kinds, launch }: Call): boolean {
  const isLike = (kind: InputKind, input: number): boolean =>
    kind === body.kinds[input] ||
    !descriptor.summary.uses[input].used ||
    (kind === 'i32' && body.alsoWhole.includes(input) && Math.abs(values[input] as number) <= 2 ** 24);
  const hasRank = launch.size.every((size, d) => size === 1 || d < (body.rank ?? 3));
  return hasRank && kinds.every(isLike) && evaluateFormulas(body.steps, values, launch)[body.holds] === 1;
}

export function firstPartOf({ descriptor, values, launch }: Call): number {
  const operations = operationsOn('js', countsOf(descriptor, values, launch));
  const most = descriptor.summary.cost.dataDependent ? FIRST_PART_OF_UNKNOWN_COST : LARGEST_PART;
  return Math.min(most, Math.floor(OPERATIONS_PER_PART / operations)) || 1;
}

class Program {
  readonly #descriptor: ConvertedDescriptor;
  #general: JsBinder | undefined;
  #likely: JsBinder | undefined;
  #idleGeneral: JsBinder | undefined;
  /** A call's values stay one object for as long as the kernel's fields do not change. */
  readonly #selections = new WeakMap<Call['values'], Selection & { readonly launch: Launch }>();

  constructor(descriptor: ConvertedDescriptor) {
    this.#descriptor = descriptor;
  }

  get general(): JsBinder {
    const { js } = this.#descriptor;
    return (this.#general ??= js.general(globalThis, faultMaker(js)));
  }

  /** Lends a general body that no other call uses meanwhile, so that it may pause with its scratch arrays in use. */
  withOwnGeneral(work: (general: JsBinder) => Promise<void> | undefined): Promise<void> | undefined {
    const { js } = this.#descriptor;
    const general = this.#idleGeneral ?? js.general(globalThis, faultMaker(js));
    this.#idleGeneral = undefined;
    const giveBack = (): undefined => void (this.#idleGeneral = general);
    return work(general)?.then(giveBack) ?? giveBack();
  }

  select(call: Call): Selection {
    const { values, launch, sharing } = call;
    const { js } = this.#descriptor;
    let selection = this.#selections.get(values);
    if (selection?.launch !== launch) {
      const binder = fits(js.likely, call)
        ? (this.#likely ??= js.likely.load(globalThis, faultMaker(js)))
        : this.general;
      this.#selections.set(values, (selection = { binder, partSize: firstPartOf(call), launch }));
    }
    return sharing?.inOrder && !js.likely.inOrder ? { ...selection, binder: this.general } : selection;
  }
}
