/** Opens a descriptor's `JsProgram`, and picks the body for each call. */
import type { FaultMaker, JsBinder, JsProgram, LikelyBody } from '../../../../format/src/contracts/js.js';
import type { Fault, Site } from '../../../../format/src/contracts/values.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { evaluateFormulas, type FormulaStep, type Launch } from '../../../../format/src/formula.js';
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

function inputsIn(steps: readonly FormulaStep[]): number[] {
  return steps.flatMap((step) => (typeof step !== 'number' && step[0] === 'input' ? [step[1]] : []));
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
  /** The inputs that a selection depends on, and what it was last made for. No array is kept alive. */
  readonly #relevant: readonly number[];
  readonly #measures: number[] = [];
  #kinds: readonly InputKind[] | undefined;
  #launch: Launch | undefined;
  #selection: Selection | undefined;

  constructor(descriptor: ConvertedDescriptor) {
    const { steps, alsoWhole } = descriptor.js.likely;
    this.#descriptor = descriptor;
    this.#relevant = [...new Set([...inputsIn(steps), ...inputsIn(descriptor.summary.cost.steps), ...alsoWhole])];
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

  get likely(): JsBinder {
    const { js } = this.#descriptor;
    return (this.#likely ??= js.likely.load(globalThis, faultMaker(js)));
  }

  select(call: Call): Selection {
    const changed = this.#remember(call);
    if (changed || !this.#selection) {
      this.#selection = {
        binder: fits(this.#descriptor.js.likely, call) ? this.likely : this.general,
        partSize: firstPartOf(call),
      };
    }
    const mustKeepOrder = call.sharing?.inOrder && !this.#descriptor.js.likely.inOrder;
    return mustKeepOrder ? { ...this.#selection, binder: this.general } : this.#selection;
  }

  /** Gives whether anything that matters differs from the last call. */
  #remember({ values, kinds, launch }: Call): boolean {
    let changed =
      launch !== this.#launch || (kinds !== this.#kinds && kinds.some((kind, i) => kind !== this.#kinds?.[i]));
    this.#launch = launch;
    this.#kinds = kinds;
    for (let i = 0; i < this.#relevant.length; i++) {
      const value = values[this.#relevant[i]];
      const measure = typeof value === 'number' ? value : value.length;
      changed ||= measure !== this.#measures[i];
      this.#measures[i] = measure;
    }
    return changed;
  }
}
