// Prices an option by Monte Carlo, and draws the stock's paths into option-pricing.png. The kernel is in scenes/.
import assert from 'node:assert/strict';
import draw, { option } from './scenes/option-pricing.js';
import { writePicture } from './support/pictures.js';
import { count, show, small } from './support/show.js';

const [steps, paths] = small ? [16, 8000] : [512, 200_000];
const { price, payoffs, reports, ...picture } = await draw(steps, paths);

/** The normal distribution's cumulative probability, by its Taylor series. */
function probabilityBelow(x: number): number {
  let sum = 0;
  for (let k = 0, term = x; k < 50; term *= (x * x) / (2 * ++k + 1)) sum += term;
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

const { spot, strike, rate, volatility, years } = option;
const spread = volatility * Math.sqrt(years);
const d = (Math.log(spot / strike) + rate * years) / spread + spread / 2;
const exact = spot * probabilityBelow(d) - strike * Math.exp(-rate * years) * probabilityBelow(d - spread);
const error = Math.sqrt(payoffs.reduce((sum, payoff) => sum + (payoff - price) ** 2, 0)) / paths;
console.log(`Black and Scholes give ${exact.toFixed(2)}, and the standard error is ${error.toFixed(2)}.`);
assert(Math.abs(price - exact) < 4 * error, 'the price is more than four standard errors out');

show(`option pricing, ${count(paths)} paths of ${steps} steps`, reports);
writePicture('option-pricing.png', picture);
