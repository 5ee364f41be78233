/**
 * Preaccumulation. A loop that sums over all other bodies would run twice more: in the gather for their coordinates, and
 * in the item for its own. So the call itself also sums the terms' partial derivatives by the latter, and keeps them. The
 * derivative then takes those coordinates for constants in the loop, and the sum for linear in them after it.
 */
import { readsAny, reductionsOf } from '../analysis/reductions.js';
import {
  assign,
  constant,
  convert,
  declare,
  isRead,
  load,
  named,
  op,
  read,
  store,
  variable,
  when,
} from '../ir/build.js';
import { definedIn, hasLoops, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, IrArray, Load, Loop, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, mapBlocks, rewriteExpr, rewriteExprs, someStmt, visitExprs } from '../ir/walk.js';
import { carries } from './activity.js';
import { distanceOf, exprOf, extentOf, strideOf, type Form } from './forms.js';
import type { Setting } from './gather/kernel.js';
import type { Indexes } from './indexes.js';
import { itemOrder, layoutOf, MOST_KEPT_ELEMENTS } from './layout.js';
import { writtenBy, zero, type Place } from './places.js';
import { compute, Propagation, type Computed } from './reverse/propagate.js';

const LEAST_TRIPS = 32;
const MOST_PARTIALS = 8;

/** A value that is the same in all iterations: a variable, or an element at a sum of the ids. */
interface Invariant {
  readonly value: Expr;
  readonly form?: Form;
  readonly uses: Set<Expr>;
  /** The sum of the terms' partial derivatives by it. */
  readonly partial: Variable;
}

interface Summing {
  readonly loop: Loop;
  readonly sum: Variable;
  readonly invariants: readonly Invariant[];
}

/** It gives nothing unless the loop does no more than sum, and a gather is likely to take over all else that it reads. */
function summingOf(loop: Loop, active: ReadonlySet<Place>, written: ReadonlySet<Place>, indexes: Indexes) {
  const axis = indexes.axisOf(loop);
  const [sum, other] = assignedIn(loop.body);
  if (!axis || !active.has(sum) || other || hasLoops(loop.body) || writtenBy([loop]).size > 0 || jumpsOut([loop]))
    return undefined;
  const [inside, ids] = [definedIn([loop]), indexes.itemAxes];
  const invariants: Invariant[] = [];
  // From a copy of the sum, an iteration could take back a term whose partial derivatives have been added.
  const isCopied = someStmt(loop.body, (stmt) => stmt.kind === 'let' && readsAny(stmt.value, new Set([sum])));
  let suits = !isCopied && reductionsOf(loop).some(({ op: name, isObserved }) => name === 'add' && !isObserved);
  function note(use: Expr, value: Expr, isSame: (each: Invariant) => boolean, form?: Form): void {
    if (!invariants.some(isSame))
      invariants.push({ value, form, uses: new Set(), partial: variable('partial', use.type, true) });
    invariants.find(isSame)!.uses.add(use);
  }
  visitExprs(loop.body, (expr) => {
    if (expr.kind === 'variable' && active.has(expr.variable) && !inside.has(expr.variable))
      note(expr, expr, ({ value }) => isRead(value, expr.variable));
    if (expr.kind !== 'load' || !active.has(expr.array)) return;
    const form = expr.array.space === 'global' && !written.has(expr.array) && indexes.exactForm(expr.index);
    if (!form || strideOf(form, axis)) return void (suits &&= !!form && ids.every((id) => !strideOf(form, id)));
    const isSame = (each: Invariant): boolean =>
      !!each.form && (each.value as Load).array === expr.array && distanceOf(form, each.form) === 0;
    note(expr, { ...expr, index: exprOf(form) }, isSame, form);
  });
  suits &&= invariants.length > 0 && invariants.length <= MOST_PARTIALS && extentOf(axis) >= LEAST_TRIPS;
  return suits ? { loop, sum, invariants } : undefined;
}

