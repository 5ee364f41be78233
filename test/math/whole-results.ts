/** Operands for which JavaScript's result is whole. A program may compare it with `===`, so it must be exact. */
import { ALL, type Formula } from './formulas.js';
import type { Floats, Precision } from './operands.js';

const upTo = (last: number, first = 0) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const pairs = (xs: number[], ys: number[]) => xs.flatMap((x) => ys.map((y) => [x, y]));
const singles = (xs: number[]) => pairs(xs, [0]);

const CANDIDATES: Partial<Record<string, number[][]>> = {
  sqrt: singles(upTo(4096).flatMap((n) => [n * n, n * n * 2 ** 40])),
  cbrt: singles(upTo(256, -256).map((n) => n ** 3)),
  log2: singles(upTo(127, -126).map((n) => 2 ** n)),
  log10: singles(upTo(22).map((n) => 10 ** n)),
  '2 ** x': singles(upTo(127)),
  'x ** 0.5': singles(upTo(4096).map((n) => n * n)),
  'x ** -0.5': singles(upTo(60).map((n) => 4 ** -n)),
  'x ** -1.5': singles(upTo(40).map((n) => 4 ** -n)),
  'x ** 3': singles(upTo(256, -256)),
  pow: [
    ...pairs(upTo(300, -300), upTo(24)),
    ...pairs(
      upTo(4096).map((n) => n * n),
      [0.5, 1, 1.5],
    ),
    ...pairs([0.5, 0.25], upTo(0, -60)),
  ],
  hypot: pairs(upTo(64, 1), upTo(64, 1)).map(([m, n]) => [m * m - n * n, 2 * m * n]),
  ...Object.fromEntries(['exp', 'cos', 'cosh', 'log', 'acos', 'acosh'].map((name) => [name, singles([0, 1])])),
  tanh: singles([-1000, 0, 20, 1000]),
};

export function wholeResults(name: string, precision: Precision): Floats[] | undefined {
  const Type = precision === 'f32' ? Float32Array : Float64Array;
  const fits = (value: number) => Type.of(value)[0] === value;
  const isWhole = (value: number) => Number.isInteger(value) && fits(value) && Math.abs(value) <= 2 ** 53;
  const { of } = ALL[name].prototype as Formula;
  const chosen = CANDIDATES[name]?.filter(([x, y]) => fits(x) && isWhole(of(x, y)));
  return chosen && [0, 1].map((i) => Type.from(chosen.map((pair) => pair[i])));
}
