/**
 * Puts a team's checks off until its thread ends. Of all that an item's threads find, only the fault that the source's order
 * meets first is reported, and of a thread's items only the lowest. Until then a fault is a number and a few words.
 */
import { fromWords, toWords, uint } from '../../ir/bits.js';
import {
  assign,
  builtin,
  convert,
  declare,
  FALSE,
  int,
  named,
  op,
  read,
  TRUE,
  variable,
  when,
} from '../../ir/build.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Block, Check, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { visitStmts } from '../../ir/walk.js';
import { assignAll, NONE } from './team.js';

const boundsOf = ({ condition, index }: Check): readonly Expr[] =>
  index && condition.kind === 'op' && condition.op === 'below' ? condition.args : [];

/** What a check's report needs that cannot be worked out again later. */
function valuesToKeep(check: Check): Expr[] {
  const all = [...(check.index ? [check.index] : []), ...(check.values ?? []), ...boundsOf(check)];
  // Constants too: the simplifier would settle a test of two, and its message would lose the length.
  const isLasting = (expr: Expr): boolean =>
    expr === boundsOf(check)[1] && (expr.kind === 'const' || expr.kind === 'length');
  return all.filter((expr, i) => !isLasting(expr) && !all.slice(0, i).some((other) => sameExpr(other, expr)));
}

export class Faults {
  readonly isPossible: boolean;
  /** The check that the current item has failed in this thread, from 1, and the words of its values. */
  readonly variables: readonly Variable[];
  readonly #checks: Check[] = [];
  readonly #kept: readonly Variable[];
  readonly #keptIds = DIMENSIONS.map((d) => variable(`faultyId${d}`, 'i32', true));
  readonly #keptRank = variable('faultyItem', 'u32', true);

  constructor(item: Block) {
    const sizes: number[] = [];
    // Copies of a check may differ in which of its values are constants, or equal.
    visitStmts(item, (stmt) => {
      if (stmt.kind === 'check')
        sizes.push([stmt.index ?? [], stmt.values ?? [], boundsOf(stmt)].flat().flatMap(toWords).length);
    });
    this.isPossible = sizes.length > 0;
    const words = Array.from({ length: Math.max(0, ...sizes) }, () => variable('failedValue', 'u32', true));
    this.variables = this.isPossible ? [variable('failedCheck', 'u32', true), ...words] : [];
    this.#kept = this.variables.map((each) => ({ ...each }));
  }

  get isClean(): Expr {
    return op('eq', read(this.variables[0]), uint(0));
  }

  /** Notes a check's fault if `fails`, unless the thread has one already. It does not branch. */
  record(check: Check, fails: Expr = TRUE): Block {
    if (!this.#checks.includes(check)) this.#checks.push(check);
    const out: Stmt[] = [];
    const isFirst = named('fails', op('and', fails, this.isClean), out);
    const words = [uint(this.#checks.indexOf(check) + 1), ...valuesToKeep(check).flatMap(toWords)];
    return [
      ...out,
      ...words.map((word, i) => assign(this.variables[i], op('select', isFirst, word, read(this.variables[i])))),
    ];
  }

  /** Forgets the thread's fault, unless the condition holds. */
  keepIf(condition: Expr): Stmt {
    const [number] = this.variables;
    return assign(number, op('select', condition, read(number), uint(0)));
  }

  /** Goes round the code of one item. */
  aroundItem(code: Block, ids: readonly Expr[]): Block {
    if (!this.isPossible) return code;
    const size = (d: 0 | 1): Expr => builtin('globalSize', d);
    const rank = convert(op('add', ids[0], op('mul', size(0), op('add', ids[1], op('mul', size(1), ids[2])))), 'u32');
    const keep = assignAll(
      [...this.#kept, ...this.#keptIds, this.#keptRank],
      [...this.variables.map(read), ...ids, rank],
    );
    return [
      ...this.variables.map((each) => declare(each, uint(0))),
      ...code,
      when(op('and', op('not', this.isClean), op('le', rank, read(this.#keptRank))), keep),
    ];
  }

  /** Goes round all of a thread's code, once that is complete. */
  aroundThread(code: Block): Block {
    if (!this.isPossible) return code;
    const [number, ...words] = this.#kept.map(read);
    const reports = this.#checks.map((check, i) => when(op('eq', number, uint(i + 1)), [this.#failing(check, words)]));
    return [
      ...this.#kept.map((each) => declare(each, uint(0))),
      ...this.#keptIds.map((each) => declare(each, int(0))),
      declare(this.#keptRank, NONE),
      ...code,
      when(op('ne', number, uint(0)), reports),
    ];
  }

  #failing(check: Check, words: readonly Expr[]): Stmt {
    const sources = valuesToKeep(check);
    const values = fromWords(
      sources.map(({ type }) => type),
      words,
    );
    const kept = (expr: Expr): Expr => values[sources.findIndex((source) => sameExpr(source, expr))] ?? expr;
    const bounds = boundsOf(check).map(kept);
    return {
      ...check,
      condition: bounds.length > 0 ? op('below', ...bounds) : FALSE,
      index: check.index && kept(check.index),
      values: check.values?.map(kept),
      item: this.#keptIds.map(read),
    };
  }
}
