import type { ProfileInfo, Report } from '../types.js';
import { formatTotals, Totals, type Total } from './table.js';
import { formatTrace, type TracedCall } from './trace.js';

/** A trace keeps this many steps. The totals count all, in memory that does not grow. */
const MAX_TRACED_STEPS = 100_000;

/** The steps of any number of calls, added up. `String(profile)` is a table. */
export class Profile {
  readonly #totals = new Totals();
  readonly #traced: TracedCall[] = [];
  #tracedSteps = 0;
  #omittedCalls = 0;

  /** Takes what `execute` resolves to, or what `getProfileInfo()` gives. */
  constructor(...calls: readonly (Report | readonly ProfileInfo[])[]) {
    // As a method, its computed key would keep the class in bundles that never use it.
    Object.defineProperty(this, Symbol.for('nodejs.util.inspect.custom'), { value: () => this.toString() });
    for (const call of calls) this.add(call);
  }

  add(call: Report | readonly ProfileInfo[]): this {
    const traced: TracedCall = 'profile' in call ? call : { profile: call };
    this.#totals.add(traced.profile, traced.backend);
    this.#tracedSteps += traced.profile.length + 1;
    if (this.#tracedSteps <= MAX_TRACED_STEPS) this.#traced.push(traced);
    else this.#omittedCalls++;
    return this;
  }

  /** One for each kind of step, label and back end, in order of first appearance. */
  get totals(): readonly Readonly<Total>[] {
    return this.#totals.rows.map((row) => ({ ...row }));
  }

  toString(): string {
    return formatTotals(this.#totals);
  }

  /** JSON text that Perfetto and Chrome's trace viewer open. */
  toTrace(): string {
    return formatTrace(this.#traced, this.#omittedCalls);
  }
}
