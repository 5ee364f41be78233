/**
 * The type of each integer. One that may pass 32 bits wraps if it is only ever cut, is checked if it is
 * bound for an index or a loop's variable, and is otherwise an `i64`.
 */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { Type } from '../../ir/nodes.js';
import { contains, hull, INTEGER_RANGES, rangeOf, valueType, type Interval } from '../../ir/types.js';
import { isBitwise, isRingOp, isRounding, type Cell } from '../flat.js';
import type { Graph } from './graph.js';
import { findGrowth, Growth, SMALL_TERM } from './large-integers.js';
import { findNeeds, Need, type NeedFacts } from './needs.js';
import { precisionOf } from './origins.js';
import { clamp, FLOAT_EXACT, quotientRange, rangeOfOperation, typeHolding, widen } from './ranges.js';
import { givenKind } from './sorts.js';

const { i32: I32, i64: SAFE } = INTEGER_RANGES;
const POSITION: Interval = [0, I32[1] - 1];
/** A total of such terms takes half a million of them to pass 32 bits. */
const COUNTED_TERM: Interval = [-(2 ** 12), 2 ** 12];
const SIZES: readonly string[] = ['globalSize', 'localSize', 'numGroups'];

export interface WidthFacts extends Omit<NeedFacts, 'wide' | 'unwrapped'> {
  readonly kinds: readonly InputKind[];
  readonly floatType: (cell: Cell) => Type;
  /** A float32 that is checked against 2^24 wherever it becomes an integer. */
  readonly isInexact: (cell: Cell) => boolean;
}

/** What a chain of copies starts from. */
export function sourceOf(cell: Cell): Cell {
  let source = cell;
  while (source.op === 'copy' && !source.annotation) source = source.args[0];
  return source;
}

const passesBits = (cell: Cell): boolean => isRingOp(cell) || cell.op === 'copy';

/** `x *= a; x %= m` is as much a wide product as `(x * a) % m`. */
function dividendVariables(graph: Graph): Cell[] {
  const dividends = graph.order.flatMap(({ op, args }) => (op === '%' ? [args[0]] : []));
  const holdsProduct = (cell: Cell): boolean => [...graph.upstream(cell.args, passesBits)].some(({ op }) => op === '*');
  const held = [...graph.upstream(dividends, ({ op }) => op === 'copy')];
  return held.filter((cell) => cell.op === 'merge' && holdsProduct(cell));
}

export class Widths {
  readonly dividends: ReadonlySet<Cell>;
  private needs!: Uint8Array;
  private growths?: Uint8Array;
  private ranges: (Interval | undefined)[] = [];
  /** Cells that pass 32 bits because a value from outside does, and not by their own growth. */
  private readonly big = new Set<Cell>();
  private readonly wide: Set<Cell>;

  constructor(private readonly facts: WidthFacts) {
    const { graph } = facts;

    this.dividends = new Set(graph.program.library ? [] : dividendVariables(graph));
    // A list holds doubles anyway.
    const lists = graph.order.filter((cell) => cell.op === 'merge' && cell.array?.space === 'global');
    this.wide = new Set([...this.dividends, ...lists]);
    const unwrapped = new Set<Cell>();
    for (let known = -1; known < this.wide.size;) {
      known = this.wide.size;
      this.needs = findNeeds({ ...facts, wide: this.wide, unwrapped });
      this.settleRanges();
      if (!this.growths && precisionOf(graph.program) === 'default') {
        this.growths = findGrowth(graph, this, facts.isInteger);
        for (const cell of this.findUnwrapped()) unwrapped.add(cell);
        for (const cell of unwrapped) this.wide.add(cell);
      }
      for (const cell of graph.carried) if (this.isWideTotal(cell)) this.wide.add(cell);
      for (const cell of this.big) {
        const narrowsArguments = cell.op === 'merge' || (isRingOp(cell) && this.need(cell) === Need.narrow);
        if (narrowsArguments && this.type(cell) === 'i64') this.wide.add(cell);
      }
    }
  }

