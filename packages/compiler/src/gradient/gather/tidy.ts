/** Makes a gather read as if written by hand: plain indexes, no guard that always holds, and each other guard as far out as it can go. */
import { allOf, conjunctsOf, countUp, declare, guarded, int, op } from '../../ir/build.js';
import type { Block, Expr, Label, Loop, Stmt } from '../../ir/nodes.js';
import { mapBlocks, mapExprs, mapOperands } from '../../ir/walk.js';
import {
  axisForm,
  exprOf,
  extentOf,
  isNotNegative,
  rangeOf,
  scaled,
  shifted,
  strideOf,
  sumOf,
  type Form,
} from '../forms.js';
import { axisVariableOf, type Indexes } from '../indexes.js';

/** A shorter loop keeps its constant bounds, so that it can be written out. */
const LONG_LOOP = 32;
/** So does one whose bound would move by less than this share of its length. All items can then run it in step. */
const MARGIN = 1 / 8;

/** A bound without a clamp is one that the schedules can peel. */
function tighter(name: 'min' | 'max', form: Form, bound: Expr): Expr {
  const [low, high] = rangeOf(form);
  const isInside = bound.kind === 'const' && (name === 'min' ? high <= bound.value : low >= bound.value);
  return isInside ? exprOf(form) : op(name, exprOf(form), bound);
}

class Tidier {
  constructor(
    private readonly indexes: Indexes,
    private readonly serial: ReadonlySet<Label>,
  ) {}

  readonly #expr = (expr: Expr): Expr => {
    const form = expr.type === 'i32' && expr.kind !== 'param' ? this.indexes.exactForm(expr) : undefined;
    return form ? exprOf(form) : mapOperands(expr, this.#expr);
  };

  block(block: Block): Block {
    return block.flatMap((stmt) => this.#stmt(stmt));
  }

  #stmt(stmt: Stmt): Block {
    const inner = mapBlocks(stmt, (block) => this.block(block));
    if (inner.kind === 'loop') return this.serial.has(inner.label) ? this.#loop(inner) : [inner];
    if (inner.kind !== 'if') return [mapExprs(inner, this.#expr)];
    const [ifHolds, ifFails] = [true, false].map((holds) => this.indexes.constraints(inner.condition, holds));
    if (ifHolds.isExact && ifHolds.forms.length === 0) return inner.then;
    if (ifFails.isExact && ifFails.forms.length === 0) return inner.else;
    if (inner.then.length === 0) return this.#guarded(op('not', inner.condition), inner.else);
    return inner.else.length === 0 ? this.#guarded(inner.condition, inner.then) : [mapExprs(inner, this.#expr)];
  }

  #guarded(test: Expr, block: Block): Block {
    const { forms, others } = this.#parts(test);
    return block.length === 0 ? [] : under(forms, guarded(allOf(others.map(this.#expr)), block));
  }

  #parts(test: Expr): { forms: Form[]; others: Expr[] } {
    const parts = { forms: [] as Form[], others: [] as Expr[] };
    for (const conjunct of conjunctsOf(test)) {
      const { forms, isExact } = this.indexes.constraints(conjunct);
      if (isExact) parts.forms.push(...forms);
      else parts.others.push(conjunct);
    }
    return parts;
  }

  /** Takes off the guards on the axes that stand around all that a block does. */
  #peel(block: Block): { forms: Form[]; block: Block } {
    const [head, last] = [block.slice(0, -1), block.at(-1)];
    if (last?.kind !== 'if' || last.else.length > 0 || head.some(({ kind }) => kind !== 'let'))
      return { forms: [], block };
    const { forms, others } = this.#parts(last.condition);
    const inner = this.#peel(last.then);
    return { forms: [...forms, ...inner.forms], block: [...head, ...guarded(allOf(others), inner.block)] };
  }

  #loop(loop: Loop): Block {
    const axis = this.indexes.axisOf(loop)!;
    const { forms, block } = this.#peel(loop.body.slice(1));
    let [from, to] = [int(axis.low), int(axis.high + 1)];
    const [outside, inside]: Form[][] = [[], []];
    for (const form of forms) {
      const sign = strideOf(form, axis);
      const rest = sumOf(form, axisForm(axis), -sign);
      const [low, high] = rangeOf(rest);
      const isMargin = high > low && high - low <= MARGIN * extentOf(axis);
      if (sign === 0) outside.push(form);
      else if (Math.abs(sign) > 1 || extentOf(axis) < LONG_LOOP || isMargin) inside.push(form);
      else if (sign > 0) from = tighter('max', scaled(rest, -1), from);
      else to = tighter('min', shifted(rest, 1), to);
    }
    const body = (counter: Expr): Block => [declare(axisVariableOf(loop)!, counter), ...under(inside, block)];
    return under(outside, countUp(loop.label, from, to, body));
  }
}

function under(forms: readonly Form[], block: Block): Block {
  const isImplied = (form: Form, i: number): boolean =>
    forms.some((other, j) => {
      const { terms, constant } = sumOf(form, other, -1);
      return terms.length === 0 && (constant > 0 || (constant === 0 && j < i));
    });
  return guarded(allOf(forms.filter((form, i) => !isImplied(form, i)).map((form) => isNotNegative(form))), block);
}

/** The body must have been through `withAxes`. The `serial` loops count up by one between constants. */
export function tidy(body: Block, indexes: Indexes, serial: ReadonlySet<Label>): Block {
  return new Tidier(indexes, serial).block(body);
}
