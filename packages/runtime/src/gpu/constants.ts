/** Chooses the scalars, lengths and range size that a program has compiled in. */
import type { Expr, IrKernel } from '../../../compiler/src/ir/nodes.js';
import { arraysOf, exprsOf, someExpr, someStmt, visitExpr, visitStmts } from '../../../compiler/src/ir/walk.js';
import type { Call } from '../engine.js';
import { Stability } from './stable.js';

export interface Constants {
  /** By input: a scalar's value or an array's length. */
  readonly inputs: readonly (number | undefined)[];
  readonly size: boolean;
  /** More is compiled in than WGSL requires. */
  readonly areOptional: boolean;
}

const NONE: Constants = { inputs: [], size: false, areOptional: false };

export function sameConstants(a: Constants, b: Constants): boolean {
  return (
    a === b ||
    (a.size === b.size &&
      a.inputs.length === b.inputs.length &&
      a.inputs.findIndex((value, i) => value !== b.inputs[i]) < 0)
  );
}

const SPLITS = ['div', 'rem', 'shr'];

function inputsIn(root: Expr, found: Set<number>): void {
  visitExpr(root, (expr) => {
    if (expr.kind === 'param') found.add(expr.input);
    else if (expr.kind === 'length' && expr.array.input !== undefined) found.add(expr.array.input);
  });
}

function numberOf(value: Call['values'][number]): number {
  return typeof value === 'number' ? value : value.length;
}

export class ConstantChooser {
  /** WGSL must know the lengths of private and group arrays. */
  readonly #required = new Set<number>();
  readonly #candidates: [input: number, stability: Stability<number>][];
  readonly #size = new Stability<string>();
  /** The kernel loops, branches or splits its id, so the passes can make use of even a flat range's size. */
  readonly #hasShape: boolean;

  constructor(kernel: IrKernel, { descriptor, kinds }: Call) {
    const mentioned = new Set<number>();
    descriptor.inputs.forEach(({ shape }, input) => shape === 'local' && this.#required.add(input));
    for (const { length } of arraysOf(kernel.body)) if (length) inputsIn(length, this.#required);
    visitStmts(kernel.body, (stmt) => {
      if (stmt.kind === 'allocate' && stmt.array.length) inputsIn(stmt.array.length, this.#required);
      if (stmt.kind !== 'check') for (const expr of exprsOf(stmt)) inputsIn(expr, mentioned);
    });
    // Knowing a fraction shortens no loop and aligns no index.
    const helps = (input: number): boolean =>
      descriptor.inputs[input].shape !== 'number' || kinds[input] === 'i32' || kinds[input] === 'u32';
    this.#candidates = [...mentioned].filter(helps).map((input) => [input, new Stability()]);
    const splits = (expr: Expr): boolean => expr.kind === 'op' && expr.type === 'i32' && SPLITS.includes(expr.op);
    this.#hasShape = someStmt(
      kernel.body,
      (stmt) => stmt.kind === 'loop' || stmt.kind === 'if' || exprsOf(stmt).some((root) => someExpr(root, splits)),
    );
  }

  required({ values }: Call): Constants {
    if (this.#required.size === 0) return NONE;
    const inputs: (number | undefined)[] = [];
    for (const input of this.#required) inputs[input] = numberOf(values[input]);
    return { ...NONE, inputs };
  }

  stable(call: Call, isUrgent: boolean): Constants {
    const inputs = [...this.required(call).inputs];
    const [width, height, depth] = call.launch.size;
    const size = (this.#hasShape || height * depth > 1) && this.#size.accepts(`${width} ${height} ${depth}`, isUrgent);
    let areOptional = size;
    for (const [input, stability] of this.#candidates) {
      const value = numberOf(call.values[input]);
      if (!stability.accepts(value, isUrgent)) continue;
      inputs[input] = value;
      areOptional = true;
    }
    return { inputs, size, areOptional };
  }
}
