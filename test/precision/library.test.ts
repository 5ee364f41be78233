/** The short cuts count on these bounds. */
import { describe, expect, test } from 'vitest';
import { constant, declare, int, store } from '../../packages/compiler/src/ir/build.js';
import type { IrArray, IrFunction } from '../../packages/compiler/src/ir/nodes.js';
import { evaluate, type Operation } from '../../packages/compiler/src/ir/operations.js';
import { rewriteStmts } from '../../packages/compiler/src/ir/walk.js';
import { ROUGH, roughName } from '../../packages/compiler/src/precision/rough.js';
import { interpret } from '../ir/interpret.js';
import { Dice } from '../support/dice.js';

const TRIALS = 3000;
const OUT: IrArray = { name: 'out', element: 'f64', space: 'global' };
const EDGES = [
  0,
  -0,
  1,
  -1,
  Math.PI,
  5e-324,
  1e-310,
  709.7,
  -745,
  8191.999 * Math.LN2,
  1e22,
  1e308,
  Infinity,
  -Infinity,
  NaN,
];

function call({ parameters, body, result }: IrFunction, ...args: number[]): number {
  const given = parameters.map((parameter, i) => declare(parameter, constant('f64', args[i])));
  const code = rewriteStmts(body, (stmt) => (stmt.kind === 'comment' ? [] : stmt));
  return interpret([...given, ...code, store(OUT, int(0), result)], [], { out: [0] }).arrays.out[0];
}

function double(dice: Dice): number {
  const size = (powers: number) =>
    (2 * dice.fraction() - 1 + dice.fraction() * 2 ** -32) * 2 ** (dice.below(2 * powers) - powers);
  return dice.choose(
    [2, () => dice.pick(EDGES)],
    [1, () => size(1000)],
    [1, () => dice.below(1e5) * (Math.PI / 2) + size(20) * 2 ** -24],
    [2, () => size(30)],
    [5, () => size(5)],
  );
}

function expectWithin(units: number, got: number, want: number, what: string): void {
  const isOrdinary = Number.isFinite(want) && want !== 0;
  const isRight =
    Object.is(got, want) || (isOrdinary && Math.abs(got - want) <= Math.abs(want) * units * 2 ** -24 + 5e-324);
  if (!isRight) expect.fail(`${what} is ${got}, not ${want}: ${Math.abs(got / want - 1) * 2 ** 24} units off`);
}

describe.each(Object.entries(ROUGH))('for %s', (_, library) => {
  test.each(Object.entries(library.errors) as [Operation, number][])('%s is within %f units', async (name, units) => {
    const fn = (await library.load()).default.function(roughName(name));
    const dice = new Dice(1);
    for (let trial = 0; trial < TRIALS; trial++) {
      const args = fn.parameters.map(() => double(dice));
      expectWithin(units, call(fn, ...args), evaluate(name, args, 'f64', 'f64')!, `${name}(${args.join()})`);
    }
  });
});

test.each(Object.entries(ROUGH.wgsl.scales) as [Operation, number][])(
  '%s of a product is within its bound',
  async (name, scale) => {
    const fn = (await ROUGH.wgsl.load()).default.function(`${roughName(name)}OfProduct`);
    const dice = new Dice(2);
    for (let trial = 0; trial < TRIALS; trial++) {
      const whole = dice.below(2 ** dice.below(32)) * dice.pick([1, -1]);
      const factor = double(dice) / dice.pick([1, whole || 1]);
      const want = evaluate(name, [whole * factor], 'f64', 'f64')!;
      expectWithin(
        ROUGH.wgsl.errors[name]!,
        call(fn, whole, factor, factor * scale),
        want,
        `${name}(${whole} * ${factor})`,
      );
    }
  },
);