  growth(cell: Cell): number {
    return this.growths?.[cell.id] ?? Growth.none;
  }

  /** It may wrap, even as a term of a total. */
  private isSmallTerm(cell: Cell): boolean {
    const range = this.range(cell);
    return contains(SMALL_TERM, range) || (this.growth(cell) === Growth.none && !range.every(Number.isFinite));
  }

  isWrappingTotal(cell: Cell): boolean {
    return this.growth(cell) === Growth.total && this.wraps(sourceOf(cell));
  }

  /** A variable that only goes straight into cuts can take its values already cut. */
  isCutAsAssigned(cell: Cell): boolean {
    const isVariable = cell.op === 'merge' && !cell.array && !cell.boolean && this.facts.isInteger(cell);
    return isVariable && this.need(cell) === Need.cutAtOnce && this.wraps(cell);
  }

  need(cell: Cell): number {
    return this.needs[cell.id];
  }

  /** The values that a cell has as an operand of integer arithmetic. A float is checked on its way in. */
  range(cell: Cell): Interval {
    if (this.facts.isInteger(cell)) return this.ranges[cell.id] ?? [0, 0];
    if (this.facts.isInexact(cell)) return FLOAT_EXACT;
    const isStride = cell.op === '**' && this.facts.graph.indexes.has(cell);
    return this.facts.floatType(cell) === 'f64' && this.need(cell) > Need.narrow && !isStride ? SAFE : I32;
  }

  /** Its range before any check narrows it. */
  naturalRange(cell: Cell): Interval {
    return this.fromArguments(cell) ?? [0, 0];
  }

  /** It holds only the low 32 bits of its value. */
  wraps(cell: Cell): boolean {
    return this.mayWrap(cell) && !contains(I32, this.range(cell));
  }

  type(cell: Cell): Type {
    const given = givenKind(cell, this.facts.kinds);
    if (given) return given === 'i64' ? given : valueType(given);
    const source = sourceOf(cell);
    if (source !== cell) return this.type(source);
    if (this.wraps(cell)) return 'i32';
    const type = typeHolding(this.range(cell));
    // Later passes follow indexes and comparisons as `i32`s, to which they narrow an `i64` where they can.
    const signed = !this.big.has(cell) && (this.need(cell) < Need.wide || this.facts.graph.indexes.has(cell));
    return type === 'u32' && signed ? 'i64' : type;
  }

  /** What grows steeply, the wide terms of totals, and totals in arrays, where nothing can follow their size. */
  private findUnwrapped(): Cell[] {
    const isTotal = (cell: Cell): boolean => this.growth(cell) === Growth.total;
    return this.facts.graph.order.flatMap((cell) => {
      if (!isTotal(cell)) return this.growth(cell) === Growth.steep ? cell : [];
      return cell.array ? cell : cell.args.filter((arg) => !isTotal(arg) && !this.isSmallTerm(arg));
    });
  }

  /** A running total that is bound for a float or a division may pass 32 bits, as `floats[i] = i * i` may. */
  private isWideTotal(cell: Cell): boolean {
    const { graph, isInteger } = this.facts;
    if (graph.program.library || !isInteger(cell) || cell.boolean || cell.annotation || graph.indexes.has(cell))
      return false;
    // Counts and sums of small terms would take very many steps to get there, and stay in 32 bits.
    const small = precisionOf(graph.program) === 'default' ? COUNTED_TERM : FLOAT_EXACT;
    const isLarge = (term: Cell): boolean => !contains(small, this.range(term));
    const grows = (arg: Cell): boolean =>
      isInteger(arg) && !contains(I32, this.naturalRange(arg)) && (arg.op === '*' || arg.args.every(isLarge));
    if (this.need(cell) !== Need.wide) return false;
    const terms = graph.upstream(cell.args, ({ op }) => op === 'copy' || op === 'merge' || op === '+' || op === '-');
    return [...terms].some((term) => isRingOp(term) && grows(term));
  }

