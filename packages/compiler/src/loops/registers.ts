/**
 * Writes out the loops that stand between a private array and registers, where that takes more code than a loop is
 * otherwise worth. Memory that each thread indexes for itself is many times slower, and soon outgrows the cache.
 */
import { weightOf } from '../analysis/weight.js';
import { assign, int, op, when } from '../ir/build.js';
import { bodyWithoutContinue, carriedBy, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Variable } from '../ir/nodes.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import { arraysOf, someExpr, visitAccesses, visitExpr, visitStmts } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { listNames, type Outcome } from './context.js';
import { iteration } from './iterations.js';
import { fixedLengthOf, scalarise, suitedToRegisters } from './scalarise.js';
import { choicesOfArray, copiesOf, MOST_BRANCHES, unrollWith } from './unroll.js';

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
function guardedCopies(loop: Loop, end: number, most: number): Block | undefined {
  const { count } = loop;
  if (count?.from.kind !== 'const' || count.step !== 1 || count.counter.type !== 'i32' || !runsToEnd(loop)) return undefined;
  const [{ counter, to }, first] = [count, count.from.value];
  if (loop.label.isRare || end <= first || end - first > most) return undefined;
  const copies = Array.from({ length: end - first }, (_, i) =>
    when(op('lt', int(first + i), to), iteration(bodyWithoutContinue(loop), counter, int(first + i))),
  );
  const label = { ...loop.label, isRare: true } as const;
  const from = op('max', op('min', to, int(end)), int(first));
  const rest: Loop = { ...loop, label, body: bodyWithoutContinue(loop), count: { ...count, from } };
  return [...copies, assign(counter, from), rest];
}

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
  return unrollWith(exact, round((loop, _, most) => guardedCopies(loop, longest, most))).body;
}

/** As `scalarise`, after whatever unrolling that takes. */
export function intoRegisters(source: Block): Outcome {
  const first = scalarise(source);
  const body = typeof first === 'string' ? source : simplifyBlock(first.body);
  let registers = 0;
  const arrays = suitedToRegisters(body, new Indexes(body).isRegular).filter(
    (array) => (registers += fixedLengthOf(array) * Math.ceil(ELEMENT_BYTES[array.element] / 4)) <= MOST_REGISTERS,
  );
  const second = arrays.length > 0 ? scalarise(writtenOut(body, arrays), true) : '';
  if (typeof second === 'string' || choicesOfArray(second.body) > MOST_BRANCHES) return first;
  const left = new Set(arraysOf(second.body).map(({ name }) => name));
  const freed = arraysOf(source).filter(({ space, name }) => space === 'private' && !left.has(name));
  return freed.length > 0 ? { body: second.body, text: `${listNames(freed)} in registers` } : first;
}