/** Each addition to the sum is followed by a backward sweep through the constants in scope. */
function withPartials({ loop, sum, invariants }: Summing, isOnCpu: boolean): Loop {
  const partials = new Map(
    invariants.flatMap(({ value, partial }) => (value.kind === 'variable' ? [[value.variable, partial]] : [])),
  );
  const varied = new Set<Place>(partials.keys());

  function visit(block: Block, outer: readonly (readonly [Variable, Computed])[]): Block {
    const [out, definitions] = [[] as Stmt[], [...outer]];
    const nameLoad = (expr: Expr): Expr => {
      if (expr.kind !== 'load') return expr;
      const own = variable('', expr.type);
      const invariant = invariants.find(({ uses }) => uses.has(expr));
      if (invariant) partials.set(own, invariant.partial);
      if (invariant) varied.add(own);
      out.push(declare(own, expr));
      return read(own);
    };
    for (const stmt of block) {
      if (stmt.kind !== 'let' && stmt.kind !== 'assign') {
        out.push(mapBlocks(stmt, (inner) => visit(inner, definitions)));
        continue;
      }
      const value = rewriteExpr(stmt.value, nameLoad);
      const computed = carries(value, varied) ? compute(value, varied, out) : undefined;
      // A GPU makes one instruction of a division by a root only as it is written, and its driver merges what repeats.
      out.push({ ...stmt, value: isOnCpu && computed ? computed.value : value });
      if (!computed) continue;
      if (stmt.kind === 'let') {
        definitions.push([stmt.variable, { ...computed, value: read(stmt.variable) }]);
        varied.add(stmt.variable);
        continue;
      }
      const adjoints = new Map(definitions.map(([own]) => [own, variable(`d_${own.name}`, own.type, true)]));
      out.push(...[...adjoints.values()].map((each) => declare(each, zero(each.type))));
      const backward = new Propagation(out, new Map([...adjoints, ...partials]), false);
      backward.overwrite(stmt, computed, constant(sum.type, 1), () => false, []);
      for (const [own, defined] of definitions.toReversed())
        backward.overwrite(stmt, defined, read(adjoints.get(own)!), () => false, []);
    }
    return out;
  }
  return { ...loop, body: visit(loop.body, []) };
}

interface Preaccumulated {
  /** The call, which also keeps the partial derivatives, and the code to differentiate in its place. */
  readonly forward: Block;
  readonly model: Block;
}

/** The body must have been through `withAxes`. */
export function preaccumulated(
  body: Block,
  active: ReadonlySet<Place>,
  indexes: Indexes,
  { sources, isOnCpu }: Setting,
): Preaccumulated | undefined {
  const written = writtenBy(body);
  const versions = new Map<Stmt, Preaccumulated>();

  function versionsOf(summing: Summing): Preaccumulated | undefined {
    const { loop, sum, invariants } = summing;
    const { index, count } = layoutOf(itemOrder(body, indexes).map((d) => indexes.ids.get(d)!));
    if (count > MOST_KEPT_ELEMENTS) return undefined;
    const [saves, before, after]: Stmt[][] = [[], [], []];
    function kept(value: Expr): Expr {
      const scratch = { id: `partial ${versions.size} ${saves.length}`, length: count };
      const array = sources.scratch('saved', value.type as IrArray['element'], scratch);
      saves.push(store(array, index, value, true));
      return named('', load(array, index, true), before);
    }
    const constants = new Map<Expr, Expr>();
    for (const { value, uses, partial } of invariants) {
      const slope = kept(read(partial));
      // Under another identity, an array has no adjoint.
      const array =
        value.kind === 'load' && sources.array(value.array.name, value.array.element, sources.of(value.array)!);
      const fixed = array ? { ...value, array } : kept(value);
      for (const use of uses) constants.set(use, fixed);
      const change = op('mul', convert(slope, sum.type), convert(op('sub', value, fixed), sum.type));
      const linear = assign(sum, op('add', read(sum), change));
      // An element that the loop never loaded may lie outside its array.
      after.push(array ? when(op('eq', slope, constant(slope.type, 0)), [], [linear]) : linear);
    }
    const starts = invariants.map(({ partial }) => declare(partial, zero(partial.type)));
    return {
      forward: [...starts, withPartials(summing, isOnCpu), ...saves],
      model: [...before, ...rewriteExprs([loop], (expr) => constants.get(expr) ?? expr), ...after],
    };
  }

  const visit = (block: Block, which: keyof Preaccumulated): Block =>
    block.flatMap((stmt) => {
      if (stmt.kind !== 'loop') return mapBlocks(stmt, (inner) => visit(inner, which));
      const summing = which === 'forward' && summingOf(stmt, active, written, indexes);
      const own = summing && versionsOf(summing);
      if (own) versions.set(stmt, own);
      return versions.get(stmt)?.[which] ?? stmt;
    });
  const forward = visit(body, 'forward');
  return versions.size > 0 ? { forward, model: visit(body, 'model') } : undefined;
}
