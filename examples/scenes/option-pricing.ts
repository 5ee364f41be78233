// Prices a call option by Monte Carlo. Each item walks one path of the stock, on a random stream of its own.
import { Kernel } from 'runwide';

export const option = { spot: 100, strike: 105, rate: 0.04, volatility: 0.25, years: 1 };

/** A standard normal number, by Box and Muller. */
function normal() {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

export class Paths extends Kernel {
  static override options = { precision: 'f32' } as const;
  readonly payoffs: Float32Array;
  /** How many paths pass through each pixel. Time runs across. */
  readonly visits: Int32Array;

  constructor(
    count: number,
    readonly steps: number,
  ) {
    super();
    this.payoffs = new Float32Array(count);
    this.visits = new Int32Array(steps * steps);
  }

  run() {
    const { spot, strike, rate, volatility, years } = option;
    const dt = years / this.steps;
    let price = spot;
    for (let step = 0; step < this.steps; step++) {
      price *= Math.exp((rate - volatility ** 2 / 2) * dt + volatility * Math.sqrt(dt) * normal());
      const row = Math.floor((1.12 - price / (2.1 * spot)) * this.steps);
      if (row >= 0 && row < this.steps) Atomics.add(this.visits, row * this.steps + step, 1);
    }
    this.payoffs[this.getGlobalId()] = Math.max(price - strike, 0) * Math.exp(-rate * years);
  }
}

export default async function draw(side = 512, count = 40_000) {
  const kernel = new Paths(count, side);
  const report = await kernel.execute(count, { seed: 1 });
  const price = kernel.payoffs.reduce((sum, payoff) => sum + payoff, 0) / count;
  console.log(`The option is worth ${price.toFixed(2)}.`);

  const strikeRow = Math.round((1.12 - option.strike / (2.1 * option.spot)) * side);
  const pixels = new Uint8ClampedArray(4 * side * side);
  kernel.visits.forEach((visits, i) => {
    const glow = ((visits / count) * side * 0.12) ** 0.4;
    const [red, green, blue] = i / side < strikeRow ? [70, 230, 170] : [235, 90, 120];
    pixels.set([10 + red * glow, 12 + green * glow, 22 + blue * glow, 255], 4 * i);
  });
  return { width: side, height: side, pixels, reports: [report], price, payoffs: kernel.payoffs };
}
