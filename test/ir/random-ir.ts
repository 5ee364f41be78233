/** Random IR in the naive style of lowering: temporaries, flags, labelled blocks and loops that test inside. */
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
import type { Block, Expr, IrArray, Label, Stmt, Type, Variable } from '../../packages/compiler/src/ir/nodes.js';
import type { Operation } from '../../packages/compiler/src/ir/operations.js';
import { randomFloats } from '../support/random.js';

export const LENGTH = 8;
export const PARAM_TYPES = ['i32', 'i32', 'f32', 'u32'] as const;
export const INTEGERS = [0, 1, 1, 2, 3, -1, 4, 7, 2 ** 31 - 1, -(2 ** 31)];
export const FLOATS = [0, -0, 1, -1, 2, 0.5, 3, NaN, Infinity, 2 ** 31];

const TYPES: Type[] = ['i32', 'i32', 'i32', 'bool', 'bool', 'f32', 'u32', 'i64', 'f64'];
const COMPARISONS: Operation[] = ['eq', 'ne', 'lt', 'le', 'gt', 'ge'];
const BINARY: Record<Type, Operation[]> = {
  bool: ['and', 'or', 'xor', 'eq', 'ne'],
  i32: ['add', 'sub', 'mul', 'and', 'or', 'xor', 'shl', 'shr', 'min', 'max'],
  u32: ['add', 'sub', 'mul', 'and', 'or', 'shr', 'min'],
  i64: ['min', 'max'],
  f32: ['add', 'sub', 'mul', 'div', 'min', 'max'],
  f64: ['add', 'sub', 'mul', 'div', 'min'],
};
/** Two of these are one array under two names. */
const ARRAYS: IrArray[] = [
  { name: 'ints', element: 'i32', space: 'global', input: 4 },
  { name: 'ints', element: 'i32', space: 'global', input: 5 },
  { name: 'floats', element: 'f32', space: 'global', input: 6 },
  { name: 'doubles', element: 'f64', space: 'global', input: 7 },
];

