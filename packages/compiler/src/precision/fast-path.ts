/** Rewrites statements to work on estimates, and to note whether each integer and each comparison is certain. */
import { getOrAdd } from '../../../format/src/maps.js';
import { ROUNDING_FUNCTIONS } from '../../../format/src/tree/builtins.js';
import {
  assign,
  constant,
  convert,
  declare,
  FALSE,
  isConstant,
  load,
  op,
  read,
  TRUE,
  variable,
  when,
} from '../ir/build.js';
import { COMPARISONS } from '../ir/comparisons.js';
import { isComputedArray } from '../ir/computed.js';
import type { Block, Expr, IrArray, Op, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { exprsOf, mapBlocks, mapExprs, mapOperands } from '../ir/walk.js';
import { isDouble, variablesIn } from './doubles.js';
import {
  abs,
  ARITHMETIC,
  errorOf,
  Estimator,
  float,
  FUNCTIONS,
  gapOf,
  HUGE,
  MOST_PLACES,
  ofConstant,
  ofNarrow,
  placesOf,
  product,
  ROUNDING,
  sum,
  TINY,
  truncated,
  ZERO,
  type Estimate,
} from './estimates.js';

export const ROUNDINGS: readonly Operation[] = ROUNDING_FUNCTIONS;
const CUTS: readonly Operation[] = ['cut', 'convert', 'clampToByte'];
const TESTS: readonly Operation[] = ['isNaN', 'isFinite'];

/** Weights such as 1/16 make exact ties common. Doubles from the data are tested for having no more places than this. */
const DATA_PLACES = 8;
const MARGIN = 1.0625;

/** An integer or a boolean that an estimate of its operands usually settles. */
export function isDecision(expr: Expr): expr is Op {
  if (expr.kind !== 'op' || !isDouble(expr.args[0]) || expr.type === 'f32') return false;
  return !isDouble(expr) && [...COMPARISONS, ...CUTS, ...TESTS].includes(expr.op);
}

/** Whether the node gives a double that can be estimated from its operands. */
export function isEstimable(expr: Expr, fastMath: boolean): boolean {
  if (!isDouble(expr)) return false;
  if (expr.kind !== 'op') return expr.kind === 'load' && expr.array.space === 'constant';
  const isPlain = expr.op in ARITHMETIC || expr.op === 'convert' || expr.op === 'select' || ROUNDINGS.includes(expr.op);
  return isPlain || isSquare(expr) || (!fastMath && expr.op in FUNCTIONS);
}

const isSquare = ({ op: name, args }: Op): boolean => name === 'pow' && isConstant(args[1], 2);

const floatTables = new WeakMap<IrArray, IrArray>();

export function floatTableOf(array: IrArray): IrArray {
  return getOrAdd(floatTables, array, () => ({ ...array, element: 'f32', values: array.values!.map(Math.fround) }));
}

/** What stands for a mutable double. */
interface Shadow {
  readonly value: Variable;
  readonly error: Variable;
}

export interface Estimating {
  readonly fastMath: boolean;
  /** The doubles that are computed as doubles all the same. */
  readonly isExact: (double: Variable) => boolean;
  /** By the variable that holds it, a flag for each decision that is to have its own. */
  readonly flags: ReadonlyMap<Variable, Variable>;
}

class FastPath {
  readonly isSure = variable('sure', 'bool', true);
  /** Some mutable double was given more binary places than was assumed of it. */
  mustRepeat = false;
  hasDecided = false;
  readonly #hasFewPlaces = variable('few_places', 'bool', true);
  readonly #estimator = new Estimator([]);
  /** Of the immutable doubles in scope. */
  #estimates = new Map<Variable, Estimate>();
  readonly #shadows = new Map<Variable, Shadow>();
  #flag = this.isSure;

  constructor(
    private readonly settings: Estimating,
    private readonly places: Map<Variable, number>,
  ) {}

  whole(body: Block): Block {
    return [declare(this.isSure, TRUE), declare(this.#hasFewPlaces, TRUE), ...this.#block(body)];
  }

  #block(block: Block): Block {
    const outer = [this.#estimator.out, this.#estimates] as const;
    const out = (this.#estimator.out = []);
    this.#estimates = new Map(this.#estimates);
    for (const stmt of block) this.#stmt(stmt);
    [this.#estimator.out, this.#estimates] = outer;
    return out;
  }

  #emit(stmt: Stmt): void {
    this.#estimator.out.push(stmt);
  }

  /** Gives a decision that nothing else here depends on a flag of its own. */
  #separately(stmt: Stmt, flag: Variable): void {
    const outer = [this.#flag, this.hasDecided] as const;
    this.#emit(declare((this.#flag = flag), TRUE));
    this.#emit(mapExprs(stmt, (root) => this.#exact(root)));
    [this.#flag, this.hasDecided] = outer;
  }

  #stmt(source: Stmt): void {
    const flag = source.kind === 'let' && this.settings.flags.get(source.variable);
    if (flag) return this.#separately(source, flag);
    if ((source.kind === 'let' || source.kind === 'assign') && isDouble(source.variable)) {
      if (!this.settings.isExact(source.variable)) return this.#define(source);
    }
    const isEstimated = (each: Variable): boolean => isDouble(each) && !this.settings.isExact(each);
    if (source.kind === 'check' && exprsOf(source).flatMap(variablesIn).some(isEstimated)) {
      return this.#require(this.#exact(source.condition));
    }
    const stmt = mapBlocks(
      mapExprs(source, (root) => this.#exact(root)),
      (inner) => this.#block(inner),
    );
    // After a wrong decision, a check could fail and a loop could run for ever.
    const isInDoubt = op('not', read(this.isSure));
    if (!this.hasDecided) this.#emit(stmt);
    else if (stmt.kind === 'check') this.#emit({ ...stmt, condition: op('or', stmt.condition, isInDoubt) });
    else if (stmt.kind !== 'loop') this.#emit(stmt);
    else this.#emit({ ...stmt, body: [when(isInDoubt, [{ kind: 'break', label: stmt.label }]), ...stmt.body] });
  }

  #define({ kind, variable: target, value }: StmtOf<'let' | 'assign'>): void {
    const estimate = this.#estimate(value);
    if (!target.mutable) return void this.#estimates.set(target, estimate);
    if (kind === 'let') {
      const [value, error] = [target.name, `${target.name}_error`].map((name) => variable(name, 'f32', true));
      this.#shadows.set(target, { value, error });
    }
    const [shadow, write] = [this.#shadows.get(target)!, kind === 'let' ? declare : assign];
    this.#emit(write(shadow.error, errorOf(estimate)));
    this.#emit(write(shadow.value, estimate.value));
    if ((estimate.places ?? Infinity) > (this.places.get(target) ?? 0)) {
      this.places.set(target, estimate.places ?? Infinity);
      this.mustRepeat = true;
    }
  }

  /** The same value, unless `isSure` has become false. */
  #exact(expr: Expr): Expr {
    if (!isDecision(expr)) return mapOperands(expr, (operand) => this.#exact(operand));
    const [a, b] = expr.args.map((arg) => this.#estimate(arg));
    if (COMPARISONS.includes(expr.op)) return this.#compare(expr.op, a, b);
    if (!TESTS.includes(expr.op)) return { ...expr, args: [this.#beforeRounding(expr.op, a)] };
    this.#require(op('lt', errorOf(a, ROUNDING), float(HUGE)));
    return expr.op === 'isNaN' ? FALSE : TRUE;
  }

  #require(condition: Expr): void {
    this.hasDecided = true;
    this.#emit(assign(this.#flag, op('and', read(this.#flag), condition)));
  }

  /** Requires that the estimate is clear of a boundary, or else is so precise that the double must lie on it. */
  #snapped(estimate: Estimate, boundary: Expr, distance: Expr, test: 'lt' | 'le'): Expr {
    const error = this.#estimator.hold(product(errorOf(estimate), MARGIN));
    const isClear = this.#estimator.hold(op(test, error, distance));
    const gap = gapOf(estimate);
    const isTie = gap && op('and', read(this.#hasFewPlaces), op('lt', product(error, 2), gap));
    this.#require(isTie ? op('or', isClear, isTie) : isClear);
    return isTie ? op('select', isClear, estimate.value, boundary) : estimate.value;
  }

  #compare(name: Operation, a: Estimate, b: Estimate): Expr {
    // The margin covers the subtraction's own rounding, so an infinite constant can be compared.
    const absolute = sum(errorOf(a), errorOf(b), float(TINY));
    const difference = this.#estimator.settle({ ...this.#estimator.add('sub', a, b), absolute });
    this.#require(op('lt', difference.absolute, float(HUGE)));
    return op(name, this.#snapped(difference, ZERO, abs(difference.value), 'lt'), ZERO);
  }

  /** A float that rounds as the double does. */
  #beforeRounding(name: Operation, estimate: Estimate): Expr {
    const { value } = estimate;
    const isAtHalves = name === 'round' || name === 'clampToByte';
    const boundary = this.#estimator.hold(
      isAtHalves ? op('add', op('floor', value), float(0.5)) : op('roundToEven', value),
    );
    const distance = abs(op('sub', value, boundary));
    const isTowardsZero = !isAtHalves && name !== 'floor' && name !== 'ceil';
    const aroundZero = op('nativeMax', distance, op('sub', float(1), abs(value)));
    return this.#snapped(estimate, boundary, isTowardsZero ? aroundZero : distance, 'le');
  }

  #estimate(expr: Expr): Estimate {
    return this.#estimator.settle(this.#unsettled(expr));
  }

  #unsettled(expr: Expr): Estimate {
    if (expr.kind === 'const') return ofConstant(expr.value);
    if (expr.kind === 'variable') return this.#ofVariable(expr.variable);
    if (expr.kind !== 'op' || !isEstimable(expr, this.settings.fastMath)) return this.#ofDouble(this.#exact(expr));
    const { op: name, args } = expr;
    if (name === 'convert') return ofNarrow(this.#exact(args[0]));
    const [a, b] = args.filter(isDouble).map((arg) => this.#estimate(arg));
    if (name === 'select') return this.#estimator.select(this.#estimator.hold(this.#exact(args[0])), a, b);
    if (isSquare(expr)) return this.#estimator.multiply(a, a);
    if (!ROUNDINGS.includes(name)) return (ARITHMETIC[name] ?? FUNCTIONS[name])!.call(this.#estimator, a, b);
    return { value: op(name, this.#beforeRounding(name, a)), relative: 0, absolute: ZERO, places: 0 };
  }

  #ofVariable(source: Variable): Estimate {
    const shadow = this.#shadows.get(source);
    if (!shadow) {
      const estimate = this.#estimates.get(source) ?? this.#ofDouble(read(source));
      if (!source.mutable) this.#estimates.set(source, estimate);
      return estimate;
    }
    // These are copied, since the variable may change while the estimate is in use.
    const [value, absolute] = [shadow.value, shadow.error].map((each) => {
      const copy = variable('', 'f32');
      this.#emit(declare(copy, read(each)));
      return read(copy);
    });
    const places = this.places.get(source) ?? 0;
    return { value, relative: 0, absolute, places: places <= MOST_PLACES ? places : undefined };
  }

  #ofDouble(double: Expr): Estimate {
    const bounds = { relative: ROUNDING, absolute: float(TINY) };
    if (double.kind === 'load' && double.array.values) {
      const { array, index, inBounds } = double;
      const places = array.values!.reduce((most, each) => Math.max(most, placesOf(each) ?? Infinity), 0);
      const value = load(floatTableOf(array), index, inBounds);
      return { ...bounds, value, places: places <= MOST_PLACES ? places : undefined };
    }
    // Operations on what the host knows will move to the host.
    const isOnHost = double.kind === 'param' || (double.kind === 'load' && isComputedArray(double.array));
    const held = this.#estimator.hold(double);
    const value = this.#estimator.hold(isOnHost ? convert(held, 'f32') : truncated(held));
    const test = isOnHost ? hasFewPlaces(held) : isShortDouble(held, value);
    this.#emit(assign(this.#hasFewPlaces, op('and', read(this.#hasFewPlaces), test)));
    return { ...bounds, value, places: DATA_PLACES };
  }
}

function hasFewPlaces(x: Expr): Expr {
  const scaled = op('mul', x, constant(x.type, 2 ** DATA_PLACES));
  return op('eq', op('floor', scaled), scaled);
}

/** The same test without arithmetic on doubles. `value` has the double's leading bits. */
function isShortDouble(double: Expr, value: Expr): Expr {
  const isZero = (word: 'highWord' | 'lowWord'): Expr => op('eq', op(word, double), constant('u32', 0));
  const isHeld = op('and', isZero('lowWord'), op('or', op('gt', abs(value), float(TINY)), isZero('highWord')));
  return op('and', isHeld, hasFewPlaces(value));
}

/** The body must have no effects, and no decision in a loop's condition. It is right wherever its flags end true. */
export function fastPathOf(body: Block, settings: Estimating): { body: Block; isSure?: Variable } {
  const places = new Map<Variable, number>();
  for (;;) {
    const path = new FastPath(settings, places);
    const rewritten = path.whole(body);
    if (!path.mustRepeat) return { body: rewritten, isSure: path.hasDecided ? path.isSure : undefined };
  }
}
