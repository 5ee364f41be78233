/** Calls with one value after which it counts as stable. */
const STREAK = 3;
/** The most values of one field that are ever compiled in. */
const MAX_VALUES = 8;

/** Decides whether a field, a length or a size is worth compiling in. One that keeps changing soon costs nothing more. */
export class Stability<Value> {
  readonly #compiled = new Set<Value>();
  #last: Value | undefined;
  #streak = 0;

  /** `isUrgent`: this one call would repay a compilation. */
  accepts(value: Value, isUrgent: boolean): boolean {
    const compiled = this.#compiled;
    this.#streak = value === this.#last ? this.#streak + 1 : 1;
    this.#last = value;
    // Most fields never change, so the first value is taken on trust.
    const isStable = compiled.size === 0 || this.#streak >= STREAK || isUrgent;
    if (isStable && compiled.size < MAX_VALUES) compiled.add(value);
    return compiled.has(value);
  }
}
