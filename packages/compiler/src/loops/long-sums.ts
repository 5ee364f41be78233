/**
 * Keeps the error of a float32 sum from growing with its length. A sum of up to `SHORT_SUM` terms in one loop keeps its bits.
 *
 * - A sum in a variable runs in blocks. After each, the variable moves into a total, and keeps what that rounded away.
 * - A sum in memory, or in a variable that a debugger shows, must be right at every step. Once it is long, it gets Kahan's
 *   compensation.
 *
 * It runs after the other passes, so it adds nothing to the loops that they have tuned.
 */
import { getOrAdd } from '../../../format/src/maps.js';
import { additionsIn, floatSums, SHORT_SUM, unconverted, type FloatSum } from '../analysis/float-sums.js';
import {
  assign,
  constant,
  convert,
  countUp,
  declare,
  int,
  isRead,
  load,
  named,
  op,
  read,
  store,
  times,
  TRUE,
  unsigned,
  variable,
  when,
} from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import {
  bodyWithoutContinue,
  constantTrips,
  counterAt,
  isEntered,
  jumpsOutOf,
  mostTrips,
  runsToEnd,
  tripCount,
  uncounted,
} from '../ir/loops.js';
import type { Block, Expr, IrArray, Label, Loop, Stmt, Variable } from '../ir/nodes.js';
import { blocksOf, mapBlocks, mapExprs, mapOperands, rewriteExpr, rewriteStmts } from '../ir/walk.js';
import { fold } from '../simplify/fold.js';
import { asCounted, iteration, type Counted } from './iterations.js';

const ZERO = constant('f32', -0);

/** `a + b`, and what its rounding lost of `b`. */
function addExactly(a: Expr, b: Expr, into: Stmt[]): { sum: Expr; lost: Expr } {
  const sum = named('', op('opaque', op('add', a, b)), into);
  const lost = op('sub', b, op('opaque', op('sub', sum, a)));
  return { sum, lost: op('select', op('isFinite', sum), lost, ZERO) };
}

/** Runs `after` each time that `size` iterations have passed, and after the last. */
function stripMined(counted: Counted, size: number, after: Block): Block {
  const head: Stmt[] = [];
  const known = constantTrips(counted);
  const trips = named('trips', tripCount(counted), head);
  const blocks = known ? int(Math.ceil(known / size)) : unsigned('div', op('add', trips, int(size - 1)), int(size));
  const strips = countUp('block', int(0), blocks, (block) => {
    const own: Stmt[] = [];
    const first = named('first', times(block, size), own);
    const length = known && known % size === 0 ? int(size) : op('min', op('sub', trips, first), int(size));
    const at = (done: Expr): Expr => rewriteExpr(counterAt(counted, op('add', first, done)), fold);
    const each = (done: Expr): Block => iteration(bodyWithoutContinue(counted.loop), counted.counter, at(done));
    return [...own, ...countUp('term', int(0), length, each), ...after];
  });
  return [...head, ...strips, assign(counted.counter, counterAt(counted, trips))];
}

/** Runs `action` before each iteration that follows `size` others. */
function periodically(loop: Loop, size: number, action: Block, terms: Variable): Stmt {
  const step = assign(terms, op('add', read(terms), int(SHORT_SUM / size)));
  const due = when(op('ge', read(terms), int(SHORT_SUM)), [...action, assign(terms, int(0))]);
  return { ...loop, body: [due, step, ...loop.body] };
}

/** As `periodically`, for a step of ±1. The loop stops early when `room` has run out, and starts again after `action`. */
function restarting(counted: Counted, size: number, action: Block, room: Variable): Stmt {
  const { loop, counter } = counted;
  const rest = { ...counted, from: read(counter) };
  const [head, label]: [Stmt[], Label] = [[], { name: 'blocks' }];
  const left = named('left', tripCount(rest), head);
  const trips = named('trips', op('select', op('below', left, read(room)), left, read(room)), head);
  const end = named('end', rewriteExpr(counterAt(rest, trips), fold), head);
  const body: Block = [
    ...head,
    assign(room, op('sub', read(room), trips)),
    { ...uncounted(loop), condition: isEntered({ ...rest, to: end }) },
    when(op('not', loop.condition), [{ kind: 'break', label }]),
    ...action,
    assign(room, int(size)),
  ];
  return { kind: 'loop', label, condition: TRUE, body, update: [] };
}

/** The sums in variables that run through one loop. */
class Blocking {
  readonly #totals = new Map<FloatSum, Variable>();
  readonly #counters: Stmt[] = [];

  constructor(
    private readonly sums: readonly FloatSum[],
    private readonly blocks: Style['blocks'],
  ) {}

