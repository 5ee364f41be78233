/** Turns small private arrays into variables, which live in registers. */
import { likelyTrips } from '../analysis/weight.js';
import { assign, constant, declare, fixedLengthOf, int, named, op, read, variable } from '../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Stmt, Variable } from '../ir/nodes.js';
import { ELEMENT_BYTES, rangeOf, valueType } from '../ir/types.js';
import {
  arraysOf,
  blocksOf,
  mapExprs,
  rewriteExpr,
  rewriteStmts,
  visitAccesses,
  withoutBlocks,
  type AccessNode,
} from '../ir/walk.js';
import { listNames, type Outcome } from './context.js';

const MAX_LENGTH = 256;
/** An access to memory is worth this many choices between registers. */
const CHOICES_PER_ACCESS = 3;
/** For one array, in all its code. */
const MOST_CHOICES = 1024;

/** Visits each access with a guess at how often it runs. */
function visitWeighted(block: Block, visit: (access: AccessNode, times: number) => void, times = 1): void {
  for (const stmt of block) {
    const inside = stmt.kind === 'loop' ? times * likelyTrips(stmt) : times;
    visitAccesses([withoutBlocks(stmt)], (access) => visit(access, inside));
    for (const inner of blocksOf(stmt)) visitWeighted(inner, visit, inside);
  }
}

/** The private arrays that gain from registers, where each access at an index that is not `isFixed` chooses among all of them. */
export function suitedToRegisters(
  body: Block,
  isFixed: (index: Expr) => boolean,
  mostChoices = MOST_CHOICES,
): IrArray[] {
  const tallies = new Map<IrArray, { gain: number; choices: number }>();
  visitWeighted(body, ({ kind, array, index }, times) => {
    const length = fixedLengthOf(array);
    if (array.space !== 'private' || length > MAX_LENGTH || length < 1) return;
    const tally = tallies.get(array) ?? { gain: 0, choices: 0 };
    const choices = kind === 'atomic' ? Infinity : isFixed(index) ? 0 : length;
    tallies.set(array, { gain: tally.gain + times * (CHOICES_PER_ACCESS - choices), choices: tally.choices + choices });
  });
  return [...tallies].filter(([, { gain, choices }]) => gain >= 0 && choices <= mostChoices).map(([array]) => array);
}

/** A narrow element keeps a value's low bits. */
function wrapped(value: Expr, element: ElementType): Expr {
  const spare = int(32 - 8 * ELEMENT_BYTES[element]);
  if (ELEMENT_BYTES[element] >= 4 || element === 'u8c') return value;
  const [low, high] = rangeOf(element);
  return low === 0 ? op('and', value, int(high)) : op('shr', op('shl', value, spare), spare);
}

/** A tree of choices by the index's bits. A bad index gives any element. */
function chosen(elements: readonly Variable[], index: Expr): Expr {
  if (elements.length === 1) return read(elements[0]);
  const half = 2 ** (31 - Math.clz32(elements.length - 1));
  const isHigh = op('ne', op('and', index, int(half)), int(0));
  return op('select', isHigh, chosen(elements.slice(half), index), chosen(elements.slice(0, half), index));
}

/** Without `chooses`, it takes only the arrays whose indexes are all constants. */
export function scalarise(body: Block, chooses = false): Outcome {
  const arrays = arraysOf(body).filter((array) => array.space === 'private');
  if (arrays.length === 0) return 'there are no private arrays';
  const freed = suitedToRegisters(body, ({ kind }) => kind === 'const', chooses ? undefined : 0);
  if (freed.length === 0) return `${listNames(arrays)}: too long, or too often indexed by a variable`;
  const elementsOf = (array: IrArray): Variable[] =>
    Array.from({ length: fixedLengthOf(array) }, (_, i) =>
      variable(`${array.name}${i}`, valueType(array.element), true),
    );
  const elements = new Map(freed.map((array) => [array, elementsOf(array)]));

  const withoutLoads = rewriteStmts(body, (stmt) => {
    const head: Stmt[] = [];
    const replace = (expr: Expr): Expr => {
      const own = expr.kind === 'load' && elements.get(expr.array);
      if (!own) return expr;
      if (expr.index.kind === 'const') return read(own[expr.index.value] ?? own[0]);
      return chosen(own, stmt.kind === 'loop' ? expr.index : named('', expr.index, head));
    };
    const rewritten = mapExprs(stmt, (root) => rewriteExpr(root, replace));
    return [...head, rewritten];
  });
  const rewritten = rewriteStmts(withoutLoads, (stmt) => {
    const own = 'array' in stmt && elements.get(stmt.array);
    if (!own) return stmt;
    if (stmt.kind !== 'store') return own.map((element) => declare(element, constant(element.type, 0)));
    const value = wrapped(stmt.value, stmt.array.element);
    if (stmt.index.kind === 'const') return own[stmt.index.value] ? assign(own[stmt.index.value], value) : [];
    const [index, held] = [variable('', 'i32'), variable('', value.type)];
    const stores = own.map((element, i) =>
      assign(element, op('select', op('eq', read(index), int(i)), read(held), read(element))),
    );
    return [declare(index, stmt.index), declare(held, value), ...stores];
  });
  return { body: rewritten, text: `${listNames(freed)} in registers` };
}
