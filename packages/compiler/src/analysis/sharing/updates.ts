/** Reads a stored value as the element's old value combined with an operand, as in `old + x` or `x > old ? x : old`. */
import {
  assign,
  constant,
  convert,
  declare,
  isConstant,
  isRead,
  load,
  named,
  op,
  read,
  variable,
  when,
} from '../../ir/build.js';
import { combine, identityOf, isBitwise, type Combining } from '../../ir/atomics.js';
import { MIRRORED, NEGATED, type Ordering } from '../../ir/comparisons.js';
import type { Expr, Load, Op, Stmt, StmtOf, Type, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat, isWord, rangeOf, valueType, type Interval } from '../../ir/types.js';
import { mapOperands, someExpr } from '../../ir/walk.js';
import type { Code, Step, Write } from './code.js';

export interface Update {
  /** Unset for the old value itself. */
  readonly op?: Combining;
  /** In the type of the element's values. */
  readonly operand?: Expr;
}

type If = StmtOf<'if'>;

/** What a step does to a carrier: it `adds` an operand to those so far, or starts again from the element. */
interface Move {
  readonly at: Stmt;
  readonly update: Update;
  readonly adds: boolean;
}

/** `value` is taken where it is the greater, or the less. */
export interface Contest {
  readonly op: 'min' | 'max';
  readonly comparison: Ordering;
  readonly value: Expr;
}

const OLD: Update = {};

export class UpdateReader {
  /** The loads of the old value. */
  readonly olds = new Set<Load>();
  /** The order of the items matters unless these hold. */
  readonly conditions: Expr[] = [];
  readonly beforeConditions: Stmt[] = [];
  /** Statements to add after others, to carry the operand as a variable carries the sum. */
  readonly additions = new Map<Stmt, Stmt>();
  /** It adds in 32 bits, in an array of floats: it wraps, unless it is checked. */
  mayWrap = false;
  readonly #type: Type;
  #current: Expr | undefined;
  /** It reads a NaN as zero, as `old || 0` does. */
  #dropsNaN = false;
  /** The variables whose steps are being read, and whether the step has read the variable itself. */
  readonly #carriers = new Map<Variable, boolean>();

  constructor(
    private readonly code: Code,
    private readonly write: Write,
  ) {
    this.#type = valueType(write.array.element);
  }

  holdsOld(expr: Expr): boolean {
    return this.code.oldValuesIn(expr, this.write).length > 0;
  }

