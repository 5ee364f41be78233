/**
 * A double that is only rounded to float32 may come out within 4 float32 steps of JavaScript's. This spends that
 * allowance where errors stay relative: on products, quotients, roots, sums that cannot cancel, and the last step of
 * a sine, cosine or exponential. Whatever feeds a difference or a function stays exact.
 */
import { constant, op } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import type { Block, Expr, IrFunction, Op, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { sameExpr } from '../ir/same.js';
import { isFloat } from '../ir/types.js';
import {
  exprsOf,
  mapExprs,
  mapOperands,
  mayChange,
  operandsOf,
  rewriteStmts,
  valuesIn,
  visitStmts,
} from '../ir/walk.js';
import type { Target } from '../library/native.js';
import type { Bundle } from '../library/packed.js';
import { isDouble } from './doubles.js';
import { ALLOWANCE, roundingsIn } from './roundings.js';

interface Library {
  load(): Promise<{ default: Bundle }>;
  /** Bounds on the errors of the operations that it has. Each is named as `roughMul` is. */
  readonly errors: Partial<Record<Operation, number>>;
  /** For those that also have a form such as `roughSinOfProduct`, what takes an operand to its units. */
  readonly scales: Partial<Record<Operation, number>>;
}

export const ROUGH: Record<Target, Library> = {
  wgsl: {
    load: () => import('../library/generated/rough-doubles.js'),
    errors: { mul: 0.125, div: 0.25, sqrt: 0.125, exp: 1, sin: 0.75, cos: 0.75 },
    scales: { exp: Math.LOG2E, sin: 4 / Math.PI, cos: 4 / Math.PI },
  },
  wasm: {
    load: () => import('../library/generated/rough-double-math.js'),
    errors: { exp: 0.25, sin: 0.25, cos: 0.25 },
    scales: {},
  },
};

export const roughName = (name: Operation): string => `rough${name[0].toUpperCase()}${name.slice(1)}`;

/** How the operands' errors reach the result. The operands of any other operation must be exact. */
const CARRIES: Partial<Record<Operation, (a: number, b: number) => number>> = {
  mul: (a, b) => a + b,
  div: (a, b) => a + b,
  sqrt: (a) => a / 2,
  neg: (a) => a,
  abs: (a) => a,
  add: Math.max,
  min: Math.max,
  max: Math.max,
  select: Math.max,
};

class Approximation {
  readonly #values: ReadonlyMap<Variable, readonly Expr[]>;
  readonly #roundings: Set<Expr>;
  readonly #exact = new Set<Variable>();
  readonly #mayBeNegative = new Set<Variable>();
  readonly #errors = new Map<Variable, number>();

  constructor(
    private readonly body: Block,
    private readonly library: Library,
  ) {
    this.#values = valuesIn(body);
    this.#roundings = roundingsIn(body, this.#values);
  }

  get hasWork(): boolean {
    return this.#roundings.size > 0;
  }

  /** `functionOf` gives the library's function of a name. */
  rewrite(functionOf: (name: string) => IrFunction): Block {
    this.#findSigns();
    visitStmts(this.body, (stmt) => {
      const isLoose = 'variable' in stmt && isDouble(stmt.variable);
      for (const root of exprsOf(stmt)) this.#demand(root, isLoose);
    });
    while (!this.#fitsAllowance());

    const rewrite = (expr: Expr, isLoose: boolean): Expr => {
      const passesOn = this.#roundings.has(expr) || (isLoose && this.#carries(expr));
      const rebuilt = mapOperands(expr, (operand) => rewrite(operand, passesOn && isDouble(operand)));
      if (!isLoose || rebuilt.kind !== 'op' || this.#ownError(rebuilt) === 0) return rebuilt;
      const factors = this.#factorsOf(rebuilt);
      const callee = functionOf(roughName(rebuilt.op) + (factors ? 'OfProduct' : ''));
      return { kind: 'call', type: 'f64', callee, args: factors ?? rebuilt.args };
    };
    return rewriteStmts(this.body, (stmt) => {
      const isLoose = 'variable' in stmt && isDouble(stmt.variable) && !this.#exact.has(stmt.variable);
      return mapExprs(stmt, (root) => rewrite(root, isLoose));
    });
  }

  /** For a function of an integer times something that the host knows, the operands of one that never rounds the product. */
  #factorsOf({ op: name, args: [operand] }: Op): Expr[] | undefined {
    const scale = this.library.scales[name];
    const isNamed = operand.kind === 'variable' && !operand.variable.mutable;
    const product = isNamed ? this.#values.get(operand.variable)?.[0] : operand;
    if (!scale || product?.kind !== 'op' || product.op !== 'mul' || (isNamed && mayChange(product))) return undefined;
    const factor = product.args.find(({ kind }) => kind === 'const' || kind === 'param');
    const whole = product.args.find((arg) => this.#isWhole(arg));
    return factor && whole && [whole, factor, op('mul', factor, constant('f64', scale))];
  }

  #isWhole(expr: Expr): boolean {
    const value = expr.kind === 'variable' && !expr.variable.mutable ? this.#values.get(expr.variable)?.[0] : expr;
    if (value?.kind !== 'op') return false;
    return value.op === 'neg' ? this.#isWhole(value.args[0]) : value.op === 'convert' && !isFloat(value.args[0].type);
  }

  #findSigns(): void {
    for (let before = -1; this.#mayBeNegative.size > before;) {
      before = this.#mayBeNegative.size;
      for (const [target, given] of this.#values) {
        if (isDouble(target) && !given.every((value) => this.#isPositive(value))) this.#mayBeNegative.add(target);
      }
    }
  }

  /** Whether it is never a finite negative number. */
  #isPositive(expr: Expr): boolean {
    if (expr.kind === 'const') return expr.value >= 0;
    if (expr.kind === 'variable')
      return isDouble(expr) && this.#values.has(expr.variable) && !this.#mayBeNegative.has(expr.variable);
    if (expr.kind !== 'op') return false;
    const [a, b] = expr.args;
    if (['abs', 'sqrt', 'exp', 'random'].includes(expr.op) || (expr.op === 'mul' && sameExpr(a, b))) return true;
    if (expr.op === 'convert') return a.type === 'u32' || a.kind === 'builtin' || a.kind === 'length';
    const keepsSign = ['add', 'mul', 'div', 'min', 'max', 'select'].includes(expr.op);
    return keepsSign && expr.args.filter(isDouble).every((arg) => this.#isPositive(arg));
  }

  #carries(expr: Expr): boolean {
    if (expr.kind !== 'op' || !isDouble(expr) || !(expr.op in CARRIES)) return false;
    return expr.op !== 'add' || this.#isPositive(expr);
  }

  /** Marks the variables that an expression needs exact. */
  #demand(expr: Expr, isLoose: boolean): void {
    if (expr.kind === 'variable' && isDouble(expr) && !isLoose) return this.#keepExact(expr.variable);
    const passesOn = this.#roundings.has(expr) || (isLoose && this.#carries(expr));
    for (const operand of operandsOf(expr)) this.#demand(operand, passesOn && isDouble(operand));
  }

  #keepExact(double: Variable): void {
    if (this.#exact.has(double)) return;
    this.#exact.add(double);
    for (const value of this.#values.get(double) ?? []) this.#demand(value, false);
  }

  #ownError(expr: Op): number {
    return isScaling(expr) ? 0 : (this.library.errors[expr.op] ?? 0);
  }

  #errorOf(expr: Expr): number {
    if (expr.kind === 'variable') return this.#exact.has(expr.variable) ? 0 : (this.#errors.get(expr.variable) ?? 0);
    if (expr.kind !== 'op') return 0;
    const own = this.#ownError(expr);
    if (!this.#carries(expr)) return own;
    const [a, b] = expr.args.filter(isDouble).map((arg) => this.#errorOf(arg));
    return own + CARRIES[expr.op]!(a, b);
  }

  /** Whether all errors fit. If not, it makes one more value exact. An error that grows in a loop soon passes the allowance. */
  #fitsAllowance(): boolean {
    this.#errors.clear();
    for (let isGrowing = true; isGrowing;) {
      isGrowing = false;
      for (const [target, given] of this.#values) {
        if (!isDouble(target) || this.#exact.has(target)) continue;
        const error = Math.max(...given.map((value) => this.#errorOf(value)));
        if (error > ALLOWANCE) {
          this.#keepExact(target);
          return false;
        }
        isGrowing ||= error > (this.#errors.get(target) ?? 0);
        this.#errors.set(target, error);
      }
    }
    const worst = [...this.#roundings].find((rounding) => this.#errorOf(operandsOf(rounding)[0]) > ALLOWANCE);
    if (!worst) return true;
    this.#roundings.delete(worst);
    this.#demand(worst, false);
    return false;
  }
}

/** A product with a power of two, or a quotient by one, is cheaper when it is exact. */
function isScaling({ op: name, args }: Op): boolean {
  const factors = name === 'mul' ? args : name === 'div' ? args.slice(1) : [];
  return factors.some((arg) => arg.kind === 'const' && Number.isInteger(Math.log2(Math.abs(arg.value))));
}

export async function roundRoughly(body: Block, target: Target): Promise<Block> {
  const approximation = new Approximation(body, ROUGH[target]);
  if (!approximation.hasWork) return body;
  const { default: bundle } = await ROUGH[target].load();
  return checkpoint(approximation.rewrite((name) => bundle.function(name)));
}
