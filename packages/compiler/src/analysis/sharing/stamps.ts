/**
 * Checks as it runs that no item changes an element that another touches. Each element has a stamp, which only
 * rises. For `n` owners, a pass uses the `2n + 1` codes from its floor up, so no stamp needs clearing between passes:
 *
 *     floor + owner            only this owner has read the element
 *     floor + n                several have
 *     floor + n + 1 + owner    this owner has changed it
 *
 * A store that leaves its element as it was counts as a read. Where memory is only written, several owners may store one value.
 */
import { hiddenInputs, type Stamped } from '../../../../format/src/contracts/sharing.js';
import { pushTo } from '../../../../format/src/maps.js';
import { uint } from '../../ir/bits.js';
import {
  builtin,
  constant,
  convert,
  declare,
  FALSE,
  guarded,
  allOf,
  int,
  load,
  named,
  op,
  read,
  times,
  typedOp,
  variable,
  when,
} from '../../ir/build.js';
import { COMPARISONS } from '../../ir/comparisons.js';
import { replaceBuiltins } from '../../ir/ids.js';
import type { Access, AtomicOperation, Block, Expr, IrArray, Load, Site, Stmt, Store } from '../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat } from '../../ir/types.js';
import { exprsOf, isJump, mapOperands, operandsOf, someExpr, visitExpr } from '../../ir/walk.js';
import type { Code } from './code.js';
import { mayKeepValue, type Use } from './uses.js';

/** The accesses to one stretch of memory that no proof keeps apart. */
export interface Contested {
  readonly inputs: readonly number[];
  readonly pairs: readonly (readonly [Use, Use])[];
}

const GOLDEN_RATIO = uint(0x9e3779b1);

/** A comparison of an element's value with what is the same for all items. */
type Test = (value: Expr) => Expr;

/** The tests that a load is put to, if that is all that it is used for. */
function testsOf(code: Code, source: Load): Test[] | undefined {
  const holds = (expr: Expr): boolean => code.strip(expr) === source;
  const testIn = (expr: Expr): number =>
    expr.kind === 'op' && COMPARISONS.includes(expr.op)
      ? expr.args.findIndex((arg, i) => holds(arg) && code.closed(expr.args[1 - i]))
      : -1;
  const converted = (expr: Expr, value: Expr): Expr => {
    const resolved = code.resolve(expr);
    return resolved === source ? value : mapOperands(resolved, (operand) => converted(operand, value));
  };
  const tests: Test[] = [];
  const isOnlyTested = (expr: Expr): boolean => {
    const side = testIn(expr);
    if (side < 0) return !holds(expr) && operandsOf(expr).every(isOnlyTested);
    tests.push((value) => mapOperands(expr, (arg) => (holds(arg) ? converted(arg, value) : code.closed(arg)!)));
    return true;
  };
  const isFine = (stmt: Stmt): boolean =>
    (stmt.kind === 'let' && !stmt.variable.mutable && holds(stmt.value)) ||
    code.knowsValueOf(source, stmt) ||
    exprsOf(stmt).every(isOnlyTested);
  return code.statements.every(isFine) ? tests : undefined;
}

function hashOf(value: Expr, element: IrArray['element']): Expr {
  if (value.type === 'f64') return op('xor', op('mul', op('highWord', value), GOLDEN_RATIO), op('lowWord', value));
  if (value.type === 'f32') return typedOp('bitcast', 'u32', value);
  return op('and', convert(value, 'u32'), uint(2 ** (8 * ELEMENT_BYTES[element]) - 1));
}

