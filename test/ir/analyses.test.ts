import { describe, expect, test } from 'vitest';
import { countLoops } from '../../packages/compiler/src/simplify/count-loops.js';
import { analyseUniformity } from '../../packages/compiler/src/analysis/uniformity.js';
import {
  assign,
  builtin,
  declare,
  int,
  load,
  op,
  read,
  store,
  TRUE,
  variable,
  when,
} from '../../packages/compiler/src/ir/build.js';
import type { Block, Expr, Stmt } from '../../packages/compiler/src/ir/nodes.js';
import { printExpr } from '../../packages/compiler/src/ir/print.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { a, check, m, n, out, x } from './parts.js';

const i = variable('i', 'i32', true);
const label = { name: 'loop' };
const step = (by: number) => assign(i, op(by < 0 ? 'sub' : 'add', read(i), int(Math.abs(by))));
const loop = (condition: Expr, body: Block = [], update: Block = [step(1)]): Stmt => ({
  kind: 'loop',
  label,
  condition,
  body,
  update,
});
const below = (bound: Expr) => op('lt', read(i), bound);

describe('countLoops', () => {
  function bounds(...rest: Stmt[]) {
    const last = countLoops([declare(i, m), ...rest], { keepNames: false, selectBudget: 0 }).at(-1)!;
    const found = last.kind === 'loop' ? last.count : undefined;
    return found && [printExpr(found.from), printExpr(found.to), found.step];
  }

  test('normalises the test', () => {
    expect(bounds(loop(below(n)))).toEqual(['@m', '@n', 1]);
    expect(bounds(loop(op('ge', n, read(i)), [], [step(2)]))).toEqual(['@m', '@n + 1', 2]);
    expect(bounds(assign(i, n), loop(op('ge', read(i), int(0)), [], [step(-1)]))).toEqual(['@n', '-1', -1]);
    expect(bounds(loop(below(load(a, n))))).toEqual(['@m', 'a[@n]', 1]);
  });

  test('refuses a loop whose count it cannot promise', () => {
    const stepFits = check(op('addFits', read(i), int(2)));
    expect(bounds(loop(below(n), [step(1)]))).toBeUndefined();
    expect(bounds(loop(below(n), [], [step(-1)]))).toBeUndefined();
    expect(bounds(loop(below(n), [], [stepFits, step(2)]))).toBeUndefined();
    expect(bounds(loop(below(load(a, n)), [store(out, n, m)]))).toBeUndefined();
    expect(bounds(loop(op('le', read(i), int(2 ** 31 - 1))))).toBeUndefined();
  });
});

describe('analyseUniformity', () => {
  const barrier: Stmt = { kind: 'barrier', scope: 'local' };
  const first = op('eq', builtin('localId'), int(0));
  const together = (...body: Stmt[]) => analyseUniformity([declare(i, int(0)), ...body]).isUniformControl(barrier);

  test('ids of items and loads vary, and so does what they steer', () => {
    const uniformity = analyseUniformity([declare(i, int(0)), when(first, [step(1)])]);
    const exprs = [builtin('groupId'), n, first, load(a, n), read(i)];
    expect(exprs.map((expr) => uniformity.isUniform(expr))).toEqual([true, true, false, false, false]);
  });

  test('items part at a branch or a jump, and meet again at its end', () => {
    const leave = when(first, [{ kind: 'break', label }]);
    expect(together(loop(below(n), [barrier]))).toBe(true);
    expect(together(when(first, [barrier]))).toBe(false);
    expect(together(loop(below(n), [barrier, leave]))).toBe(false);
    expect(together(loop(below(n), [leave]), barrier)).toBe(true);
    expect(together({ kind: 'block', label, body: [leave, barrier] })).toBe(false);
  });
});

test.each<[Block, string]>([
  [[step(1)], "'i' is not in scope"],
  [[declare(i, n), declare(i, n)], "'i' is declared twice"],
  [[declare(i, n), loop(TRUE, [], [{ kind: 'continue', label }])], 'not in the body of that loop'],
  [[{ kind: 'break', label }], 'does not enclose the jump'],
  [[store(out, n, op('add', n, x))], 'add does not take (i32,f32), in `out[@n] = @n + @x`'],
  [[store(out, n, x)], "an element of 'out' is f32, not i32"],
  [[when(n, [])], 'the condition is i32, not bool'],
])('validate names what is wrong %#', (body, message) => {
  expect(() => validate({ name: 'test', options: {}, body })).toThrow(message);
});
