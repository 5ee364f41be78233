/**
 * Private arrays that take turns, as the two rows of a dynamic program do with `[above, row] = [row, above]`, cost a
 * choice at every access. This writes out one cycle of the turns, so that each copy of the loop's body knows its arrays.
 */
import { weightOf } from '../analysis/weight.js';
import { assign, constant, countUp, int, named, op, plus, times, unsigned, when } from '../ir/build.js';
import { evaluateWith } from '../ir/evaluate.js';
import { carriedBy, counterAt, jumpsOut, tripCount } from '../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, mapBlocks, orUnchanged, rewriteExprs } from '../ir/walk.js';
import { asCounted, type Counted, iteration } from './iterations.js';
import { choicesOfArray, initialValue } from './unroll.js';

const CYCLES = [2, 3];
/** The most that the copies in one cycle may weigh. */
const MOST_WEIGHT = 1200;

type Values = Map<Variable, number>;

/** One iteration with the known values written in. It leaves in `values` those that are known at its end. */
function withValues(body: Block, values: Values): Block {
  const valueOf = (expr: Expr): number | undefined =>
    expr.kind === 'variable' ? values.get(expr.variable) : undefined;
  const replace = (expr: Expr): Expr => (valueOf(expr) === undefined ? expr : constant(expr.type, valueOf(expr)!));
  return body.flatMap((stmt) => {
    const isSetting = stmt.kind === 'let' || stmt.kind === 'assign';
    const value = isSetting && stmt.value.type === 'i32' ? evaluateWith(stmt.value, valueOf) : undefined;
    if (!isSetting) for (const assigned of assignedIn([stmt])) values.delete(assigned);
    const rewritten = rewriteExprs([stmt], replace);
    if (isSetting && value === undefined) values.delete(stmt.variable);
    else if (isSetting) values.set(stmt.variable, value!);
    return rewritten;
  });
}

/** The body for each iteration of a cycle, if some of these variables change and then come back to their first values. */
function cycleOf(body: Block, first: Values, length: number): Block[] | undefined {
  const values = new Map(first);
  const comesBack = ([variable, value]: [Variable, number]): boolean => values.get(variable) === value;
  let changes = false;
  const copies = Array.from({ length }, () => {
    changes ||= [...first].some(([variable, value]) => (values.get(variable) ?? value) !== value);
    return withValues(body, values);
  });
  const cyclic = new Map([...first].filter(comesBack));
  if (cyclic.size < first.size) return cycleOf(body, cyclic, length);
  return changes ? copies : undefined;
}

function inCycles(counted: Counted, before: Block): Block | undefined {
  const { loop, counter } = counted;
  if (loop.label.isRare || jumpsOut(loop.body) || choicesOfArray(loop.body) === 0) return undefined;
  const first: Values = new Map();
  for (const variable of carriedBy(loop.body)) {
    const value = variable.type === 'i32' ? initialValue(before, variable) : undefined;
    if (value !== undefined) first.set(variable, value);
  }
  const lengths = CYCLES.filter((length) => length * weightOf(loop.body) <= MOST_WEIGHT);
  const copies = lengths.map((length) => cycleOf(loop.body, first, length)).find((each) => each !== undefined);
  if (!copies) return undefined;

  const head: Stmt[] = [];
  const fixed = { ...counted, from: named('first', counted.from, head) };
  const trips = named('trips', tripCount(fixed), head);
  const cycles = named('cycles', unsigned('div', trips, int(copies.length)), head);
  const numberOf = (cycle: Expr, turn: number): Expr => plus(times(cycle, copies.length), int(turn));
  const run = (cycle: Expr, turn: number): Block =>
    iteration(copies[turn], counter, counterAt(fixed, numberOf(cycle, turn)));
  const rest = copies.slice(1).map((_, turn) => when(op('lt', numberOf(cycles, turn), trips), run(cycles, turn)));
  const whole = countUp('cycle', int(0), cycles, (cycle) => copies.flatMap((_, turn) => run(cycle, turn)));
  return [...head, ...whole, ...rest, assign(counter, counterAt(fixed, trips))];
}

/** Gives the same block if no loop has such arrays. */
export function writeOutTurns(block: Block): Block {
  const rewritten = block.flatMap((source, position) => {
    const stmt = mapBlocks(source, writeOutTurns);
    const counted = asCounted(stmt);
    return (counted && inCycles(counted, block.slice(0, position))) ?? stmt;
  });
  return orUnchanged(block, rewritten);
}