export function randomBlock(seed: number): Block {
  const draws = randomFloats(4096, seed);
  let [drawn, line] = [0, 0];
  let out: Stmt[] = [];
  const scope: Variable[] = [];
  const arrays = [...ARRAYS];
  const jumps: Stmt[] = [];
  const counters = new Set<Variable>();
  const below = (count: number) => Math.floor(draws[drawn++ % draws.length] * count) % count;
  const pick = <T>(items: readonly T[]) => items[below(items.length)];

  function nested(fill: () => void): Block {
    const [outer, variables, allocated] = [out, scope.length, arrays.length];
    const inner: Stmt[] = (out = []);
    fill();
    [out, scope.length, arrays.length] = [outer, variables, allocated];
    return inner;
  }

  function hold(value: Expr, name = '', mutable = false): Variable {
    const held = variable(name, value.type, mutable);
    out.push(declare(held, value));
    if (name || below(4) === 0) scope.push(held);
    return held;
  }

  function check(condition: Expr) {
    const at = { file: '', line: ++line, column: 0, function: '' };
    out.push({ kind: 'check', condition, fault: { code: 'overflow', what: '' }, at });
  }

  function index(depth: number): Expr {
    const value = expr('i32', depth);
    if (below(8) > 0) return op('and', value, int(LENGTH - 1));
    check(op('below', value, int(LENGTH)));
    return value;
  }

  function leaf(type: Type): Expr {
    const known = scope.filter((each) => each.type === type);
    if (known.length > 0 && below(4) > 0) return read(pick(known));
    const input = PARAM_TYPES.findLastIndex((each, i) => each === type && (i !== 1 || below(2) === 0));
    if (input >= 0 && below(2) === 0) return { kind: 'param', type, input, name: `p${input}` };
    return constant(type, pick(type === 'bool' ? [0, 1] : type[0] === 'f' ? FLOATS : INTEGERS));
  }

  function choice(type: Type, depth: number): Expr {
    const result = variable('', type, true);
    out.push(declare(result, constant(type, 0)));
    const condition = expr('bool', depth);
    const side = () =>
      nested(() =>
        out.push(assign(result, type === 'bool' && below(2) ? pick([TRUE, FALSE, condition]) : expr(type, depth))),
      );
    out.push(when(condition, side(), side()));
    return read(result);
  }

  function special(type: Type, depth: number): Expr {
    const sub = (of: Type) => expr(of, depth);
    const wide = () => convert(sub('i32'), 'i64');
    const other = pick(TYPES.filter((each) => each !== 'bool'));
    const options: Record<Type, (() => Expr)[]> = {
      bool: [
        () => op(pick(COMPARISONS), sub(other), sub(other)),
        () => op(pick(COMPARISONS), sub('i32'), leaf('i32')),
        () => op('not', sub('bool')),
        () => op('within', sub('i64'), leaf('i64'), leaf('i64')),
        () => op(pick(['addFits', 'subFits', 'mulFits']), sub('i32'), leaf('i32')),
        () => op(pick(['isNaN', 'isFinite']), sub('f64')),
      ],
      i32: [
        () => convert(sub(pick(['bool', 'u32', 'i64'])), 'i32'),
        () => convert(op(pick(['add', 'sub']), wide(), wide()), 'i32'),
        () => op('cut', sub(pick(['f32', 'f64']))),
        () => load(pick(arrays.filter(({ element }) => element === 'i32')), index(depth)),
      ],
      u32: [() => convert(sub(pick(['i32', 'i64'])), 'u32')],
      i64: [() => convert(sub(pick(['i32', 'u32'])), 'i64')],
      f32: [
        () => convert(sub(other), 'f32'),
        () => load(ARRAYS[2], index(depth)),
        () => op(pick(['neg', 'abs', 'floor']), sub(type)),
      ],
      f64: [() => convert(sub(other), 'f64'), () => op(pick(['round', 'neg']), sub(type))],
    };
    return pick(options[type])();
  }

  function expr(type: Type, depth: number): Expr {
    const shape = depth === 0 ? 0 : below(7);
    if (shape <= 1) return read(hold(leaf(type)));
    if (shape === 2) return read(hold(choice(type, depth - 1)));
    if (shape === 3) return read(hold(op(pick(BINARY[type]), expr(type, depth - 1), expr(type, depth - 1))));
    return read(hold(special(type, depth - 1)));
  }

  function withJumps(added: Stmt[], depth: number) {
    jumps.push(...added);
    statements(depth);
    jumps.length -= added.length;
  }

  function loop(depth: number) {
    const label: Label = { name: 'loop' };
    const counter = hold(int(0), 'i', true);
    counters.add(counter);
    const body = nested(() => {
      const goesOn = op('lt', read(counter), op('and', expr('i32', 1), int(3)));
      out.push(when(read(hold(goesOn)), [], [{ kind: 'break', label }]));
      withJumps(
        [
          { kind: 'break', label },
          { kind: 'continue', label },
        ],
        depth,
      );
    });
    out.push({
      kind: 'loop',
      label,
      condition: TRUE,
      body,
      update: [assign(counter, op('add', read(counter), int(1)))],
    });
  }

  function write(value: Expr) {
    const element = value.type[0] === 'f' ? value.type : value.type === 'i64' ? 'f64' : 'i32';
    out.push(store(pick(arrays.filter((array) => array.element === element)), index(1), convert(value, element)));
  }

  function statement(depth: number) {
    const targets = scope.filter((each) => each.mutable && !counters.has(each));
    const shape = below(depth > 0 ? 14 : 8);
    if (shape < 2) hold(expr(pick(TYPES), 2), 'v', below(4) > 0);
    else if (shape < 5 && targets.length > 0) {
      const target = pick(targets);
      out.push(assign(target, expr(target.type, below(3))));
    } else if (shape < 7) write(expr(pick(TYPES), 2));
    else if (shape < 8) {
      if (below(4) === 0) check(op('or', expr('bool', 1), expr('bool', 1)));
    } else if (shape < 11) {
      const side = () => nested(() => statements(depth - 1, true));
      const condition = expr('bool', 2);
      out.push(when(condition, side(), below(2) ? side() : []));
    } else if (shape === 11) loop(depth - 1);
    else if (shape === 12) {
      const label: Label = { name: 'exit' };
      const body = nested(() => withJumps([{ kind: 'break', label }], depth - 1));
      out.push({ kind: 'block', label, body });
    } else {
      arrays.push({ name: 'own', element: 'i32', space: 'private', length: int(LENGTH) });
      out.push({ kind: 'allocate', array: arrays.at(-1)! });
    }
  }

  function statements(depth: number, mayJump = false) {
    for (let count = below(mayJump ? 3 : 6); count > 0; count--) statement(depth);
    if (mayJump && jumps.length > 0 && below(2) === 0) out.push(pick(jumps));
  }

  for (let i = 0; i < 8; i++) statement(i < 3 ? 0 : 3);
  for (const each of [...scope]) if (each.mutable) write(read(each));
  return out;
}
