/** The results of some of a loop's iterations, in variables of their own, and the code that merges two such. */
import { identityOf } from '../../ir/atomics.js';
import { assign, constant, convert, declare, isConstant, named, op, read, TRUE, when } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { counterAt } from '../../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteStmts } from '../../ir/walk.js';
import { type Counted, iteration } from '../iterations.js';
import type { Carried, Selection, Total } from './carrying.js';

function identity({ variable: { type }, op: name }: Total): Expr {
  return constant(type, name === 'mul' ? 1 : identityOf(name, type));
}

export class Partials {
  /** All that is to be merged. */
  readonly variables: readonly Variable[];
  /** Declares them as the results of no iteration. It reads the variables of selections, and no total. */
  readonly opening: Block;
  /** Once all are merged, gives the source's variables their values. */
  readonly closing: Block;
  readonly #parts = new Map<Variable, Variable>();
  /** Which iteration made each selection, counted from 1. */
  readonly #turns = new Map<Selection, Variable>();

  constructor(
    private readonly counted: Counted,
    private readonly carried: Carried,
  ) {
    const { totals, selections } = carried;
    const chosen = selections.flatMap(({ variables }) => variables);
    for (const each of [...totals.map(({ variable }) => variable), ...chosen]) this.#parts.set(each, { ...each });
    for (const each of selections) this.#turns.set(each, { name: 'turn', type: 'u32', mutable: true });
    this.variables = [...this.#parts.values(), ...this.#turns.values()];
    this.opening = [
      ...totals.map((total) => declare(this.#partOf(total.variable), identity(total))),
      ...chosen.map((each) => declare(this.#partOf(each), read(each))),
      ...[...this.#turns].map(([{ tie }, turn]) => declare(turn, constant('u32', tie === 'first' ? -1 : 0))),
    ];
    this.closing = [
      ...totals.map(({ variable, op: name }) =>
        assign(variable, op(name, read(variable), read(this.#partOf(variable)))),
      ),
      ...chosen.map((each) => assign(each, read(this.#partOf(each)))),
    ];
  }

  /** Whether this part has found that its results will not count. */
  get isInDoubt(): Expr | undefined {
    return this.carried.doubt && read(this.#partOf(this.carried.doubt));
  }

  /**
   * A fresh copy of the body for an iteration, counted from 0. Each part must take its own in order. One that has no other
   * effect may be repeated, by any part, with `isFirst` false.
   */
  iteration(number: Expr, isFirst: Expr = TRUE): Block {
    const { counted, carried } = this;
    const body = rewriteStmts(counted.loop.body, (stmt) => {
      if (stmt.kind !== 'assign') return stmt;
      const selection = carried.selections.find(({ variables }) => variables[0] === stmt.variable);
      if (selection)
        return [stmt, assign(this.#turns.get(selection)!, op('add', convert(number, 'u32'), constant('u32', 1)))];
      const name = carried.totals.find(({ variable }) => variable === stmt.variable)?.op;
      const counts = (name === 'add' || name === 'mul' || name === 'xor') && !isConstant(isFirst, 1);
      return counts ? { ...stmt, value: op('select', isFirst, stmt.value, read(stmt.variable)) } : stmt;
    });
    return iteration(cloneBlock(body, undefined, new Map(this.#parts)), counted.counter, counterAt(counted, number));
  }

  /** Takes in another part's results, given in the order of `variables`. Merging either into the other gives the same. */
  merge(others: readonly Expr[]): Block {
    const out: Stmt[] = [];
    const theirs = new Map(this.variables.map((own, i) => [own, named('other', others[i], out)]));
    for (const { variable, op: name } of this.carried.totals) {
      const own = this.#partOf(variable);
      out.push(assign(own, op(name, read(own), theirs.get(own)!)));
    }
    for (const [{ variables, prefers, tie }, turn] of this.#turns) {
      const all = [...variables.map((each) => this.#partOf(each)), turn];
      const beats = (order: 'lt' | 'gt' | 'eq', own: Variable): Expr => op(order, theirs.get(own)!, read(own));
      const isSooner = beats(tie === 'first' ? 'lt' : 'gt', turn);
      const wins = prefers ? op('or', beats(prefers, all[0]), op('and', beats('eq', all[0]), isSooner)) : isSooner;
      out.push(
        when(
          wins,
          all.map((own) => assign(own, theirs.get(own)!)),
        ),
      );
    }
    return out;
  }

  #partOf(source: Variable): Variable {
    return this.#parts.get(source)!;
  }
}
