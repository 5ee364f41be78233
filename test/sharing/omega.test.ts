import { expect, test } from 'vitest';
import { hasNoSolution, type Row } from '../../packages/compiler/src/analysis/sharing/omega.js';
import { Dice } from '../support/dice.js';

const VARIABLES = 4;
const MOST = 3;

test('a system that it calls unsolvable has no solution, and it finds nearly all such', () => {
  const dice = new Dice(1);
  const points = Array.from({ length: (MOST + 1) ** VARIABLES }, (_, n) => [
    1,
    ...Array.from({ length: VARIABLES }, (_, i) => Math.floor(n / (MOST + 1) ** i) % (MOST + 1)),
  ]);
  const row = (): Row => Array.from({ length: VARIABLES + 1 }, () => dice.pick([0, 0, 1, -1, 2, -2, 3, 4, -4, -8, 12]));
  const unit = (i: number, weight: number, constant: number): Row =>
    Array.from({ length: VARIABLES + 1 }, (_, j) => (j === 0 ? constant : j === i ? weight : 0));
  const box = Array.from({ length: VARIABLES }, (_, i) => [unit(i + 1, 1, 0), unit(i + 1, -1, MOST)]).flat();
  let [unsolvable, found] = [0, 0];
  for (let round = 0; round < 1500; round++) {
    const equations = Array.from({ length: dice.below(3) }, row);
    const inequalities = [...box, ...Array.from({ length: dice.below(4) }, row)];
    const valueAt = (point: number[], each: Row): number => each.reduce((sum, weight, i) => sum + weight * point[i], 0);
    const isSolvable = points.some(
      (point) =>
        equations.every((each) => valueAt(point, each) === 0) &&
        inequalities.every((each) => valueAt(point, each) >= 0),
    );
    const isRefuted = hasNoSolution({ equations, inequalities });
    expect(isSolvable && isRefuted, JSON.stringify({ equations, inequalities })).toBe(false);
    unsolvable += Number(!isSolvable);
    found += Number(isRefuted);
  }
  expect(found / unsolvable).toBeGreaterThan(0.95);
});
