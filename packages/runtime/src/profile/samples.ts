const KEPT = 9;

/** The recent timings of one kind of work. Every estimate that learns from a clock uses this. */
export class Samples {
  readonly #recent: number[] = [];
  /** How many there have ever been. */
  total = 0;

  /** `typical` lies below the median, since interruptions only ever add time. It starts as a guess. */
  constructor(public typical = 0) {}

  add(time: number): void {
    const recent = this.#recent;
    this.total++;
    if (recent.push(time) > KEPT) recent.shift();
    // Counting is several times quicker than sorting so few, and quick calls come here.
    const rank = Math.floor((recent.length - 1) / 2.5);
    this.typical = Infinity;
    for (const candidate of recent) {
      let notAbove = 0;
      for (const other of recent) if (other <= candidate) notAbove++;
      if (notAbove > rank && candidate < this.typical) this.typical = candidate;
    }
  }

  /** `typical` stands until the next sample. */
  restart(): void {
    this.#recent.length = 0;
  }
}
