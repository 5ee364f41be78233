/** Each rule's bound must hold for any doubles within its operands' bounds. */
import { expect, test } from 'vitest';
import { store, int } from '../../packages/compiler/src/ir/build.js';
import type { IrArray } from '../../packages/compiler/src/ir/nodes.js';
import { evaluate, type Operation } from '../../packages/compiler/src/ir/operations.js';
import {
  ARITHMETIC,
  errorOf,
  Estimator,
  float,
  FUNCTIONS,
  ofConstant,
  ROUNDING,
  TINY,
  type Estimate,
} from '../../packages/compiler/src/precision/estimates.js';
import { interpret } from '../ir/interpret.js';
import { Dice } from '../support/dice.js';

const OUT: IrArray = { name: 'out', element: 'f32', space: 'global' };
const EDGES = [0, 1, -1, 0.5, 255, 1e-38, 1e-45, 1e-300, 2 ** 100, 3e38, 1e300, Infinity, -Infinity, NaN];

/** A double, and an estimate of it that may be as far off as it admits. */
function operand(dice: Dice): [number, Estimate] {
  const size = (powers: number) => (2 * dice.fraction() - 1) * 2 ** (dice.below(2 * powers) - powers);
  const value = dice.choose([1, () => dice.pick(EDGES)], [2, () => size(130)], [6, () => size(6)]);
  const rounded = Math.fround(value);
  if (dice.chance(0.3) || !Number.isFinite(rounded)) return [value, ofConstant(value)];
  const relative = dice.pick([0, ROUNDING, 20 * ROUNDING]);
  const absolute = Math.fround(TINY + Math.abs(dice.pick([0, size(6) * 1e-5, rounded * 0.04, rounded * 2])));
  const error = relative * Math.abs(rounded) + absolute;
  return [
    rounded + error * dice.pick([-1, 1, 2 * dice.fraction() - 1]),
    { value: float(rounded), relative, absolute: float(absolute) },
  ];
}

test.each(Object.entries({ ...ARITHMETIC, ...FUNCTIONS }))('the bound on %s holds', (name, rule) => {
  const dice = new Dice(name.length);
  let finite = 0;
  for (let trial = 0; trial < 1500; trial++) {
    const [[x, a], [y, b]] = [operand(dice), operand(dice)];
    const estimator = new Estimator([]);
    const result = estimator.settle(rule.call(estimator, a, b));
    const body = [...estimator.out, store(OUT, int(0), result.value), store(OUT, int(1), errorOf(result))];
    const [value, error] = interpret(body, [], { out: [0, 0] }).arrays.out;
    // No decision rests on a greater bound.
    if (!(error < 2 ** 100)) continue;
    finite++;
    const want = evaluate(name as Operation, [x, y], 'f64', 'f64')!;
    const holds = want === value || Math.abs(want - value) <= error * (1 + 2 ** -20);
    if (!holds) expect.fail(`${name}(${x}, ${y}) is ${want}, not ${value} ± ${error}`);
  }
  expect(finite).toBeGreaterThan(200);
});