  rewrite(loop: Loop): Block {
    const { block } = this.#visit([loop], this.sums);
    if (this.#totals.size === 0) return [loop];
    const totals = [...this.#totals];
    const finish = (): Block =>
      totals.map(([{ reduction }, total]) =>
        assign(reduction!.variable, op('add', read(total), read(reduction!.variable))),
      );
    const exits = new Set<Stmt>(jumpsOutOf(block));
    return [
      ...this.#counters,
      ...totals.map(([, total]) => declare(total, ZERO)),
      ...rewriteStmts(block, (stmt) => (exits.has(stmt) ? [...finish(), stmt] : stmt)),
      ...finish(),
    ];
  }

  #totalOf(sum: FloatSum): Variable {
    return getOrAdd(this.#totals, sum, () => variable(`${sum.reduction!.variable.name}_total`, 'f32', true));
  }

  #flush(sum: FloatSum): Block {
    const [part, total, flush] = [sum.reduction!.variable, this.#totalOf(sum), [] as Stmt[]];
    const moved = addExactly(read(total), read(part), flush);
    return [...flush, assign(part, moved.lost), assign(total, moved.sum)];
  }

  /** Gives, for each sum, the most terms that the new code adds without a flush. */
  #visit(source: Block, sums: readonly FloatSum[]): { block: Block; terms: number[] } {
    const terms = sums.map(() => 0);
    const block = source.flatMap((original): Block => {
      const inside = sums.map(() => 0);
      const stmt = mapBlocks(original, (inner) => {
        const visited = this.#visit(inner, sums);
        visited.terms.forEach((count, i) => (inside[i] += count));
        return visited.block;
      });
      const trips = mostTrips(stmt);
      const long = sums.filter((_, i) => stmt.kind === 'loop' && inside[i] * trips > SHORT_SUM);
      sums.forEach(
        (sum, i) => (terms[i] += additionsIn(original, sum) + (long.includes(sum) ? 0 : inside[i] * trips || 0)),
      );
      if (stmt.kind !== 'loop' || long.length === 0) return [stmt];

      const size = 2 ** Math.max(0, Math.floor(Math.log2(SHORT_SUM / Math.max(...inside))));
      const flushes = long.flatMap((sum) => this.#flush(sum));
      const counted = runsToEnd(stmt) && asCounted(stmt);
      if (counted && this.blocks === 'strips') return stripMined(counted, size, flushes);
      const restarts = counted && this.blocks === 'restarts' && Math.abs(counted.step) === 1;
      const count = variable(restarts ? 'room' : 'terms', 'i32', true);
      this.#counters.push(declare(count, int(restarts ? size : 0)));
      return [restarts ? restarting(counted, size, flushes, count) : periodically(stmt, size, flushes, count)];
    });
    return { block, terms };
  }
}

/** One of the values that compensation keeps: a variable, or an element for each of a private array's. */
function keeper(name: string, { stores }: FloatSum) {
  const source = stores.find(({ array }) => array.space === 'private')?.array;
  const held = variable(name, 'f32', true);
  const array: IrArray | undefined = source && { name, element: 'f32', space: 'private', length: source.length };
  return {
    declaration: array ? ({ kind: 'allocate', array } as const) : declare(held, ZERO),
    get: (stmt: Stmt): Expr => (array && stmt.kind === 'store' ? load(array, stmt.index, stmt.inBounds) : read(held)),
    set: (stmt: Stmt, value: Expr): Stmt =>
      array && stmt.kind === 'store' ? store(array, stmt.index, value, stmt.inBounds) : assign(held, value),
  };
}

/** The compensation applies only if no other code has assigned the sum since. */
class Compensation {
  readonly declarations: Block;
  readonly #terms = variable('', 'i32', true);
  readonly #lost: ReturnType<typeof keeper>;
  readonly #last: ReturnType<typeof keeper>;

  constructor(sum: FloatSum) {
    [this.#lost, this.#last] = [keeper('lost', sum), keeper('last', sum)];
    this.declarations = [declare(this.#terms, int(0)), this.#lost.declaration, this.#last.declaration];
  }

  add(running: Expr, term: Expr, stmt: Stmt, into: Stmt[], avoidsBranches: boolean): Expr {
    const isLong = op('ge', read(this.#terms), int(SHORT_SUM));
    const count = assign(this.#terms, op('min', op('add', read(this.#terms), int(1)), int(SHORT_SUM)));
    const isSame = op('eq', running, this.#last.get(stmt));
    const owed = op('select', avoidsBranches ? op('and', isLong, isSame) : isSame, this.#lost.get(stmt), ZERO);
    const long: Stmt[] = [];
    const { sum, lost } = addExactly(running, named('', op('opaque', op('add', term, owed)), long), long);
    long.push(this.#lost.set(stmt, lost), this.#last.set(stmt, sum));
    if (avoidsBranches) {
      into.push(...long, count);
      return sum;
    }
    const result = variable('', 'f32', true);
    into.push(declare(result, op('add', running, term)), when(isLong, [...long, assign(result, sum)], [count]));
    return read(result);
  }
}

/** Variables that take turns each have a compensation, which is applied as one of them takes the result. */
class CompensationInTurns {
  readonly declarations: Block;
  #operands: readonly [running: Expr, term: Expr] | undefined;

  /** The additions of one loop share `byVariable`. */
  constructor(
    private readonly sum: FloatSum,
    private readonly byVariable: Map<Variable, Compensation>,
  ) {
    this.declarations = sum.turns!.assignments.flatMap(({ variable }) =>
      byVariable.has(variable) ? [] : byVariable.set(variable, new Compensation(sum)).get(variable)!.declarations,
    );
  }

  add(running: Expr, term: Expr, _: Stmt, into: Stmt[]): Expr {
    const held = [variable('', 'f32'), variable('', 'f32')];
    into.push(declare(held[0], running), declare(held[1], term));
    this.#operands = [read(held[0]), read(held[1])];
    return op('add', ...this.#operands);
  }

  /** What stands for one of the assignments. */
  take(target: Variable, value: Expr, avoidsBranches: boolean): Block {
    if (value.kind === 'op' && value.op === 'select') {
      const [then, otherwise] = value.args.slice(1).map((arg) => this.take(target, arg, avoidsBranches));
      return [when(value.args[0], then, otherwise)];
    }
    const plain = assign(target, value);
    if (!isRead(unconverted(value), this.sum.turns!.result)) return [plain];
    const before: Stmt[] = [];
    const sum = this.byVariable.get(target)!.add(...this.#operands!, plain, before, avoidsBranches);
    return [...before, assign(target, convert(sum, target.type))];
  }
}

function compensated(body: Block, sums: readonly FloatSum[], avoidsBranches: boolean): Block {
  const byLoop = new Map(sums.map(({ loop }) => [loop, new Map<Variable, Compensation>()]));
  const compensations = new Map(
    sums.map((sum) => [sum, sum.turns ? new CompensationInTurns(sum, byLoop.get(sum.loop)!) : new Compensation(sum)]),
  );
  const visit = (block: Block, open: readonly FloatSum[]): Block =>
    block.flatMap((stmt) => {
      for (const sum of open) {
        const [turn, compensation] = [sum.turns?.assignments.find((each) => each === stmt), compensations.get(sum)];
        if (turn && compensation instanceof CompensationInTurns)
          return compensation.take(turn.variable, turn.value, avoidsBranches);
      }
      const starting = sums.filter(({ loop }) => loop === stmt);
      const before = starting.flatMap((sum) => compensations.get(sum)!.declarations);
      const replace = (source: Expr): Expr => {
        const expr = mapOperands(source, replace);
        for (const sum of open) {
          const side = sum.additions.find(({ node }) => node === source)?.side;
          if (side === undefined || expr.kind !== 'op') continue;
          const operands = expr.args.map((arg, i) =>
            named('', expr.op === 'sub' && i > 0 ? op('neg', arg) : arg, before),
          );
          return compensations.get(sum)!.add(operands[side], operands[1 - side], stmt, before, avoidsBranches);
        }
        return expr;
      };
      const rewritten = mapBlocks(mapExprs(stmt, replace), (inner) => visit(inner, [...open, ...starting]));
      return [...before, rewritten];
    });
  return visit(body, []);
}

const runsInBlocks = ({ reduction }: FloatSum): boolean => reduction?.variable.type === 'f32' && !reduction.isObserved;

function isLong(own: FloatSum, all: readonly FloatSum[]): boolean {
  // Each copy of an unrolled addition is a sum of its own, though they take turns on the same variables.
  const peers = own.turns ? all.filter(({ loop, turns }) => turns && loop === own.loop) : [own];
  const sum = { ...own, additions: peers.flatMap(({ additions }) => additions) };
  const termsIn = (block: Block): number =>
    block.reduce((total, stmt) => {
      const trips = stmt.kind === 'loop' && sum.spreading?.has(stmt.label) ? 1 : mostTrips(stmt);
      return total + additionsIn(stmt, sum) + (trips * termsIn(blocksOf(stmt).flat()) || 0);
    }, 0);
  return termsIn([sum.loop]) > SHORT_SUM;
}

interface Style {
  /**
   * How a counted loop is cut into blocks. `strips` makes two counted loops, which later passes can work on. `restarts` leaves
   * the loop's body as it is, and costs a short loop less. `tests` counts in each iteration, as any other loop must.
   */
  readonly blocks?: 'strips' | 'restarts' | 'tests';
  /** For a GPU, whose driver may take minutes over a branch in each copy of an unrolled loop. */
  readonly avoidsBranches?: boolean;
}

export function stabiliseSums(source: Block, { blocks = 'strips', avoidsBranches = false }: Style): Block {
  const body = compensated(
    source,
    floatSums(source).filter((sum, _, all) => !runsInBlocks(sum) && isLong(sum, all)),
    avoidsBranches,
  );
  // A rewrite copies the code inside its loop, so the sums there are found afresh.
  const visit = (block: Block, done: readonly Variable[]): Block =>
    block.flatMap((stmt) => {
      if (stmt.kind !== 'loop') return mapBlocks(stmt, (inner) => visit(inner, done));
      const own = floatSums([stmt]).filter(
        (sum) => sum.loop === stmt && runsInBlocks(sum) && !done.includes(sum.reduction!.variable),
      );
      const inner = [...done, ...own.map(({ reduction }) => reduction!.variable)];
      return new Blocking(own, blocks).rewrite(stmt).map((each) => mapBlocks(each, (part) => visit(part, inner)));
    });
  return checkpoint(visit(body, []));
}