  /** `undefined` if the value is anything else. */
  read(stored: Expr): Update | undefined {
    const update = this.#split(this.write.array.element === 'u8c' ? this.#unclamped(stored) : this.#unwrapped(stored));
    // `a[k] += 0` has been folded to this.
    if (update === OLD && this.code.resolve(stored).kind === 'load')
      return { op: 'add', operand: this.#identity('add') };
    if (this.#dropsNaN && update?.operand)
      this.conditions.push(...[this.#element(), update.operand].map((each) => op('not', op('isNaN', each))));
    return update;
  }

  /**
   * The update that stores a truth value only where the old one is false, or only where it is true. `guard` is that
   * test again, since it may keep the item from a fault.
   */
  shortCircuit(condition: Expr, stored: Expr): (Update & { guard: Expr }) | undefined {
    const test = this.#truthIn(stored);
    const isSet = test && !this.holdsOld(test) ? this.#oldTruth(condition) : undefined;
    const update = isSet === undefined ? undefined : this.#logical(isSet ? 'and' : 'or', test!, 'ge');
    if (!update) return undefined;
    // The write's own index may be worked out inside the branch.
    const [{ array, index }] = this.olds;
    return { ...update, guard: op(isSet ? 'ne' : 'eq', load(array, index), constant(this.#type, 0)) };
  }

  /** The element as it is just before the update, for a condition. It is loaded once, since other items change it. */
  #element(): Expr {
    return (this.#current ??= named('current', load(this.write.array, this.write.index), this.beforeConditions));
  }

  /** The test whose outcome a value gives as 1 or 0. */
  #truthIn(expr: Expr): Expr | undefined {
    const value = this.code.strip(expr);
    if (value.kind !== 'op' || value.args[0]?.type !== 'bool') return undefined;
    const isChoice = value.op === 'select' && isConstant(value.args[1], 1) && isConstant(value.args[2], 0);
    return isChoice || value.op === 'convert' ? value.args[0] : undefined;
  }

  /** True if a condition asks whether the old value is true, and false if it asks the opposite. */
  #oldTruth(condition: Expr): boolean | undefined {
    const test = this.code.resolve(condition);
    if (test.kind !== 'op' || !test.args[1] || !isConstant(test.args[1], 0)) return undefined;
    const left = this.code.resolve(test.args[0]);
    const isMagnitude = test.op === 'gt' && left.kind === 'op' && left.op === 'abs';
    if (!isMagnitude && test.op !== 'ne' && test.op !== 'eq') return undefined;
    const tested = isMagnitude ? left.args[0] : left;
    const isOld = this.code.strip(tested).kind === 'load' && !this.#isCut(tested) && this.#split(tested) === OLD;
    return isOld ? test.op !== 'eq' : undefined;
  }

  /** Among ones and zeros, `or` is a maximum and `and` a minimum. With `ge`, true may be more than 1. */
  #logical(name: 'and' | 'or', test: Expr, toOne: 'eq' | 'ge'): Update | undefined {
    if (this.#carriers.size > 0 || !this.code.keepsValue(test, this.write)) return undefined;
    const [one, zero] = [1, 0].map((value) => constant(this.#type, value));
    this.conditions.push(op('or', op(toOne, this.#element(), one), op('eq', this.#element(), zero)));
    return { op: name === 'or' ? 'max' : 'min', operand: op('select', test, one, zero) };
  }

  /** `old || test`, and `old && test`. */
  #joinedTruth(condition: Expr): Update | undefined {
    const test = this.code.resolve(condition);
    if (test.kind !== 'op' || (test.op !== 'and' && test.op !== 'or')) return undefined;
    const other = test.args.findIndex((arg) => !this.holdsOld(arg));
    return other >= 0 && this.#oldTruth(test.args[1 - other])
      ? this.#logical(test.op, test.args[other], test.op === 'or' ? 'eq' : 'ge')
      : undefined;
  }

  /** Without a mask or a remainder that drops only the bits that the element drops anyway. */
  #unwrapped(expr: Expr): Expr {
    const { element } = this.write.array;
    const value = this.code.strip(expr);
    if (isFloat(element) || value.kind !== 'op' || value.args[1]?.kind !== 'const') return expr;
    const modulus = value.op === 'and' ? value.args[1].value + 1 : value.op === 'rem' ? value.args[1].value : 0;
    return modulus > 0 && modulus % 2 ** (8 * ELEMENT_BYTES[element]) === 0 ? value.args[0] : expr;
  }

  /** A comparison of the old value with another, for where its outcome is `outcome`. */
  contest(condition: Expr, outcome: boolean): Contest | undefined {
    const test = this.code.resolve(condition);
    if (test.kind !== 'op') return undefined;
    if (test.op === 'not') return this.contest(test.args[0], !outcome);
    if (!(test.op in MIRRORED)) return undefined;
    const side = test.args.findIndex((arg) => !this.holdsOld(arg));
    if (side < 0 || this.#split(test.args[1 - side]) !== OLD) return undefined;
    const written = test.op as Ordering;
    const facing = side === 0 ? written : (MIRRORED[written] as Ordering);
    const comparison = outcome ? facing : NEGATED[facing];
    const value = test.args[side];
    // A NaN that wins by failing the test loses to whatever comes next.
    if (!outcome && isFloat(value.type)) this.conditions.push(op('not', op('isNaN', value)));
    return { op: comparison[0] === 'g' ? 'max' : 'min', comparison, value };
  }

  /** The update that stores `taken` where it wins a contest. A NaN never does. */
  winning({ op: name, value }: Contest, taken: Expr): Update | undefined {
    if (!this.code.same(this.#bare(value), this.#bare(taken))) return undefined;
    if (!isFloat(value.type)) return this.#withTerm(OLD, name, value);
    const loser = constant(value.type, identityOf(name, value.type));
    return this.#withTerm(OLD, name, op('select', op('isNaN', value), loser, value), value);
  }

  /** Without conversions. It keeps the last name, which fixes when a load took place. */
  #bare(expr: Expr): Expr {
    const inner = this.write.array.element === 'u8c' ? this.#unclamped(expr) : expr;
    const value = this.code.resolve(inner);
    return value.kind === 'op' && value !== this.code.strip(value) ? this.#bare(value.args[0]) : inner;
  }

  #unclamped(expr: Expr): Expr {
    const value = this.code.strip(expr);
    if (value.kind !== 'op' || value.args[1]?.kind !== 'const') return expr;
    const limit = value.args[1].value;
    return (value.op === 'min' && limit === 255) || (value.op === 'max' && limit === 0)
      ? this.#unclamped(value.args[0])
      : expr;
  }

  #split(expr: Expr): Update | undefined {
    const value = this.code.resolve(expr);
    if (value.kind === 'load') {
      if (!this.code.sameElement(value, this.write)) return undefined;
      this.olds.add(value);
      return OLD;
    }
    if (value.kind === 'variable') {
      // An array that is chosen as it runs is read in one branch, and written in another like it.
      const chosen = this.code.valueFor(value, this.write);
      return chosen && this.code.resolve(chosen).kind === 'load' ? this.#split(chosen) : this.#carried(value.variable);
    }
    if (value.kind !== 'op') return undefined;
    const truth = this.#truthIn(value);
    if (truth && this.holdsOld(truth)) return this.#joinedTruth(truth);
    switch (value.op) {
      case 'convert':
      case 'cut':
        return this.#converted(value);
      case 'select':
        return this.#chosen(value.args);
      case 'add':
      case 'sub':
      case 'and':
      case 'or':
      case 'xor':
      case 'min':
      case 'max': {
        const side = value.args.findIndex((arg) => this.holdsOld(arg));
        if (side < 0 || this.holdsOld(value.args[1 - side]) || (value.op === 'sub' && side === 1)) return undefined;
        const inner = this.#split(value.args[side]);
        if (isFloat(this.#type) && isBitwise(value.op) && (this.#type === 'f32' || value.type !== 'i32'))
          return undefined;
        if (isFloat(this.#type) && !isBitwise(value.op) && this.#isCut(value.args[side])) return undefined;
        this.mayWrap ||= isFloat(this.#type) && isWord(value.type) && (value.op === 'add' || value.op === 'sub');
        return inner && this.#withTerm(inner, value.op, value.args[1 - side]);
      }
      default:
        return undefined;
    }
  }

  /** Whether a value has lost its fraction, as in `old | 0`. */
  #isCut(expr: Expr): boolean {
    const value = this.code.resolve(expr);
    return value.kind === 'op' && (value.op === 'cut' || (value.op === 'convert' && this.#isCut(value.args[0])));
  }

  /** An array of floats keeps the fraction and the sign of a total, unless the kernel cuts them off. */
  #converted({ type, args: [arg] }: Op): Update | undefined {
    const inner = this.#split(arg);
    const cuts = isFloat(this.#type) && !isFloat(type) && (isFloat(arg.type) || type !== 'i64');
    return cuts && inner !== OLD ? undefined : inner;
  }

  #chosen([condition, a, b]: readonly Expr[]): Update | undefined {
    if (this.holdsOld(condition)) {
      if (isConstant(b, 0) && this.#oldTruth(condition) && this.#split(a) === OLD) {
        this.#dropsNaN ||= isFloat(a.type);
        return OLD;
      }
      const takesFirst = !this.holdsOld(a);
      const contest = this.#split(takesFirst ? b : a) === OLD && this.contest(condition, takesFirst);
      return contest ? this.winning(contest, takesFirst ? a : b) : undefined;
    }
    const [first, second] = [this.#split(a), this.#split(b)];
    if (!first || !second) return undefined;
    const name = first.op ?? second.op;
    if (!name || (second.op ?? name) !== name) return name ? undefined : OLD;
    const neutral = this.#identity(name);
    return { op: name, operand: op('select', condition, first.operand ?? neutral, second.operand ?? neutral) };
  }

  /** A variable that branches assign, or that a loop carries: `let sum = a[k]; for (…) sum += x; a[k] = sum`. */
  #carried(carrier: Variable): Update | undefined {
    if (this.#carriers.has(carrier)) return (this.#carriers.set(carrier, true), OLD);
    const { code } = this;
    const steps = code.stepsOf(carrier);
    if (!carrier.mutable || steps.length < 2) return undefined;
    const contested = this.#asContest(steps);
    if (contested) return this.#chosen(contested);

    const wide = this.#pastExactSums(steps);
    if (wide) return wide;

    const conditions = this.conditions.length;
    const moves = steps.map((step, i) =>
      i === 0 && isPlaceholder(code, steps) ? { at: step, update: OLD, adds: false } : this.#move(step),
    );
    const name = moves.find((move) => move?.update.op)?.update.op;
    const isAlike = moves.every((move) => move && (move.update.op ?? name) === name);
    if (!name || !isAlike || conditions !== this.conditions.length) return undefined;
    const total = variable(carrier.name, this.#type, true);
    for (const { at, update, adds } of moves as Move[]) {
      const operand = update.operand ?? this.#identity(name);
      this.additions.set(
        at,
        at === steps[0]
          ? declare(total, operand)
          : assign(total, adds ? this.#join(name, read(total), operand) : operand),
      );
    }
    return { op: name, operand: read(total) };
  }

  /**
   * Lowering adds in integers, and again in doubles where the sum may pass 2^53 and drop its low bits. The operand
   * does the same from zero: which bits such a sum drops depends on the order of the items anyway.
   */
  #pastExactSums([first, again, ...others]: readonly Step[]): Update | undefined {
    const { code } = this;
    const branches = code.around(again).slice(0, -code.around(first).length || undefined);
    const isLone = (stmt: Stmt): boolean => stmt.kind === 'if' && stmt.then.length === 1 && stmt.else.length === 0;
    const inDoubles = code.strip(again.value);
    const isFallback =
      others.length === 0 &&
      branches.length > 0 &&
      branches.every(isLone) &&
      inDoubles.type === 'f64' &&
      this.holdsOld(first.value);
    if (!isFallback || isFloat(this.#type) || !isWord(first.value.type) || this.write.array.element === 'u8c')
      return undefined;
    const update = this.#split(first.value);
    if (update?.op !== 'add' || !this.holdsOld(again.value)) return undefined;
    const total = variable('', first.value.type, true);
    const fromZero = (expr: Expr): Expr => {
      const value = code.resolve(expr);
      if (!this.holdsOld(expr)) return expr;
      if (value.kind === 'load' && this.#split(value)) return constant(value.type, 0);
      return isRead(value, first.variable) ? read(total) : mapOperands(value, fromZero);
    };
    const redone = branches.reduce<Stmt>(
      (inner, branch) => when(fromZero((branch as If).condition), [inner]),
      assign(total, fromZero(again.value)),
    );
    this.additions.set(first, declare(total, fromZero(first.value))).set(branches.at(-1)!, redone);
    return { op: 'add', operand: convert(read(total), this.#type) };
  }

  /** `old > x ? old : x` as a branch: its condition and its two values. */
  #asContest([first, ...rest]: readonly Step[]): Expr[] | undefined {
    const { code } = this;
    const [branch, outer] = code.around(rest[0]);
    if (
      branch?.kind !== 'if' ||
      outer !== code.around(first)[0] ||
      rest.some((step) => code.around(step)[0] !== branch)
    )
      return undefined;
    const arms = [branch.then, branch.else].map((arm) => rest.filter((step) => arm.includes(step)));
    if (
      !this.holdsOld(branch.condition) ||
      arms.some((arm) => arm.length > 1) ||
      someExpr(branch.condition, (expr) => isRead(expr, first.variable))
    )
      return undefined;
    return [branch.condition, ...arms.map(([step = first]) => step.value)];
  }

  #move(step: Step): Move | undefined {
    const { code } = this;
    const steering = code.around(step).filter((outer) => 'condition' in outer && this.holdsOld(outer.condition));
    const [branch] = steering;
    const olds = this.olds.size;
    this.#carriers.set(step.variable, false);
    let update: Update | undefined;
    if (!branch) update = this.#split(step.value);
    else if (
      steering.length === 1 &&
      branch.kind === 'if' &&
      branch === code.around(step)[0] &&
      branch.then.length + branch.else.length === 1
    ) {
      const contest = this.contest(branch.condition, branch.else.length === 0);
      update = contest && this.winning(contest, step.value);
    }
    const adds = this.#carriers.get(step.variable)!;
    this.#carriers.delete(step.variable);
    // It must build either on the carrier or on the element.
    return update && (adds ? olds === this.olds.size : !branch) ? { at: branch ?? step, update, adds } : undefined;
  }

  #identity(name: Combining): Expr {
    return constant(this.#type, identityOf(name, this.write.array.element));
  }

  #join(name: Combining, a: Expr, b: Expr): Expr {
    return combine(name === 'sub' ? 'add' : name, a, b);
  }

  /** `origin` is where the term stands in the body. */
  #withTerm(inner: Update, written: Combining, term: Expr, origin = term): Update | undefined {
    const isClamped = this.write.array.element === 'u8c';
    const isNegative = isClamped && term.kind === 'const' && term.value < 0 && written === 'add';
    if (isNegative) return this.#withTerm(inner, 'sub', constant(term.type, -term.value), origin);
    // Clamping keeps additions and subtractions from changing places.
    const name = written === 'sub' && !isClamped ? 'add' : written;
    const isCarried = this.#carriers.size > 0;
    const isCurrent = isCarried || this.code.keepsValue(origin, this.write);
    const value = isCurrent && (inner.op ?? name) === name ? this.#operand(name, term) : undefined;
    if (!value) return undefined;
    const operand = name === written ? value : op('sub', constant(this.#type, -0), value);
    return { op: name, operand: inner.operand ? this.#join(name, inner.operand, operand) : operand };
  }

  #operand(name: Combining, term: Expr): Expr | undefined {
    const { element } = this.write.array;
    if (isFloat(element)) return convert(term, this.#type);
    const value = this.#narrowest(term);
    const isOrdered = name === 'min' || name === 'max';
    if (isFloat(value.type) && !isOrdered && !this.#isWhole(value)) return undefined;
    const stored = (expr: Expr): Expr => convert(isFloat(expr.type) ? op('cut', expr) : expr, this.#type);
    if (!isOrdered && (element !== 'u8c' || isBitwise(name))) return stored(value);

    // An operand beyond the element's range either changes nothing, or wraps, and then the order matters.
    const [low, high] = rangeOf(element);
    const [least, most] = this.#rangeOf(value);
    const wide = value.type === 'f32' && high > 2 ** 24 ? convert(value, 'f64') : value;
    const limit = (bound: number): Expr => constant(wide.type, bound);
    const saturates = element === 'u8c' && isOrdered;
    const [raises, lowers] = [saturates || name === 'max', saturates || name !== 'max'];
    if (least < low && !raises) this.conditions.push(op('ge', wide, limit(low)));
    if (most > high && !lowers) this.conditions.push(op('le', wide, limit(high)));
    const raised = least < low && raises ? op('max', wide, limit(low)) : wide;
    const clamped = most > high && lowers ? op('min', raised, limit(high)) : raised;
    return element === 'u8c' && isFloat(clamped.type) ? op('clampToByte', clamped) : stored(clamped);
  }

  /** Without the conversions that only widen an integer. */
  #narrowest(term: Expr): Expr {
    const widens = term.kind === 'op' && term.op === 'convert' && isWord(term.args[0].type) && !isWord(term.type);
    return widens ? term.args[0] : term;
  }

  #isWhole(term: Expr): boolean {
    const value = this.code.strip(term);
    if (value.kind === 'const') return Number.isInteger(value.value);
    return !isFloat(value.type) || (value.kind === 'op' && ['floor', 'ceil', 'round', 'trunc'].includes(value.op));
  }

  #rangeOf(term: Expr): Interval {
    const value = this.code.resolve(term);
    if (value.kind === 'const') return [value.value, value.value];
    if (value.kind === 'load') return rangeOf(value.array.element);
    const mask = value.kind === 'op' && value.op === 'and' ? this.#rangeOf(value.args[1]) : undefined;
    return mask && mask[0] >= 0 ? [0, mask[1]] : rangeOf(value.type);
  }
}

/** Whether a variable's first value is replaced on every path, by the branch that follows it. */
function isPlaceholder(code: Code, [first, second]: readonly Step[]): boolean {
  const assigns = (stmt: Stmt): boolean =>
    stmt.kind === 'if'
      ? stmt.then.some(assigns) && stmt.else.some(assigns)
      : stmt.kind === 'assign' && stmt.variable === first.variable;
  const branch = code.around(second).find((outer) => code.around(outer)[0] === code.around(first)[0]);
  return first.value.kind === 'const' && !!branch && assigns(branch);
}
