/** Tells whether an expression still has the value that it had earlier in a walk over statements. */
import { type AffineAnalysis, termsKey } from '../analysis/affine.js';
import type { Access, Expr, IrArray, Stmt, Variable } from '../ir/nodes.js';
import { visitExpr, visitStmts } from '../ir/walk.js';
import type { Memory } from './context.js';

/** An index, as a base plus a constant offset. `line` is the base's key: with equal bases, the offsets decide. */
interface Address {
  readonly line: string;
  readonly offset: number;
}

/** When an array was last written. */
interface Writes {
  latest: number;
  /** The latest stores, if they all lie on one line, by offset. */
  line?: string;
  readonly onLine: Map<number, number>;
  beforeLine: number;
}

export class LastWrites {
  #now = 0;
  /** When other threads' writes last became visible. */
  #synchronised = 0;
  readonly #assigned = new Map<Variable, number>();
  readonly #written = new Map<IrArray, Writes>();

  constructor(
    private readonly memory: Memory,
    private readonly affine: AffineAnalysis,
  ) {}

  #addressOf({ index }: Access): Address {
    const form = this.affine.formOf(index);
    return { line: `${termsKey(form)} ${this.stamp(index)}`, offset: form.constant };
  }

  /** Records all that a statement may change. */
  pass(stmt: Stmt): void {
    const now = ++this.#now;
    // A bad index may be clamped onto any element.
    if ((stmt.kind === 'store' || stmt.kind === 'storeVector') && stmt.inBounds) {
      return this.#write(stmt.array, this.#addressOf(stmt), stmt.kind === 'store' ? 1 : stmt.values.length);
    }
    visitStmts([stmt], (inner) => {
      if (inner.kind === 'assign') this.#assigned.set(inner.variable, now);
      if ('array' in inner && inner.kind !== 'loadVector') this.#write(inner.array);
      if (inner.kind === 'barrier' || inner.kind === 'vote' || inner.kind === 'atomic') this.#synchronised = now;
    });
  }

  /** When something that the expression reads last changed. */
  stamp(expr: Expr): number {
    let latest = 0;
    visitExpr(expr, (part) => {
      if (part.kind === 'variable') latest = Math.max(latest, this.#assigned.get(part.variable) ?? 0);
      if (part.kind !== 'load' || this.memory.isFixed(part.array)) return;
      latest = Math.max(latest, this.#synchronised);
      for (const [array, writes] of this.#written) {
        if (this.memory.mayOverlap(array, part.array)) latest = Math.max(latest, this.#lastWrite(part, array, writes));
      }
    });
    return latest;
  }

  #lastWrite(load: Access, array: IrArray, { latest, line, onLine, beforeLine }: Writes): number {
    const address = line !== undefined && array === load.array && load.inBounds ? this.#addressOf(load) : undefined;
    return address && address.line === line ? (onLine.get(address.offset) ?? beforeLine) : latest;
  }

  #write(array: IrArray, address?: Address, length = 0): void {
    const earlier = this.#written.get(array);
    const writes: Writes =
      earlier && address && earlier.line === address.line
        ? earlier
        : { latest: 0, line: address?.line, onLine: new Map(), beforeLine: earlier?.latest ?? 0 };
    writes.latest = this.#now;
    for (let i = 0; i < length; i++) writes.onLine.set(address!.offset + i, this.#now);
    this.#written.set(array, writes);
  }
}
