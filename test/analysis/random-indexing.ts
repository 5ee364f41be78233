/** Random integer IR that is rich in guards, loops and indexes, some of them bad. */
import {
  assign,
  builtin,
  constant,
  convert,
  declare,
  int,
  lengthOf,
  load,
} from '../../packages/compiler/src/ir/build.js';
import { op, read, store, TRUE, variable, when } from '../../packages/compiler/src/ir/build.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../../packages/compiler/src/ir/nodes.js';
import type { Operation } from '../../packages/compiler/src/ir/operations.js';
import { Dice } from '../support/dice.js';

export const SCALARS = 3;
export const ARRAYS: IrArray[] = (['i32', 'u8', 'i32', 'i32'] as const).map((element, i) => ({
  name: `array${i}`,
  element,
  space: 'global',
  input: SCALARS + i,
}));
const TABLE: IrArray = { name: 'table', element: 'i32', space: 'constant', length: int(4), values: [2, 1, 5, 3] };

const SMALL = [0, 1, 1, 1, 2, 2, 3, 4, 7, 8, -1, -4];
const GREAT = [2 ** 31 - 1, -(2 ** 31), 2 ** 30, 65536, 1664525, 33];
const COMPARISONS: Operation[] = ['lt', 'lt', 'le', 'gt', 'ge', 'eq', 'ne'];
const BINARY: Operation[] = ['add', 'add', 'add', 'sub', 'sub', 'mul', 'mul', 'min', 'max', 'div', 'rem'];
const BITS: Operation[] = ['and', 'or', 'xor', 'shl', 'shr'];

const isNatural = (value: Expr): Expr => op('within', value, int(0), int(2 ** 31 - 1));

