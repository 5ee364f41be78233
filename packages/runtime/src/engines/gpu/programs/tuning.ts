/**
 * Finds the fastest variant of one program by measuring, one variant at a time.
 *
 * Tuning holds calls up for a small share of the time that the program has already run for, so short-lived
 * kernels never pay for it. A variant compiles between calls, and is timed at the start of a later one.
 */
import type { Schedule } from '../../../../../format/src/contracts/schedule.js';
import { readCache, writeCache } from '../../../platform/cache.js';
import { TrialBudget } from '../../../profile/trial-budget.js';

/** A guess at one compilation, which must be earned before the first starts. */
const COMPILE_MS = 100;
const ROUNDS = 3;
/** A challenger must be this much faster, so that noise changes nothing. */
const MARGIN = 0.98;
/** One that is this much slower in a round gets no more. */
const HOPELESS = 1.5;

interface Progress {
  /** The winner so far, unless that is the compiler's own guess. */
  readonly winner?: Schedule;
  /** How many alternatives have been measured. */
  readonly tried: number;
  /** The alternatives, as JSON. Another release of the compiler may have others. */
  readonly among?: string;
}

/** The compiler ignores a variant that is not one of its own, so a winner needs no check here. */
function isProgress(value: unknown): value is Progress {
  const tried = (value as Partial<Progress> | null)?.tried;
  return Number.isInteger(tried) && tried! >= 0;
}

/** Runs a program once on the call's inputs and on copies of all that it writes, and gives the device's milliseconds. */
export type Trial<Program> = (program: Program) => Promise<number>;

/** Compiles a variant, or else the compiler's guess, and tells `onBusy` how long that kept this thread from other work. */
export type Compile<Program> = (variant?: Schedule, onBusy?: (ms: number) => void) => Promise<Program>;

export class Tuner<Program extends { readonly alternatives: readonly Schedule[] }> {
  readonly #budget = new TrialBudget();
  #compiling = false;
  #challenger: Program | undefined;

  private constructor(
    /** What calls should run. */
    public best: Program,
    private progress: Progress,
    private readonly key: string,
    private readonly compile: Compile<Program>,
  ) {}

  /** Compiles the remembered winner, or else the compiler's guess. `key` names the kernel, the device and the size class. */
  static async open<Program extends { readonly alternatives: readonly Schedule[] }>(
    key: string,
    compile: Compile<Program>,
  ): Promise<Tuner<Program>> {
    const cacheKey = `tuning ${key}`;
    const kept = readCache(cacheKey, isProgress);
    const program = await compile(kept?.winner);
    if (kept?.among === JSON.stringify(program.alternatives)) return new Tuner(program, kept, cacheKey, compile);
    return new Tuner(kept?.winner ? await compile() : program, { tried: 0 }, cacheKey, compile);
  }

  get finished(): boolean {
    return this.progress.tried >= this.best.alternatives.length;
  }

  /** Whether a variant waits for `measure`. */
  get due(): boolean {
    return this.#challenger !== undefined;
  }

  /** Records that `best` ran for this long, which may start a compilation. */
  ran(ms: number): void {
    this.#budget.earn(ms);
    if (this.finished || this.due || this.#compiling || !this.#budget.covers(COMPILE_MS)) return;
    this.#compiling = true;
    void this.compile(this.best.alternatives[this.progress.tried], (busyMs) => this.#budget.spend(busyMs))
      .then(
        (challenger) => (this.#challenger = challenger),
        () => this.#record(this.progress.winner),
      )
      .finally(() => (this.#compiling = false));
  }

  /** Times the waiting variant against the best. It never rejects: a variant whose trial fails has lost. */
  async measure(trial: Trial<Program>): Promise<void> {
    const challenger = this.#challenger;
    if (!challenger) return;
    const start = performance.now();
    const hasWon = await beats(challenger, this.best, trial).catch(() => false);
    this.#budget.spend(performance.now() - start);
    this.#record(hasWon ? this.best.alternatives[this.progress.tried] : this.progress.winner);
    if (hasWon) this.best = challenger;
    this.#challenger = undefined;
  }

  #record(winner: Schedule | undefined): void {
    this.progress = { winner, tried: this.progress.tried + 1, among: JSON.stringify(this.best.alternatives) };
    writeCache(this.key, this.progress);
  }
}

async function beats<Program>(challenger: Program, holder: Program, trial: Trial<Program>): Promise<boolean> {
  let [its, toBeat] = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    its = Math.min(its, await trial(challenger));
    toBeat = Math.min(toBeat, await trial(holder));
    // A pipeline's first run may be slow for reasons of its own.
    if (round > 0 && its > toBeat * HOPELESS) break;
  }
  return its < toBeat * MARGIN;
}
