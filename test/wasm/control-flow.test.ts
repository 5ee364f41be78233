/** Random IR gives each item of a gang what it would get alone, however the items part ways. */
import { alloc, release } from 'runwide';
import { expect, test } from 'vitest';
import { builtin, convert, int, load, op } from '../../packages/compiler/src/ir/build.js';
import type { Block, Expr, IrArray } from '../../packages/compiler/src/ir/nodes.js';
import { toType } from '../../packages/compiler/src/ir/types.js';
import { rewriteExprs, rewriteStmts } from '../../packages/compiler/src/ir/walk.js';
import { simplifyBlock } from '../../packages/compiler/src/simplify/index.js';
import { interpret } from '../ir/interpret.js';
import { FLOATS, INTEGERS, LENGTH, randomBlock } from '../ir/random-ir.js';
import { expectClose, randomIntegers } from '../support/index.js';
import { FORMATIONS, runIr } from './run-ir.js';

const PROGRAMS = Number(process.env.RUNWIDE_TEST_PROGRAMS ?? 60);
/** Whole gangs of each gangShape, and edges for the smaller ones. */
const [WIDTH, HEIGHT] = [13, 5];
const ITEMS = WIDTH * HEIGHT;

const [x, y] = [builtin('globalId', 0), builtin('globalId', 1)];
const item = op('add', op('mul', y, int(WIDTH)), x);
const DRAWS: IrArray = { name: 'draws', element: 'f32', space: 'global', input: 8 };

/** Most random conditions are the same for all items, so this mixes a bit of a parameter into two of every three. */
function withUnevenBranches(body: Block): Block {
  let count = 0;
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'if' || !stmt.then.length || ++count % 3 === 0) return stmt;
    const param: Expr = { kind: 'param', type: 'i32', input: count % 4 === 0 ? 1 : 0, name: '' };
    const bit = op('ne', op('and', param, int(1 + (count % 5))), int(0));
    return { ...stmt, condition: op('xor', stmt.condition, bit) };
  });
}

/** Gives each item its own elements, and makes the parameters differ in each of the ways that the emitter tells apart. */
function spread(body: Block, seed: number): Block {
  const params: Expr[] = [x, seed % 2 ? y : int(seed % 5), load(DRAWS, item), convert(op('and', item, int(6)), 'u32')];
  const move = <T extends { array: IrArray; index: Expr }>(access: T): T =>
    access.array.space === 'global'
      ? { ...access, index: op('add', op('mul', access.index, int(ITEMS)), item) }
      : access;
  const read = rewriteExprs(body, (expr) =>
    expr.kind === 'param' ? params[expr.input] : expr.kind === 'load' ? move(expr) : expr,
  );
  return rewriteStmts(read, (stmt) => (stmt.kind === 'store' ? move(stmt) : stmt));
}

test.each(Object.entries(FORMATIONS))('random control flow: %s', async (name, gangShapes) => {
  let finished = 0;
  for (let seed = 1; seed <= PROGRAMS; seed++) {
    const source = withUnevenBranches(randomBlock(seed));
    const body = seed % 3 === 0 ? source : simplifyBlock(source);
    const picks = (from: number[], count: number) =>
      [...randomIntegers(count, seed + from.length, 0, from.length)].map((i) => from[i]);
    const before = {
      ints: picks(INTEGERS, LENGTH * ITEMS),
      floats: picks(FLOATS, LENGTH * ITEMS),
      doubles: picks(FLOATS, LENGTH * ITEMS).reverse(),
    };
    const draws = picks(FLOATS, ITEMS).reverse();
    const ownPart = (arrays: Record<string, ArrayLike<number>>, i: number) =>
      Object.fromEntries(
        Object.entries(arrays).map(([key, all]) => [key, Array.from({ length: LENGTH }, (_, k) => all[k * ITEMS + i])]),
      );
    const wanted = draws.map((draw, i) => {
      const params = [i % WIDTH, seed % 2 ? Math.floor(i / WIDTH) : seed % 5, draw, toType(i & 6, 'u32')];
      return interpret(body, params, ownPart(before, i));
    });

    const [ints, floats, doubles, drawn] = [
      alloc(Int32Array, LENGTH * ITEMS),
      alloc(Float32Array, LENGTH * ITEMS),
      alloc(Float64Array, LENGTH * ITEMS),
      alloc(Float32Array, ITEMS),
    ];
    ints.set(before.ints);
    floats.set(before.floats);
    doubles.set(before.doubles);
    drawn.set(draws);
    const values = [0, 0, 0, 0, ints, ints, floats, doubles, drawn];
    const error = await runIr(spread(body, seed), values, [WIDTH, HEIGHT], gangShapes).catch((thrown) => thrown);
    if (wanted.some(({ faultLine }) => faultLine)) {
      expect(error?.line, `seed ${seed}: ${error}`).toBeDefined();
      expect(error.line, `seed ${seed}`).toBe(wanted[error.item[1] * WIDTH + error.item[0]].faultLine);
    } else {
      expect(error, `seed ${seed}`).toBeUndefined();
      wanted.forEach(({ arrays }, i) =>
        expectClose(ownPart({ ints, floats, doubles }, i), arrays, 0, `seed ${seed}, item ${i}`),
      );
      finished++;
    }
    [ints, floats, doubles, drawn].forEach(release);
  }
  expect(finished).toBeGreaterThan(PROGRAMS / 4);
});