export function randomIndexing(seed: number): Block {
  const dice = new Dice(seed);
  const at = { file: '', line: 1, column: 0, function: '' };
  const scope: Variable[] = [];
  const jumps: Stmt[] = [];

  function host(): Expr {
    return dice.choose<Expr>(
      [3, () => int(dice.pick(dice.chance(0.1) ? GREAT : SMALL))],
      [2, () => ({ kind: 'param', type: 'i32', input: dice.below(SCALARS), name: 'p' })],
      [1, () => builtin(dice.pick(['globalSize', 'localSize', 'numGroups']), dice.pick([0, 1]))],
      [0.5, () => lengthOf(dice.pick(ARRAYS))],
    );
  }

  function leaf(): Expr {
    const known = scope.filter(({ type }) => type !== 'bool');
    return dice.choose(
      [known.length && 5, () => convert(read(dice.pick(known.slice(-4))), 'i32')],
      [2, () => builtin('globalId', dice.pick([0, 0, 1]))],
      [0.5, () => builtin(dice.pick(['localId', 'groupId', 'passId']))],
      [2, host],
    );
  }

  function wide(depth: number): Expr {
    if (depth <= 0) return convert(convert(leaf(), dice.chance(0.1) ? 'u32' : 'i32'), 'i64');
    return op(dice.pick(BINARY), wide(depth - 1), wide(depth - 2));
  }

  function integer(depth: number): Expr {
    if (depth <= 0) return leaf();
    const sub = () => integer(depth - 1 - dice.below(2));
    const unsigned = () => convert(sub(), 'u32');
    return dice.choose(
      [2, leaf],
      [4, () => op(dice.pick(BINARY), sub(), dice.chance(0.5) ? host() : sub())],
      [1.5, () => op(dice.pick(BITS), sub(), dice.chance(0.7) ? host() : sub())],
      [0.5, () => convert(op(dice.pick([...BINARY, ...BITS]), unsigned(), unsigned()), 'i32')],
      [0.5, () => op(dice.pick(['neg', 'abs', 'not', 'clz']), sub())],
      [0.7, () => op('select', condition(depth - 1), sub(), sub())],
      [0.3, () => op('select', op('eq', isNatural(sub()), isNatural(host())), sub(), sub())],
      [0.3, () => op('select', op('ne', host(), int(0)), op('div', sub(), host()), int(0))],
      [0.2, () => convert(condition(depth - 1), 'i32')],
      [0.5, () => convert(wide(depth), 'i32')],
      [1, () => load(dice.pick([...ARRAYS, TABLE]), sub())],
    );
  }

  function condition(depth: number): Expr {
    const flags = scope.filter(({ type }) => type === 'bool');
    return dice.choose(
      [5, () => op(dice.pick(COMPARISONS), integer(depth), dice.chance(0.6) ? host() : integer(depth))],
      [0.5, () => op(dice.pick(COMPARISONS), wide(depth), wide(0))],
      [1, () => op('below', integer(depth), lengthOf(dice.pick(ARRAYS)))],
      [0.3, () => op('within', integer(depth), host(), leaf())],
      [1, () => op(dice.pick(['addFits', 'subFits', 'mulFits']), integer(depth), leaf())],
      [depth && 2, () => op(dice.pick(['and', 'or']), condition(depth - 1), condition(depth - 1))],
      [depth && 0.5, () => op('not', condition(depth - 1))],
      [flags.length && 3, () => read(dice.pick(flags))],
      [0.2, () => constant('bool', dice.below(2))],
    );
  }

  const valueFor = ({ type }: Variable): Expr =>
    type === 'bool' ? condition(1) : type === 'i64' ? wide(1) : integer(2);

  function step(target: Variable): Stmt {
    if (target.type === 'bool') return assign(target, condition(1));
    const how = dice.pick<Operation>(['add', 'add', 'add', 'add', 'sub', 'mul', target.type === 'i32' ? 'shr' : 'div']);
    return assign(target, op(how, read(target), convert(dice.pick([int(1), int(2), host(), integer(1)]), target.type)));
  }

  function loop(depth: number): Block {
    const label: Label = { name: 'loop' };
    const counter = variable('i', 'i32', true);
    const start = declare(counter, dice.chance(0.5) ? int(0) : integer(1));
    scope.push(counter);
    const limit = dice.chance(0.6) ? host() : integer(1);
    const [comparison, move] = dice.pick<[Operation, Stmt]>([
      ['lt', assign(counter, op('add', read(counter), int(1)))],
      ['le', assign(counter, op('add', read(counter), host()))],
      ['ge', assign(counter, op('sub', read(counter), int(1)))],
      [dice.pick(COMPARISONS), step(counter)],
    ]);
    const test = op(comparison, read(counter), limit);
    jumps.push({ kind: 'break', label }, { kind: 'continue', label });
    const body = block(depth - 1);
    jumps.length -= 2;
    const exit = when(test, [], [{ kind: 'break', label }]);
    return [
      start,
      dice.choose<Stmt>(
        [4, () => ({ kind: 'loop', label, condition: test, body, update: [move] })],
        [1, () => ({ kind: 'loop', label, condition: TRUE, body: [exit, ...body], update: [move] })],
        [1, () => ({ kind: 'loop', label, condition: test, body: [move, ...body], update: [] })],
      ),
    ];
  }

  function labelled(depth: number): Block {
    const label: Label = { name: 'exit' };
    jumps.push({ kind: 'break', label });
    const body = block(depth - 1);
    jumps.pop();
    return [{ kind: 'block', label, body }];
  }

  function declaration(): Block {
    const declared = variable('v', dice.pick(['i32', 'i32', 'i32', 'i32', 'bool', 'i64']), dice.chance(0.6));
    const stmt = declare(declared, declared.type === 'i32' && dice.chance(0.3) ? int(0) : valueFor(declared));
    scope.push(declared);
    return [stmt];
  }

  function statement(depth: number): Block {
    const targets = scope.filter(({ mutable, name }) => mutable && (name !== 'i' || dice.chance(0.1)));
    const target = dice.pick(targets);
    return dice.choose<Block>(
      [3, declaration],
      [targets.length && 1.5, () => [assign(target, valueFor(target))]],
      [targets.length && 2, () => [step(target)]],
      [3, () => [store(dice.pick(ARRAYS.slice(2)), integer(dice.below(3)), leaf())]],
      [1, () => [store(ARRAYS[3], op('add', op('mul', leaf(), host()), leaf()), leaf())]],
      [0.5, () => [store(ARRAYS[2], op('add', builtin('globalId'), host()), leaf())]],
      [1, () => [{ kind: 'check', condition: condition(1), fault: { code: 'overflow', what: '' }, at }]],
      [depth && 2.5, () => [when(condition(1), block(depth - 1), dice.chance(0.4) ? block(depth - 1) : [])]],
      [jumps.length && 1, () => [when(condition(1), [dice.pick(jumps)])]],
      [depth && 2.5, () => loop(depth)],
      [depth && 0.5, () => labelled(depth)],
    );
  }

  function block(depth: number, most = 4): Block {
    const outer = scope.length;
    const stmts = Array.from({ length: 1 + dice.below(most) }, () => statement(depth)).flat();
    scope.length = outer;
    return stmts;
  }

  return block(3, 7);
}
