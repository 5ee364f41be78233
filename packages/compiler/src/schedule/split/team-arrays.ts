/**
 * An item's own array that its threads use in common, such as a histogram or a table, lies in group memory. Each team has a
 * slice of it.
 */
import { strideEstimator } from '../../analysis/axes.js';
import { Code } from '../../analysis/sharing/code.js';
import { asAtomics, findTotals, replaceStatements, type Total } from '../../analysis/sharing/totals.js';
import {
  constant,
  convert,
  countUp,
  fixedLengthOf,
  int,
  isRead,
  op,
  plus,
  read,
  store,
  times,
  variable,
} from '../../ir/build.js';
import { withDistinctNodes } from '../../ir/clone.js';
import type { Block, Expr, IrArray, Label, Stmt } from '../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat, valueType } from '../../ir/types.js';
import { exprsOf, rewriteAccesses, rewriteExprs, rewriteStmts } from '../../ir/walk.js';
import type { Counted } from '../../loops/iterations.js';
import { outerAccesses } from '../../loops/parallel/independence.js';
import { removeDeadCode } from '../../simplify/dead-code.js';
import { argsOf } from '../../simplify/rules/rule.js';

/** What one team's slices take. A narrow element takes at most a word. */
export function bytesOf(arrays: readonly IrArray[]): number {
  return arrays.reduce((sum, array) => sum + fixedLengthOf(array) * Math.max(4, ELEMENT_BYTES[array.element]), 0);
}

const twinsOf = (arrays: readonly IrArray[]): Map<IrArray, IrArray> =>
  new Map(arrays.map((array) => [array, { ...array, space: 'group', scratch: true }]));

const renamed = (block: Block, arrays: ReadonlyMap<IrArray, IrArray>): Block =>
  rewriteAccesses(block, (access) => ({ array: arrays.get(access.array) ?? access.array }));

/** The update as an atomic that gives what the source does in any order, if there is one. Totals between items promise less. */
function exactly(total: Total, code: Code): Total | undefined {
  const { write, op: name, atomic, olds, dropped } = total;
  // `if (x > a[k]) a[k] = x` keeps the first of two zeros, whatever its sign.
  if (isFloat(total.operand.type) && (name === 'min' || name === 'max'))
    return write.kind === 'store' && argsOf(code.strip(write.value), name) ? total : undefined;
  if (dropped.length === 0) return total;

  // The overflow checks test the value that the atomic finds.
  const canWait = (check: Stmt): boolean =>
    code.blockOf(check) === code.blockOf(write) && exprsOf(check).every((root) => code.keepsValue(root, write));
  if (total.replaced !== write || !dropped.every(canWait)) return undefined;
  const old = variable('old', total.operand.type);
  const isOld = (expr: Expr): boolean => [...olds].some((each) => each === code.resolve(expr));
  const checks = rewriteExprs(dropped, (expr) => (isOld(expr) ? read(old) : expr));
  return { ...total, replacement: [{ ...atomic, result: old }, ...checks] };
}

/** The loop with atomics for updates such as `counts[x]++` of the item's own arrays. Sums of doubles keep their order. */
export function withAtomicUpdates(counted: Counted): Counted | undefined {
  const arrays = outerAccesses(counted.loop.body).map(({ array }) => array);
  const twins = twinsOf(arrays.filter(({ space, element }) => space === 'private' && element !== 'f64'));
  if (twins.size === 0) return undefined;
  const body = withDistinctNodes(renamed(counted.loop.body, twins));
  // Threads would take turns at an element that all iterations update.
  const stride = strideEstimator(body, (expr) => isRead(expr, counted.counter));
  const code = new Code(body, () => false);
  const totals = findTotals(code, true)
    .filter(({ write, isChecked }) => write.array.space === 'group' && !isChecked && stride(write.index) > 0)
    .flatMap((total) => exactly(total, code) ?? []);
  if (totals.length === 0) return undefined;
  const blind = removeDeadCode(replaceStatements(body, asAtomics(totals)));
  const originals = new Map([...twins].map(([array, twin]) => [twin, array]));
  return { ...counted, loop: { ...counted.loop, body: renamed(blind, originals) } };
}

export class TeamArrays {
  /** The item with the arrays in group memory, as if a group held one team. */
  readonly item: Block;
  /** The loops that clear them, which the team shares. */
  readonly clearing: Label[] = [];
  readonly #slices: ReadonlyMap<IrArray, IrArray>;

  constructor(item: Block, arrays: readonly IrArray[]) {
    const slices = (this.#slices = twinsOf(arrays));
    const measured = rewriteExprs(renamed(item, slices), (expr) =>
      expr.kind === 'length' && slices.has(expr.array) ? expr.array.length! : expr,
    );
    this.item = rewriteStmts(measured, (stmt) => {
      const slice = stmt.kind === 'allocate' && slices.get(stmt.array);
      if (!slice) return stmt;
      this.clearing.push({ name: 'element' });
      const zero = constant(valueType(slice.element), 0);
      return countUp(this.clearing.at(-1)!, int(0), slice.length!, (index) => [store(slice, index, zero, true)]);
    });
  }

  /** Makes room for so many teams, and gives the function that moves a team's code to its own slices. */
  placeFor(teams: number): (code: Block, team: Expr) => Block {
    const wholes = new Map(
      [...this.#slices.values()].map((each) => [each, { ...each, length: int(teams * fixedLengthOf(each)) }]),
    );
    return (code, team) =>
      rewriteAccesses(code, ({ array, index, inBounds }) => {
        if (!wholes.has(array)) return {};
        // A bad index has faulted already, and must not reach another item's slice.
        const last = constant('u32', fixedLengthOf(array) - 1);
        const own = inBounds ? index : convert(op('min', convert(index, 'u32'), last), 'i32');
        return { array: wholes.get(array), index: plus(times(team, fixedLengthOf(array)), own), inBounds: true };
      });
  }
}
