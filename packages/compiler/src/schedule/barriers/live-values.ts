/**
 * The second step of `splitAtBarriers`: carries each item's variables and private arrays from one
 * `eachItem` to the next. Cheap integers are computed again, which keeps indexes plain to see; the rest
 * live in group arrays, with the items side by side.
 */
import type { Triple } from '../../../../format/src/formula.js';
import { builtin, constant, convert, countUp, declare, int, lengthOf, load } from '../../ir/build.js';
import { op, read, store, variable } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import type { Block, ElementType, Expr, IrArray, Stmt, Variable } from '../../ir/nodes.js';
import { CARRIERS, isFloat, valueType } from '../../ir/types.js';
import {
  arraysOf,
  assignedIn,
  declaredBy,
  mapBlocks,
  mapExprs,
  operandsOf,
  rewriteAccesses,
  rewriteExpr,
  variablesUsedIn,
} from '../../ir/walk.js';
import { rewriteStmts, visitStmts } from '../../ir/walk.js';

/** The most nodes of an expression that is computed again rather than kept. */
const RECOMPUTE_LIMIT = 32;

export function carryLiveValues(body: Block, localSize?: Triple): Block {
  const values = new LiveValues(body, localSize);
  function rewrite(block: Block): Block {
    return block.map((stmt) =>
      stmt.kind === 'eachItem'
        ? { ...stmt, body: values.complete(stmt.body) }
        : mapBlocks(
            mapExprs(stmt, (expr) => values.ofFirstItem(expr)),
            rewrite,
          ),
    );
  }
  return rewrite(body);
}

class LiveValues {
  readonly #items: Expr;
  readonly #lane = variable('lane', 'i32');
  readonly #laneValue: Expr;
  /** The stretch that declares each variable and private array of an item. */
  readonly #homes = new Map<Variable | IrArray, Block>();
  readonly #recomputed = new Map<Variable, { value: Expr; cost: number }>();
  readonly #carriers = new Map<Variable | IrArray, IrArray>();

  constructor(body: Block, localSize: Triple | undefined) {
    const used = ([0, 1, 2] as const).filter((d) => d === 0 || localSize?.[d] !== 1);
    const size = (d: 0 | 1 | 2): Expr => (localSize ? int(localSize[d]) : builtin('localSize', d));
    this.#items = localSize
      ? int(localSize[0] * localSize[1] * localSize[2])
      : used.map(size).reduce((a, b) => op('mul', a, b));
    this.#laneValue = used
      .map((d) => builtin('localId', d))
      .reduceRight((outer, id, i) => op('add', op('mul', outer, size(used[i])), id));

    const stretches: Block[] = [];
    const outside = rewriteStmts(body, (stmt) => (stmt.kind === 'eachItem' ? (stretches.push(stmt.body), []) : stmt));
    for (const stretch of stretches) this.#findDeclarations(stretch);
    for (const name of variablesUsedIn(outside)) if (this.#homes.has(name)) this.#keepVariable(name);
    for (const stretch of stretches) {
      for (const name of this.#borrowed(stretch)) if (!this.#recomputed.has(name)) this.#keepVariable(name);
      for (const array of arraysOf(stretch)) if (this.#isBorrowed(array, stretch)) this.#keepArray(array);
    }
  }

  /** For an expression outside the stretches, where all items agree. */
  ofFirstItem(root: Expr): Expr {
    return rewriteExpr(root, (expr) =>
      expr.kind === 'variable' && this.#homes.has(expr.variable) ? this.#fetch(expr.variable, int(0)) : expr,
    );
  }

  /** A stretch that loads its live-in values, and stores those that later stretches need. */
  complete(stretch: Block): Block {
    const lane = read(this.#lane);
    const fetched = new Map<Variable, Stmt>();
    const fetch = (name: Variable): void => {
      if (fetched.has(name)) return;
      const stmt = declare(name, this.#recomputed.get(name)?.value ?? this.#fetch(name, lane));
      for (const needed of variablesUsedIn([stmt])) if (this.#homes.has(needed)) fetch(needed);
      fetched.set(name, stmt);
    };
    this.#borrowed(stretch).forEach(fetch);
    const changed = new Set([...stretch.flatMap(declaredBy), ...assignedIn(stretch)]);
    const saves = [...changed].flatMap((name) => this.#save(name, lane));
    const body = [...fetched.values(), ...this.#moveArrays(stretch), ...saves];
    return cloneBlock(variablesUsedIn(body).has(this.#lane) ? [declare(this.#lane, this.#laneValue), ...body] : body);
  }

  #findDeclarations(stretch: Block): void {
    visitStmts(stretch, (stmt) => {
      for (const name of declaredBy(stmt)) this.#homes.set(name, stretch);
      if (stmt.kind === 'allocate') this.#homes.set(stmt.array, stretch);
      if (stmt.kind !== 'let' || stmt.variable.mutable) return;
      const cost = this.#costToRecompute(stmt.value);
      if (cost <= RECOMPUTE_LIMIT) this.#recomputed.set(stmt.variable, { value: stmt.value, cost });
    });
  }

  #costToRecompute(expr: Expr): number {
    if (expr.kind === 'load' || expr.kind === 'call' || isFloat(expr.type)) return Infinity;
    if (expr.kind !== 'variable') return operandsOf(expr).reduce((sum, each) => sum + this.#costToRecompute(each), 1);
    if (expr.variable.mutable) return Infinity;
    return this.#homes.has(expr.variable) ? (this.#recomputed.get(expr.variable)?.cost ?? Infinity) : 1;
  }

  #isBorrowed(thing: Variable | IrArray, stretch: Block): boolean {
    return (this.#homes.get(thing) ?? stretch) !== stretch;
  }

  #borrowed(stretch: Block): Variable[] {
    return [...variablesUsedIn(stretch)].filter((name) => this.#isBorrowed(name, stretch));
  }

  #keep(thing: Variable | IrArray, element: ElementType, length: Expr): void {
    const name = `${thing.name || 'value'}ByItem`;
    if (!this.#carriers.has(thing)) this.#carriers.set(thing, { name, element, space: 'group', length, scratch: true });
  }

  #keepVariable(name: Variable): void {
    this.#keep(name, CARRIERS[name.type], this.#items);
  }

  #keepArray(array: IrArray): void {
    this.#keep(array, array.element, op('mul', lengthOf(array), this.#items));
  }

  #fetch(name: Variable, lane: Expr): Expr {
    const value = load(this.#carriers.get(name)!, lane, true);
    return name.type === 'bool' ? op('ne', value, int(0)) : convert(value, name.type);
  }

  #save(name: Variable, lane: Expr): Block {
    const carrier = this.#carriers.get(name);
    return carrier ? [store(carrier, lane, convert(read(name), valueType(carrier.element)), true)] : [];
  }

  #moveArrays(stretch: Block): Block {
    const place = (index: Expr): Expr => op('add', op('mul', index, this.#items), read(this.#lane));
    const moved = rewriteAccesses(stretch, (access) => {
      const array = this.#carriers.get(access.array);
      return array ? { array, index: place(access.index) } : {};
    });
    return rewriteStmts(moved, (stmt) => {
      const carrier = stmt.kind === 'allocate' && this.#carriers.get(stmt.array);
      if (!carrier) return stmt;
      const zero = constant(valueType(carrier.element), 0);
      return countUp('index', int(0), lengthOf(stmt.array), (index) => [store(carrier, place(index), zero, true)]);
    });
  }
}
