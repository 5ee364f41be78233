/** The one policy for trials, of another back end or of another shader: they may cost a small share of the time worked. */

const SHARE = 0.05;

export class TrialBudget {
  #credit = 0;

  /** Counts milliseconds of real work. */
  earn(time: number): void {
    this.#credit += SHARE * time;
  }

  covers(price: number): boolean {
    return this.#credit >= price;
  }

  spend(time: number): void {
    this.#credit -= time;
  }
}