  private mayWrap(cell: Cell): boolean {
    const grows = isRingOp(cell) || cell.op === 'merge' || cell.op === '**' || cell.op === 'abs' || isRounding(cell);
    const isList = cell.array?.space === 'global';
    return grows && !cell.annotation && !isList && this.need(cell) <= Need.cut && !this.isUnsigned(cell);
  }

  private isUnsigned(cell: Cell): boolean {
    return cell.op === 'merge' && this.big.has(cell) && typeHolding(this.range(cell)) === 'u32';
  }

  private limit(cell: Cell): Interval {
    if (cell.op === 'copy' || isBitwise(cell) || this.mayWrap(cell) || this.isUnsigned(cell))
      return [-Infinity, Infinity];
    if (this.big.has(cell) || this.wide.has(cell)) return SAFE;
    const { graph } = this.facts;
    const variable = cell.op === 'merge' && (graph.carried.has(cell) || this.need(cell) === Need.compared);
    // Only −2^31 / −1 outgrows the operands of a division, which is not worth a wider type.
    const division =
      isRounding(cell) && cell.args[0].op === '/' && cell.args[0].args.every((arg) => contains(I32, this.range(arg)));
    return variable || division || graph.program.library || this.need(cell) <= Need.narrow ? I32 : SAFE;
  }

  private operands(cell: Cell): readonly Cell[] {
    return isRounding(cell) && cell.args[0].op === '/' ? cell.args[0].args : cell.args;
  }

  private fromArguments(cell: Cell): Interval | undefined {
    const given = givenKind(cell, this.facts.kinds);
    if (given) return rangeOf(given);
    if (cell.op === 'literal') return [cell.value!, cell.value!];
    if (cell.op === 'fromBoolean') return [0, 1];
    if (cell.op === 'length') return [0, I32[1]];
    if (cell.op === 'builtin' && SIZES.includes(cell.builtin![0])) return [1, I32[1]];
    if (cell.op === 'builtin' || cell.op === 'index' || cell.op === 'offset') return POSITION;

    const operands = this.operands(cell);
    const known = operands.filter((arg) => !this.facts.isInteger(arg) || this.ranges[arg.id]);
    if (cell.op === 'merge') return known.length > 0 ? known.map((arg) => this.range(arg)).reduce(hull) : undefined;
    if (known.length < operands.length) return undefined;
    const ranges = operands.map((arg) => (isBitwise(cell) && !this.facts.isInteger(arg) ? SAFE : this.range(arg)));
    return operands === cell.args ? rangeOfOperation(cell.op, ranges) : quotientRange(ranges[0], ranges[1]);
  }

  private isBig(cell: Cell, range: Interval): boolean {
    if (contains(I32, range)) return false;
    if (cell.op === 'literal' || cell.op === '>>>' || givenKind(cell, this.facts.kinds)) return true;
    const { isInteger } = this.facts;
    return (
      this.wide.has(cell) ||
      this.operands(cell).some((arg) => (isInteger(arg) ? this.big.has(arg) : this.range(arg) === SAFE))
    );
  }

  private settleRanges(): void {
    const growths = new Uint8Array(this.needs.length);
    this.ranges = [];
    this.facts.graph.forward((cell) => {
      const natural = !cell.boolean && this.facts.isInteger(cell) && this.fromArguments(cell);
      if (!natural) return false;
      const becameBig = !this.big.has(cell) && this.isBig(cell, natural);
      if (becameBig) this.big.add(cell);
      const old = this.ranges[cell.id];
      const limit = this.limit(cell);
      const next = clamp(natural, limit);
      if (old && contains(old, next)) return becameBig;
      const loops = old && cell.op === 'merge' && ++growths[cell.id] > 2;
      this.ranges[cell.id] = loops ? clamp(widen(old, next), limit) : hull(old ?? next, next);
      return true;
    });
  }
}
