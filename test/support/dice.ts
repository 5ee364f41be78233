import { generator } from './random.js';

/** Seeded choices, for generators of programs. */
export class Dice {
  /** From 0 up to 1. */
  readonly fraction: () => number;

  constructor(seed: number) {
    this.fraction = generator(Math.imul(seed, 0x2c1b3c6d));
  }

  below(count: number): number {
    return Math.floor(this.fraction() * count);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** Runs one of the options, each as often as its weight says. */
  choose<T>(...options: readonly (readonly [weight: number, make: () => T])[]): T {
    let rest = this.fraction() * options.reduce((sum, [weight]) => sum + weight, 0);
    return options.find(([weight]) => (rest -= weight) < 0)![1]();
  }
}
