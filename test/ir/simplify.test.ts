import { describe, expect, test } from 'vitest';
import {
  assign,
  constant,
  convert,
  declare,
  FALSE,
  int,
  load,
  op,
  read,
  store,
  TRUE,
  variable,
  when,
} from '../../packages/compiler/src/ir/build.js';
import type { Block, Expr, IrArray, Stmt, Type } from '../../packages/compiler/src/ir/nodes.js';
import { printBlock, printExpr } from '../../packages/compiler/src/ir/print.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { rewriteExpr } from '../../packages/compiler/src/ir/walk.js';
import { fold } from '../../packages/compiler/src/simplify/fold.js';
import { simplify } from '../../packages/compiler/src/simplify/index.js';
import { a, check, m, n, out, x } from './parts.js';

const float = (value: number) => constant('f32', value);
const wide = (value: Expr) => convert(value, 'i64');
const temporary = (type: Type, mutable = false) => variable('', type, mutable);
const positive = op('gt', n, int(0));
const write = (value: Expr) => store(out, int(0), value);

/** Compares with the white space left out of account. */
function expectSimplified(body: Block, text: string, keepNames = false) {
  const kernel = simplify({ name: 'test', options: {}, body }, { keepNames });
  validate(kernel);
  expect(printBlock(kernel.body).replace(/\s+/g, ' ')).toBe(text.replace(/\s+/g, ' '));
}

describe('expressions', () => {
  const table: IrArray = { name: 'table', element: 'i32', space: 'constant', length: int(2), values: [5, 7] };
  test.each<[Expr, string]>([
    [op('add', int(2 ** 31 - 1), int(1)), '-2147483648'],
    [op('sub', op('add', int(1), op('mul', n, int(1))), int(3)), '@n - 2'],
    [op('not', op('or', op('ge', n, m), op('lt', n, int(0)))), '(@n < @m) & (@n >= 0)'],
    [op('select', op('lt', n, m), n, m), 'min(@n, @m)'],
    [op('div', x, float(8)), '@x * 0.125f'],
    [op('mul', x, float(1)), '@x'],
    [convert(convert(n, 'f64'), 'i32'), '@n'],
    [convert(op('mul', wide(n), wide(m)), 'i32'), '@n * @m'],
    [op('lt', wide(n), constant('i64', 7)), '@n < 7'],
    [op('lt', wide(n), constant('i64', 2 ** 40)), 'true'],
    [op('addFits', wide(n), wide(m)), 'true'],
    [load(table, int(1)), '7'],
  ])('fold %#', (expr, text) => expect(printExpr(rewriteExpr(expr, fold))).toBe(text));

  test.each<Expr>([
    op('add', x, float(0)),
    op('mul', x, float(0)),
    op('sub', x, x),
    op('eq', x, x),
    op('div', x, float(3)),
    op('div', x, float(2 ** 127)),
    op('not', op('lt', x, float(1))),
    op('add', op('opaque', float(1)), float(2)),
    convert(convert(n, 'f32'), 'i32'),
    op('mulFits', wide(n), wide(m)),
    load(table, int(2)),
  ])('stay as they are %#', (expr) => expect(rewriteExpr(expr, fold)).toBe(expr));
});

describe('variables', () => {
  test('a flag that is set on every path goes, with its check', () => {
    const present = variable('present', 'bool', true);
    const set = (value: number) => [assign(present, TRUE), write(int(value))];
    expectSimplified(
      [declare(present, FALSE), when(positive, set(1), set(2)), check(read(present))],
      'if @n > 0 { out[0] = 1 } else { out[0] = 2 }',
    );
  });

  test('one that is assigned once becomes immutable, and narrow', () => {
    const size = variable('size', 'i64', true);
    expectSimplified(
      [declare(size, constant('i64', 0)), assign(size, wide(load(a, n))), write(convert(read(size), 'i32'))],
      'let size: i32 = a[@n] out[0] = size',
    );
  });

  test('a load moves to its use, but not past a store to an array that may be the same', () => {
    const [first, second] = [temporary('i32'), temporary('i32')];
    expectSimplified(
      [declare(first, load(a, n)), declare(second, load(a, m)), write(read(second)), write(read(first))],
      'let $1: i32 = a[@n] out[0] = a[@m] out[0] = $1',
    );
  });

  test('keepNames keeps what a debugger shows', () => {
    const [unused, copy] = [variable('unused', 'i32', true), temporary('i32')];
    const body = [declare(unused, int(1)), declare(copy, read(unused)), write(read(copy)), assign(unused, int(2))];
    expectSimplified(body, 'out[0] = 1');
    expectSimplified(body, 'var unused: i32 = 1 out[0] = unused unused = 2', true);
  });
});

