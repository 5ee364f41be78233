/** The runtime's one entry to the analysis of shared elements, for the calls that a descriptor's formula does not settle. */
import type { Situation, Verdict } from '../../../../format/src/contracts/sharing.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import { lowerStored } from '../../lower/stored.js';
import { sharingOf, type Sharing } from './index.js';

const MOST_VERDICTS = 4096;
/** Checking is always safe, so after this many checked calls in a row, one that differs only in its scalars is checked too. */
const CHECKED_IN_A_ROW = 4;

/** The verdicts on one kernel's calls, for one list of kinds. */
class Verdicts {
  readonly #known = new Map<string, Verdict>();
  /** The inputs that any verdict has rested on. */
  readonly #consulted = new Set<number>();
  #streak: { setting: string; verdict: Verdict; length: number } | undefined;

  constructor(private readonly sharing: Sharing) {}

  of(situation: Situation): Verdict {
    const { values, launch, memories, tangled } = situation;
    const setting = `${launch.size} ${launch.localSize} ${launch.passes} ${memories.map((memory) => [...memory]).join(';')} ${tangled}`;
    const measures = (): number[] => [...this.#consulted].map((input) => measureOf(values[input]));
    const known = this.#known.get(`${setting} ${measures()}`);
    if (known) return known;
    const streak = this.#streak?.setting === setting ? this.#streak : undefined;
    if (streak && streak.length >= CHECKED_IN_A_ROW && this.sharing.covers(streak.verdict, situation))
      return streak.verdict;

    const consulted = this.#consulted.size;
    const verdict = this.sharing.decide(situation, this.#consulted);
    if (this.#consulted.size > consulted || this.#known.size === MOST_VERDICTS) this.#known.clear();
    // The order of rows that overlap is in no key.
    if (tangled.length === 0) this.#known.set(`${setting} ${measures()}`, verdict);
    const length = streak && streak.verdict.treatment === verdict.treatment ? streak.length + 1 : 1;
    this.#streak = verdict.treatment?.isChecked ? { setting, verdict, length } : undefined;
    return verdict;
  }
}

const measureOf = (value: Situation['values'][number]): number => (typeof value === 'number' ? value : value.length);

const verdicts = new WeakMap<Sharing, Verdicts>();

export function verdictOn(descriptor: ConvertedDescriptor, kinds: readonly InputKind[], situation: Situation): Verdict {
  const sharing = sharingOf(lowerStored(descriptor, kinds), descriptor.inputs);
  return getOrAdd(verdicts, sharing, () => new Verdicts(sharing)).of(situation);
}
