/** A wrong claim that items own their elements would be a race, which a run shows only by chance. So this tries every item. */
import { expect, it } from 'vitest';
import { axisForm, constantForm, sumOf, type Axis } from '../../packages/compiler/src/gradient/forms.js';
import { areOwned } from '../../packages/compiler/src/gradient/ownership.js';
import { int } from '../../packages/compiler/src/ir/build.js';
import { Dice } from '../support/dice.js';

const axisOf = (extent: number): Axis => ({ value: int(0), low: 0, high: extent - 1 });

function formsOf(axes: Axis[], strides: number[], offsets: number[]) {
  return offsets.map((offset) =>
    axes.reduce((form, axis, i) => sumOf(form, axisForm(axis), strides[i]), constantForm(offset)),
  );
}

it('the windows of a pooling layer are their items’ own, unless they overlap', () => {
  const axes = [8, 8, 5].map(axisOf);
  expect(areOwned(formsOf(axes, [2, 32, 256], [0, 1, 16, 17]), axes)).toBe(true);
  expect(areOwned(formsOf(axes, [2, 32, 256], [0, 1, 2, 16, 17, 18]), axes)).toBe(false);
});

it('no two items reach an element that is said to be owned', () => {
  const dice = new Dice(1);
  let owned = 0;
  for (let round = 0; round < 20_000; round++) {
    const extents = [0, 1, 2].map(() => 2 + dice.below(3));
    const strides = [4, 24, 120].map((most) => dice.pick([1, 1, -1]) * (1 + dice.below(most)));
    const offsets = [0, dice.below(8), dice.below(60) - 30];
    const axes = extents.map(axisOf);
    const keys = axes.filter(() => dice.chance(0.8));
    if (!areOwned(formsOf(axes, strides, offsets), keys)) continue;
    owned++;
    const owners = new Map<number, string>();
    for (let point = 0; point < extents[0] * extents[1] * extents[2]; point++) {
      const at = [
        point % extents[0],
        Math.floor(point / extents[0]) % extents[1],
        Math.floor(point / extents[0] / extents[1]),
      ];
      const item = at.filter((_, i) => keys.includes(axes[i])).join();
      for (const offset of offsets) {
        const index = at.reduce((sum, value, i) => sum + value * strides[i], offset);
        if ((owners.get(index) ?? item) !== item) expect.fail(JSON.stringify({ extents, strides, offsets, index }));
        owners.set(index, item);
      }
    }
  }
  expect(owned).toBeGreaterThan(1000);
});
