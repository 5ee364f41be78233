const KEPT = 9;

/** The recent timings of one kind of work. Every estimate that learns from a clock uses this. */
export class Samples {
  readonly #recent: number[] = [];
  #typical: number | undefined;
  /** How many there have ever been. */
  total = 0;

  /** Until there is a sample, `latest` and `typical` are the guess. */
  constructor(public latest = 0) {
    this.#typical = latest;
  }

  /** It lies below the median, since interruptions only ever add time. */
  get typical(): number {
    if (this.#typical !== undefined) return this.#typical;
    // Counting is several times quicker than sorting so few, and quick calls come here.
    const recent = this.#recent;
    const rank = Math.floor((recent.length - 1) / 2.5);
    let typical = Infinity;
    for (const candidate of recent) {
      let notAbove = 0;
      for (const other of recent) if (other <= candidate) notAbove++;
      if (notAbove > rank && candidate < typical) typical = candidate;
    }
    return (this.#typical = typical);
  }

  add(time: number): void {
    this.total++;
    this.latest = time;
    this.#typical = undefined;
    if (this.#recent.push(time) > KEPT) this.#recent.shift();
  }

  /** `typical` stands until the next sample. */
  restart(): void {
    this.#typical = this.typical;
    this.#recent.length = 0;
  }
}
