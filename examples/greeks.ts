// Prices a call option by Monte Carlo, takes its Greeks from the same kernel, and checks them against Black and Scholes.
import { Kernel, type Report } from 'runwide';
import { gradient } from 'runwide/gradient';
import { assertClose, count, show, small } from './support/show.js';

const [steps, paths] = small ? [4, 40_000] : [64, 1_000_000];
const STRIKE = 105;

/** The spot price, the volatility, the interest rate and the years to expiry. */
const market = new Float32Array([100, 0.25, 0.04, 1]);
const value = new Float32Array(1);

/** A standard normal number, by Box and Muller. */
function normal() {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

class Price extends Kernel {
  static override options = { precision: 'f32' } as const;

  run() {
    const [spot, volatility, rate, years] = [market[0], market[1], market[2], market[3]];
    const dt = years / steps;
    let price = spot;
    for (let step = 0; step < steps; step++) {
      price *= Math.exp((rate - volatility ** 2 / 2) * dt + volatility * Math.sqrt(dt) * normal());
    }
    value[0] += (Math.max(0, price - STRIKE) * Math.exp(-rate * years)) / paths;
  }
}

let priced!: Promise<Report>;
const [[delta, vega, rho, byYears]] = await gradient(value, [market], () => {
  priced = new Price().execute(paths, { seed: 1 });
});

const density = (x: number) => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);

/** The normal distribution's cumulative probability, by its Taylor series. */
function probabilityBelow(x: number): number {
  let sum = 0;
  for (let k = 0, term = x; k < 50; term *= (x * x) / (2 * ++k + 1)) sum += term;
  return 0.5 + sum * density(x);
}

const [spot, volatility, rate, years] = market;
const spread = volatility * Math.sqrt(years);
const d = (Math.log(spot / STRIKE) + rate * years) / spread + spread / 2;
const owed = STRIKE * Math.exp(-rate * years) * probabilityBelow(d - spread);
const exactVega = spot * density(d) * Math.sqrt(years);
const figures = {
  price: [value[0], spot * probabilityBelow(d) - owed],
  delta: [delta, probabilityBelow(d)],
  vega: [vega, exactVega],
  rho: [rho, owed * years],
  theta: [-byYears, (-exactVega * volatility) / (2 * years) - rate * owed],
};

console.log('       Monte Carlo  Black-Scholes');
for (const [name, [found, exact]] of Object.entries(figures)) {
  console.log(name.padEnd(7) + found.toFixed(4).padStart(11) + exact.toFixed(4).padStart(15));
  // A path's own figure is off by up to twice the mean.
  assertClose(found / exact, 1, 8 / Math.sqrt(paths), `the ${name}, as a share of the exact one,`);
}

show(`the Greeks of an option, ${count(paths)} paths of ${steps} steps`, [await priced]);