export class Stamps {
  /** What the runtime must provide. */
  readonly layout: Stamped[] = [];
  readonly #before = new Map<Stmt, Stmt[]>();
  readonly #hidden: ReturnType<typeof hiddenInputs>;
  readonly #stamps: IrArray;
  readonly #codes = Object.fromEntries(
    ['epoch', 'floor', 'reader', 'several', 'changer'].map((name) => [name, variable(name, 'u32')]),
  );

  /** With `byGroup`, the owners are groups, whose barriers order their own items. */
  constructor(
    private readonly code: Code,
    inputs: number,
    private readonly byGroup: boolean,
    contested: readonly Contested[],
    private readonly atomics: ReadonlySet<Use>,
  ) {
    this.#hidden = hiddenInputs(inputs);
    this.#stamps = { name: 'stamps', element: 'u32', space: 'global', input: this.#hidden.stamps };
    for (const memory of contested) this.#stampMemory(memory);
  }

  /** What a statement needs before it, and for a loop, before each test of its condition too. */
  around(stmt: Stmt, replacement: Block): Block {
    const before = this.#before.get(stmt);
    if (!before) return replacement;
    const [loop] = replacement;
    if (loop.kind !== 'loop') return [...before, ...replacement];
    const leave = when(op('not', loop.condition), [{ kind: 'break', label: loop.label }]);
    return [
      {
        kind: 'loop',
        label: loop.label,
        at: loop.at,
        condition: constant('bool', 1),
        body: [...before, leave, ...loop.body],
        update: loop.update,
      },
    ];
  }

  /** A call of many passes runs as several, each of which starts with cleared stamps. */
  finish(body: Block): Block {
    const [id, size] = this.byGroup ? (['groupId', 'numGroups'] as const) : (['globalId', 'globalSize'] as const);
    const word = (name: typeof id | typeof size, d: 0 | 1 | 2): Expr => convert(builtin(name, d), 'u32');
    const owner = ([2, 1, 0] as const)
      .map((d) => word(id, d))
      .reduce((sum, each, i) => op('add', op('mul', sum, word(size, (2 - i) as 0)), each));
    const owners = op('mul', op('mul', word(size, 0), word(size, 1)), word(size, 2));
    const span = op('add', op('add', owners, owners), uint(1));
    const { epoch, floor, reader, several, changer } = this.#codes;
    const pass = op('add', builtin('passId'), this.#param('firstPass'));
    return [
      declare(epoch, convert(op('add', this.#param('epoch'), builtin('passId')), 'u32')),
      declare(floor, op('add', op('mul', read(epoch), span), uint(1))),
      declare(reader, op('add', read(floor), owner)),
      declare(several, op('add', read(floor), owners)),
      declare(changer, op('add', op('add', read(reader), owners), uint(1))),
      ...replaceBuiltins(body, { passId: [pass] }),
    ];
  }

  #param(name: 'epoch' | 'firstPass'): Expr {
    return { kind: 'param', type: 'i32', input: this.#hidden[name], name };
  }

  #add(node: Stmt | Expr, checks: Block): void {
    const stmt = this.code.statementOf(node);
    for (const check of checks) pushTo(this.#before, stmt, check);
  }

  #stampMemory({ inputs, pairs }: Contested): void {
    const { code, atomics } = this;
    const uses = [...new Set(pairs.flat())];
    const clashing = new Set(pairs.filter(([a, b]) => a.writes && b.writes).flat());
    const plain = uses.filter((use) => use.node.kind === 'store' && !atomics.has(use));
    // A total that is not atomic reads its element, even where it then stores nothing.
    const loads = [
      ...uses.flatMap(({ node }) => (node.kind === 'load' ? node : [])),
      ...plain.flatMap((use) => (use.total && clashing.has(use) ? [...use.total.olds] : [])),
    ];
    const sizes = uses.map(({ node }) => ELEMENT_BYTES[node.array.element]);
    const cellBytes = Math.min(...sizes);
    const byValue = loads.length === 0 && plain.length === uses.length && cellBytes === Math.max(...sizes);
    this.layout.push({ inputs, cellBytes, words: byValue ? 2 : 1 });

    const stamp = (
      access: Access,
      site: Site,
      rivals: readonly Use[],
      check: (at: Expr, clash: (when: Expr) => Stmt) => Block,
    ): Block => {
      const head: Stmt[] = [];
      const { array } = access;
      const index = named('', access.index, head);
      const other = (rivals.find((use) => use.site.line !== site.line) ?? rivals[0])?.site ?? site;
      const clash = (condition: Expr): Stmt => ({
        kind: 'check',
        condition: op('not', condition),
        fault: { code: 'race', array: array.name, other },
        index,
        at: site,
      });
      const base: Expr = {
        kind: 'param',
        type: 'i32',
        input: this.#hidden.bases + array.input!,
        name: `${array.name}_stamps`,
      };
      const cells = ELEMENT_BYTES[array.element] / cellBytes;
      const first = op('add', base, times(index, byValue ? 2 : cells));
      return [...head, ...Array.from({ length: cells }, (_, cell) => check(op('add', first, int(cell)), clash)).flat()];
    };
    const rivalsOf = (node: Use['node']): Use[] =>
      pairs.flatMap(([a, b]) => (a.node === node ? b : b.node === node ? a : []));

    const tested = clashing.size === 0 && inputs.length === 1 ? loads.map((each) => testsOf(code, each)) : [undefined];
    const tests = tested.every((each) => each !== undefined) ? tested.flat() : undefined;
    const isFollowed = (node: Load): boolean =>
      !tests && plain.some((use) => alwaysFollows(code, node, use.node as Store));
    // Updates through distinct indexes need only claim their elements, and the claim need not wait for the old value.
    const onlyClaims =
      !byValue &&
      loads.every(isFollowed) &&
      uses.every((use) => !use.writes || (plain.includes(use) && use.isIndirect && !mayKeepValue(code, use)));
    for (const use of uses) {
      const { node, site, total } = use;
      if (node.kind === 'load') continue;
      const rivals = rivalsOf(node);
      if (node.kind === 'store' && plain.includes(use)) {
        this.#add(
          node,
          stamp(node, site, rivals, (at, clash) =>
            byValue
              ? this.#storeValue(at, node, clash)
              : onlyClaims
                ? this.#claim(at, clash)
                : this.#touch(at, changes(node, tests), clash),
          ),
        );
        continue;
      }
      // Atomics may meet one another as readers may, unless there are readers to keep from them.
      const first = uses.find((each) => each.node.kind !== 'load' && !plain.includes(each))!;
      const isChange = use.writes && (loads.length > 0 || total?.op !== first.total?.op);
      const checks = stamp(total?.atomic ?? node, site, rivals, (at, clash) =>
        this.#touch(at, constant('bool', Number(isChange)), clash),
      );
      this.#add(total && atomics.has(use) ? total.replaced : node, checks);
    }
    for (const node of loads) {
      if (isFollowed(node)) continue;
      const checks = stamp(node, node.at ?? code.statementOf(node).at!, rivalsOf(node), (at, clash) =>
        this.#read(at, clash),
      );
      this.#add(node, guarded(allOf(conditionsOf(code.statementOf(node), node)), checks));
    }
  }

  #atomic(name: AtomicOperation, index: Expr, operands: Expr[], into: Stmt[]): Expr {
    const result = variable('stamp', 'u32');
    into.push({ kind: 'atomic', op: name, array: this.#stamps, index, operands, result });
    return read(result);
  }

  #code(name: 'epoch' | 'floor' | 'reader' | 'several' | 'changer'): Expr {
    return read(this.#codes[name]);
  }

  #claim(at: Expr, clash: (when: Expr) => Stmt): Block {
    const head: Stmt[] = [];
    const found = this.#atomic('exchange', at, [this.#code('changer')], head);
    return [...head, clash(op('and', op('ge', found, this.#code('floor')), op('ne', found, this.#code('changer'))))];
  }

  /** Most reads find the stamp of several readers, and need not write. */
  #read(at: Expr, clash: (when: Expr) => Stmt): Block {
    const head: Stmt[] = [];
    const found = this.#atomic('load', at, [], head);
    return [...head, when(op('ne', found, this.#code('several')), this.#touch(at, FALSE, clash))];
  }

  #touch(at: Expr, isChange: Expr, clash?: (when: Expr) => Stmt): Block {
    const [several, changer, reader] = [this.#code('several'), this.#code('changer'), this.#code('reader')];
    const [head, inner]: Stmt[][] = [[], []];
    const changed = named('changes', isChange, head);
    const found = this.#atomic('max', at, [op('select', changed, changer, reader)], head);
    const isAnothers = allOf([op('ge', found, this.#code('floor')), op('ne', found, reader), op('ne', found, changer)]);
    const latest = this.#atomic('max', at, [several], inner);
    if (clash) inner.push(clash(op('or', changed, op('gt', latest, several))));
    return [...head, when(isAnothers, inner)];
  }

  /** The first word tells whether several owners have stored. The second has the pass, and a hash of the last value. */
  #storeValue(at: Expr, { value, array }: Store, clash: (when: Expr) => Stmt): Block {
    const [head, inner]: Stmt[][] = [[...this.#touch(at, FALSE)], []];
    const hash = op('shr', op('mul', hashOf(named('', value, head), array.element), GOLDEN_RATIO), uint(8));
    const own = named('stored', op('or', op('shl', op('add', this.#code('epoch'), uint(1)), uint(24)), hash), head);
    const difference = named('', op('xor', this.#atomic('exchange', op('add', at, int(1)), [own], head), own), head);
    const owners = this.#atomic('max', at, [this.#code('reader')], inner);
    const differs = op('and', op('ne', difference, uint(0)), op('lt', difference, uint(2 ** 24)));
    return [...head, when(differs, [...inner, clash(op('eq', owners, this.#code('several')))])];
  }
}

/** Whether a store changes its element, as far as other items can tell. */
function changes({ array, index, value }: Store, tests: readonly Test[] | undefined): Expr {
  const old = load(array, index);
  const isWhole = ELEMENT_BYTES[array.element] >= 4 || value.kind === 'const';
  const differs = op('ne', old, value);
  if (!tests || !isWhole)
    return isFloat(value.type)
      ? op('and', differs, op('not', op('and', op('isNaN', old), op('isNaN', value))))
      : differs;
  return tests.reduce((seen, test) => op('or', seen, op('ne', test(old), test(value))), FALSE);
}

/** Whether a load is followed by a store to its element, whose stamp can stand for both. */
function alwaysFollows(code: Code, source: Load, store: Store): boolean {
  const first = code.statementOf(source);
  const isLater =
    code.positionOf(first) <= code.positionOf(store) && code.blockOf(store).includes(first) && first.kind !== 'loop';
  return (
    isLater &&
    code.sameElement(source, store) &&
    code.keepsValue(source.index, store) &&
    !code.between(first, store).some(isJump)
  );
}

/** What must hold for a statement to use a load, which may stand in one arm of a `select`. */
function conditionsOf(stmt: Stmt, source: Load): Expr[] {
  const conditions: Expr[] = [];
  const holds = (expr: Expr): boolean => someExpr(expr, (part) => part === source);
  for (const root of exprsOf(stmt)) {
    visitExpr(root, (expr) => {
      if (expr.kind !== 'op' || expr.op !== 'select') return;
      if (holds(expr.args[1])) conditions.push(expr.args[0]);
      if (holds(expr.args[2])) conditions.push(op('not', expr.args[0]));
    });
  }
  return conditions;
}
