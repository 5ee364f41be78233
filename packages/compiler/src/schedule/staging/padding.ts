/**
 * The pass `pad`. Moves the guards of a product's loop into its operands, so that staging works them out once for each
 * element and the loop only multiplies: `if (inside) sum += x * w` becomes `sum += (inside ? x : 0) * w`. An operand whose
 * bounds check fails becomes NaN.
 *
 * Zero times Infinity is NaN too. So a float32 sum that comes out as NaN is worked out again as it is written, with its
 * checks: see `repair.ts`. Any other sum is right.
 */
import { isReorderable, reductionsOf } from '../../analysis/reductions.js';
import { allOf, assign, constant, convert, declare, op, read, variable, when } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { hasLoops } from '../../ir/loops.js';
import type { Block, Check, Expr, Label, Stmt, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { isFloat, isWord } from '../../ir/types.js';
import { mapExprs, rewriteStmts, someStmt } from '../../ir/walk.js';
import { additionOf, flattened, type Addition, type Guarded } from '../../loops/guards.js';
import { ItemAnalysis } from '../../loops/item-analysis.js';
import { negated } from '../../simplify/branches.js';
import type { GpuContext } from '../context.js';
import { IDS, OPEN, Operands, soleId } from './operands.js';
import type { Repair } from './repair.js';
import { sharesByLine, type TileableLoop, tileableLoops } from './shared-loads.js';

export interface Padded {
  readonly body: Block;
  readonly text: string;
  /** What must follow these loops. */
  readonly repairs: ReadonlyMap<Label, Repair>;
}

/** An addition whose term is the product of these factors. */
interface Term extends Addition {
  readonly source: Guarded;
  readonly factors: readonly Expr[];
}

/** Makes one test of `a >= 0` and `a < 56`. */
function joinedBounds(tests: readonly Expr[]): Expr[] {
  const boundOf = (test: Expr, name: 'ge' | 'lt'): readonly Expr[] | undefined => {
    const args = test.kind === 'op' && test.op === name && test.args[0].type === 'i32' ? test.args : undefined;
    return args?.[1].kind === 'const' && (name === 'ge' ? args[1].value === 0 : args[1].value >= 0) ? args : undefined;
  };
  const isBounded = (value: Expr, name: 'ge' | 'lt'): boolean =>
    tests.some((test) => boundOf(test, name) && sameExpr(boundOf(test, name)![0], value));
  return tests.flatMap((test) => {
    const [low, high] = [boundOf(test, 'ge'), boundOf(test, 'lt')];
    if (low && isBounded(low[0], 'lt')) return [];
    return high && isBounded(high[0], 'ge') ? op('below', ...high) : test;
  });
}

/** The value where the tests hold, and else a zero. It goes beneath a widening, since only words are staged. */
function orZero(value: Expr, tests: readonly Expr[]): Expr {
  if (tests.length === 0) return value;
  if (value.type === 'i64' && value.kind === 'op' && value.op === 'convert' && isWord(value.args[0].type))
    return convert(orZero(value.args[0], tests), 'i64');
  return op('select', allOf(joinedBounds(tests)), value, constant(value.type, 0));
}

class Padder {
  readonly #analysis: ItemAnalysis;
  readonly #operands: Operands;
  readonly #terms: Term[];
  /** Checks that the operands stand in for. */
  readonly #checks: Guarded[];
  /** The float32 sums that may need repair, and the variable in which the loop makes each. */
  readonly #parts = new Map<Term, Variable>();

  constructor(
    private readonly counted: TileableLoop,
    private readonly flat: readonly Guarded[],
    item: Block,
    context: GpuContext,
  ) {
    const { loop } = counted;
    const straight = { ...loop, body: flat.map(({ stmt }) => stmt) };
    this.#analysis = new ItemAnalysis(
      rewriteStmts(item, (stmt) => (stmt === loop ? straight : stmt)),
      context,
    );
    this.#operands = new Operands(counted, this.#analysis, context);
    const free = new Set(
      reductionsOf(loop)
        .filter(isReorderable)
        .map((sum) => sum.variable),
    );
    this.#terms = flat
      .flatMap((each) => this.#termOf(each) ?? [])
      .filter(({ variable: sum }) => !isFloat(sum.type) || free.has(sum));

    const floats = this.#terms.filter((term) => term.variable.type === 'f32');
    const checks = flat.filter(({ stmt }) => stmt.kind === 'check');
    const mayPoison = floats.length > 0 && checks.every((check) => this.#canPoison(check, floats[0]));
    this.#checks = mayPoison ? checks : [];
    for (const term of floats) {
      const isDoubtful = term.tests.length > 0 || (term === floats[0] && this.#checks.length > 0);
      if (isDoubtful) this.#parts.set(term, variable(`${term.variable.name}_part`, 'f32', true));
    }
  }

  /** Without a change to a sum, only the variables that take a guarded value gain. */
  get isUseful(): boolean {
    const { body } = this.counted.loop;
    const losesBranches =
      this.flat.every(({ tests }) => tests.length === 0) && someStmt(body, ({ kind }) => kind === 'if');
    return losesBranches || this.#parts.size > 0 || this.#terms.some(({ tests }) => tests.length > 0);
  }

  #closed(expr: Expr): Expr | undefined {
    return this.#analysis.closed(expr, [...this.counted.outer, this.counted.counter]);
  }

  /** Which of the factors can take a test without varying with more ids, or -1. */
  #takerOf(test: Expr, factors: readonly Expr[]): number {
    const ids = this.#operands.of(test) & IDS;
    return this.#closed(test) ? factors.findIndex((factor) => (ids & ~this.#operands.of(factor)) === 0) : -1;
  }

  #termOf(source: Guarded): Term | undefined {
    const addition = additionOf(source, this.#analysis, [...this.counted.outer, this.counted.counter]);
    if (!addition) return undefined;
    const { term, tests } = addition;
    const isLine = (expr: Expr): boolean => soleId(this.#operands.of(expr)) !== undefined;
    const factors = !isLine(term) && term.kind === 'op' && term.op === 'mul' ? term.args : [term];
    const fits = factors.every(isLine) && tests.every((test) => this.#takerOf(test, factors) >= 0);
    return fits ? { ...addition, source, factors } : undefined;
  }

  #canPoison({ stmt, tests }: Guarded, { factors }: Term): boolean {
    const { condition, index, values = [] } = stmt as Check;
    const reported = [...tests, ...values, ...(index ? [index] : [])];
    return this.#takerOf(condition, factors) >= 0 && reported.every((expr) => this.#closed(expr));
  }

  #operand(term: Term, i: number): Expr {
    const { factors, tests } = term;
    const operand = orZero(
      factors[i],
      tests.filter((test) => this.#takerOf(test, factors) === i),
    );
    const isFirst = term === this.#terms.find((each) => each.variable.type === 'f32');
    const passed = (isFirst ? this.#checks : []).flatMap(({ stmt, tests: reached }) => {
      const { condition } = stmt as Check;
      if (this.#takerOf(condition, factors) !== i) return [];
      // Without the other operand's tests, a check may seem to fail where it is not reached. That costs only a repair.
      const own = reached.filter((test) => this.#takerOf(test, [factors[i]]) === 0);
      return this.#closed(own.length > 0 ? op('or', negated(allOf(own)), condition) : condition)!;
    });
    return passed.length > 0 ? op('select', allOf(passed), operand, op('opaque', constant('f32', NaN))) : operand;
  }

  #statement(source: Guarded): Block {
    const { stmt, tests } = source;
    const term = this.#terms.find((each) => each.source === source);
    if (term) {
      const sum = this.#parts.get(term) ?? term.variable;
      const value = term.factors.map((_, i) => this.#operand(term, i)).reduce((a, b) => op('mul', a, b));
      return [assign(sum, op(term.op, read(sum), value))];
    }
    if (this.#checks.includes(source)) return [];
    return tests.length > 0 ? [when(allOf(tests), [stmt])] : [stmt];
  }

  build(): Block {
    const parts = [...this.#parts];
    return [
      ...parts.map(([, part]) => declare(part, constant('f32', -0))),
      { ...this.counted.loop, body: this.flat.flatMap((each) => this.#statement(each)) },
      ...parts.map(([{ variable: sum }, part]) => assign(sum, op('add', read(sum), read(part)))),
    ];
  }

  /** The doubtful sums and the checks as they were written, as a function of the ids. */
  repair(): Repair | undefined {
    if (this.#parts.size === 0) return undefined;
    const { loop, counter, from } = this.counted;
    const expand = (expr: Expr): Expr => this.#analysis.expand(expr);
    const results = new Map([...this.#parts].map(([term, part]) => [term.source, { term, result: { ...part } }]));
    const body = this.flat.flatMap((source): Block => {
      const { term, result } = results.get(source) ?? {};
      if (!term || !result)
        return this.#checks.includes(source)
          ? [when(expand(allOf(source.tests)), [mapExprs(source.stmt, expand)])]
          : [];
      const value = term.factors.reduce((a, b) => op('mul', a, b));
      return [when(allOf(term.tests), [assign(result, op(term.op, read(result), value))])];
    });
    const again = mapExprs({ ...loop, label: { name: 'again', isRare: true, isShort: true }, body }, expand);
    const exact = [...results.values()].map(({ result }) => result);
    return {
      parts: [...this.#parts.values()],
      results: exact,
      exact: [
        ...exact.map((result) => declare(result, constant('f32', -0))),
        ...cloneBlock([declare(counter, expand(from)), again]),
      ],
    };
  }
}

export function pad(item: Block, context: GpuContext): Padded | string {
  const analysis = new ItemAnalysis(item, context);
  const replacements = new Map<Stmt, Block>();
  const repairs = new Map<Label, Repair>();
  for (const counted of tileableLoops(analysis, context).filter(sharesByLine)) {
    const { loop } = counted;
    const operands = new Operands(counted, analysis, context);
    const flat = hasLoops(loop.body) ? undefined : flattened(loop.body, (test) => !(operands.of(test) & OPEN));
    const padder = flat && new Padder(counted, flat, item, context);
    if (!padder?.isUseful) continue;
    replacements.set(loop, padder.build());
    const repair = padder.repair();
    if (repair) repairs.set(loop.label, repair);
  }
  if (replacements.size === 0) return 'no product has guards or checks that its operands can take';
  const body = rewriteStmts(item, (stmt) => replacements.get(stmt) ?? stmt);
  return { body, repairs, text: 'guards and checks apply to the staged operands, once for each element' };
}
