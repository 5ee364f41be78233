/**
 * Writes out the loops that stand between a private array and registers, where that takes more code than a loop is
 * otherwise worth. Memory that each thread indexes for itself is many times slower, and soon outgrows the cache.
 */
import { weightOf } from '../analysis/weight.js';
import { assign, constant, fixedLengthOf, isRead, op, read, when } from '../ir/build.js';
import { changedIn, dependsOn } from '../ir/effects.js';
import { bodyWithoutContinue, carriedBy, runsToEnd, uncounted } from '../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Variable } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import { arraysOf, assignedIn, someExpr, visitAccesses, visitExpr, visitStmts } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { listNames, type Outcome } from './context.js';
import { iteration } from './iterations.js';
import { scalarise, suitedToRegisters } from './scalarise.js';
import { choicesOfArray, copiesOf, freeableIn, initialValue, MOST_BRANCHES, unrollWith } from './unroll.js';

/** A thread has about 250, and needs some for other values. */
const MOST_REGISTERS = 160;
/** What the copies may weigh in all. */
const MOST_WEIGHT = 8000;

/** Where each variable gets its values from. One that an atomic declares has none. */
function sourcesIn(body: Block): Map<Variable, Expr[]> {
  const sources = new Map<Variable, Expr[]>();
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'let') sources.set(stmt.variable, [stmt.value]);
    else if (stmt.kind === 'assign') sources.get(stmt.variable)?.push(stmt.value);
  });
  return sources;
}

/** Tells the indexes that follow from constants and loops' counters alone, and collects the variables behind them. */
class Indexes {
  readonly #sources: ReadonlyMap<Variable, readonly Expr[]>;

  constructor(private readonly body: Block) {
    this.#sources = sourcesIn(body);
  }

  readonly isRegular = (index: Expr): boolean => this.#behind(index) !== undefined;

  /** Those of the regular indexes into these arrays, and of the first values of the counters among them. */
  variablesOf(arrays: readonly IrArray[]): Set<Variable> {
    const found = new Set<Variable>();
    visitAccesses(this.body, ({ array, index }) => {
      if (arrays.includes(array)) this.#behind(index)?.forEach((each) => found.add(each));
    });
    visitStmts(this.body, (stmt) => {
      if (stmt.kind === 'loop' && stmt.count && found.has(stmt.count.counter))
        this.#behind(stmt.count.to)?.forEach((each) => found.add(each));
    });
    return found;
  }

  #behind(index: Expr): Set<Variable> | undefined {
    const [pending, found] = [[index], new Set<Variable>()];
    const isFromData = (expr: Expr): boolean =>
      expr.kind === 'variable'
        ? !this.#sources.has(expr.variable)
        : expr.kind !== 'const' && expr.kind !== 'op' && !(expr.kind === 'load' && expr.array.values);
    for (const root of pending) {
      if (someExpr(root, isFromData)) return undefined;
      visitExpr(root, (expr) => {
        if (expr.kind !== 'variable' || found.has(expr.variable)) return;
        found.add(expr.variable);
        pending.push(...this.#sources.get(expr.variable)!);
      });
    }
    return found;
  }
}

/** A loop whose end is data runs as copies that each test it, as far as `end`. Past that it would seldom be right. */
function guardedCopies(loop: Loop, before: Block, end: number, most: number): Block | undefined {
  const { condition, update, label } = loop;
  const step = update.at(-1);
  if (condition.kind !== 'op' || (condition.op !== 'lt' && condition.op !== 'le') || step?.kind !== 'assign')
    return undefined;
  const counter = step.variable;
  const first = initialValue(before, counter);
  // No check of the step can fail so near to the start.
  const countsUp =
    isRead(condition.args[0], counter) &&
    sameExpr(step.value, op('add', read(counter), constant(counter.type, 1))) &&
    update.every((stmt) => stmt === step || (stmt.kind === 'check' && isStepCheck(stmt.condition, counter))) &&
    !assignedIn(loop.body).has(counter) &&
    !dependsOn(condition.args[1], changedIn([loop]));
  if (!countsUp || label.isRare || !runsToEnd(loop) || first === undefined || end <= first || end - first > most)
    return undefined;
  const body = bodyWithoutContinue(loop);
  const copies = Array.from({ length: end - first }, (_, i) => {
    const [value, next] = [first + i, first + i + 1].map((each) => constant(counter.type, each));
    return when(op(condition.op, value, condition.args[1]), [
      ...iteration(body, counter, value),
      assign(counter, next),
    ]);
  });
  return [...copies, { ...uncounted(loop), label: { ...label, isRare: true }, body }];
}

const isStepCheck = (condition: Expr, counter: Variable): boolean =>
  sameExpr(condition, op('addFits', read(counter), constant(counter.type, 1)));

function writtenOut(source: Block, arrays: readonly IrArray[]): Block {
  const names = new Set(arrays.map(({ name }) => name));
  const longest = Math.max(...arrays.map(fixedLengthOf));
  const limit = weightOf(source) + MOST_WEIGHT;
  const round = (copy: (loop: Loop, before: Block, most: number) => Block | undefined) => (body: Block) => {
    // Copies of a loop that allocates have arrays of their own.
    const wanted = arraysOf(body).filter(({ space, name }) => space === 'private' && names.has(name));
    const variables = new Indexes(body).variablesOf(wanted);
    let room = limit - weightOf(body);
    return (loop: Loop, before: Block): Block | undefined => {
      if (!carriedBy([loop]).some((each) => variables.has(each))) return undefined;
      const copies = copy(loop, before, room / Math.max(1, weightOf(loop.body)));
      room -= copies ? weightOf(copies) : 0;
      return copies;
    };
  };
  const exact = unrollWith(source, round(copiesOf)).body;
  return unrollWith(
    exact,
    round((loop, before, most) => guardedCopies(loop, before, longest, most)),
  ).body;
}

/** As `scalarise`, after whatever unrolling that takes. */
export function intoRegisters(source: Block): Outcome {
  const first = scalarise(source);
  const body = typeof first === 'string' ? source : simplifyBlock(first.body);
  let registers = 0;
  const arrays = suitedToRegisters(body, new Indexes(body).isRegular)
    .filter(freeableIn(body))
    .filter(
      (array) => (registers += fixedLengthOf(array) * Math.ceil(ELEMENT_BYTES[array.element] / 4)) <= MOST_REGISTERS,
    );
  const second = arrays.length > 0 ? scalarise(writtenOut(body, arrays), true) : '';
  if (typeof second === 'string' || choicesOfArray(second.body) > MOST_BRANCHES) return first;
  const left = new Set(arraysOf(second.body).map(({ name }) => name));
  const freed = arraysOf(source).filter(({ space, name }) => space === 'private' && !left.has(name));
  return freed.length > 0 ? { body: second.body, text: `${listNames(freed) || 'arrays'} in registers` } : first;
}