describe('checks', () => {
  test('a repeated one goes, unless memory has changed', () => {
    const valid = check(op('below', load(a, n), m));
    expectSimplified(
      [valid, valid, write(n), valid],
      'check below(a[@n], @m) else overflow out[0] = @n check below(a[@n], @m) else overflow',
    );
  });

  test('one does not decide a later branch, since an item may run on past it', () => {
    expectSimplified(
      [check(positive), when(positive, [write(n)])],
      'check @n > 0 else overflow if @n > 0 { out[0] = @n }',
    );
  });
});

describe('control flow', () => {
  function choose(condition: Expr, first: Expr, second: Expr, use: (value: Expr) => Stmt): Block {
    const result = temporary(first.type, true);
    const choice = when(condition, [assign(result, first)], [assign(result, second)]);
    return [declare(result, constant(first.type, 0)), choice, use(read(result))];
  }
  const guarded = (value: Expr) => when(value, [write(n)]);

  test('cheap choices become selects', () => {
    expectSimplified(choose(positive, op('add', n, m), int(3), write), 'out[0] = select(@n > 0, @n + @m, 3)');
    expectSimplified(choose(positive, op('lt', n, m), FALSE, guarded), 'if (@n > 0) & (@n < @m) { out[0] = @n }');
  });

  test('a load stays under its guard, even if it is in bounds there', () => {
    expectSimplified(
      choose(positive, op('lt', load(a, n, true), m), FALSE, guarded),
      'if @n > 0 { if a[@n]! < @m { out[0] = @n } }',
    );
  });

  test('a loop gets its condition back, and its step needs no check', () => {
    const [i, label, last] = [variable('i', 'i32', true), { name: 'loop' }, temporary('i32')];
    const body = [
      check(op('subFits', n, int(1))),
      declare(last, op('sub', n, int(1))),
      when(op('lt', read(i), read(last)), [], [{ kind: 'break', label }]),
      when(op('eq', read(i), m), [{ kind: 'continue', label }]),
      write(read(i)),
    ];
    const update = [check(op('addFits', read(i), int(1))), assign(i, op('add', read(i), int(1)))];
    expectSimplified(
      [declare(i, int(0)), { kind: 'loop', label, condition: TRUE, body, update }],
      `check subFits(@n, 1) else overflow
       var i: i32 = 0
       loop: for i from 0 to @n - 1 { if i != @m { out[0] = i } }`,
    );
  });

  test('early exits become if and else, unless that would nest too deep', () => {
    const label = { name: 'exit' };
    const exits = (count: number): Block => [
      {
        kind: 'block',
        label,
        body: Array.from({ length: count }, (_, i) =>
          when(op('eq', n, int(i)), [write(int(i)), { kind: 'break', label }]),
        ),
      },
    ];
    expectSimplified(exits(2), 'if @n == 0 { out[0] = 0 } else { if @n == 1 { out[0] = 1 } }');
    expectSimplified(exits(100), printBlock(exits(100)));
  });

  test('a private array that is never read goes', () => {
    const own: IrArray = { name: 'own', element: 'i32', space: 'private', length: int(4) };
    expectSimplified([{ kind: 'allocate', array: own }, when(positive, [store(own, n, m)]), write(n)], 'out[0] = @n');
  });
});
