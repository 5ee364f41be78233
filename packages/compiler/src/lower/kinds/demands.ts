/** Which cells must keep all their digits, judged by where they go. */
import { isBitwise, isChoice, isComparison, isLiteral, isRounding, type Cell } from '../flat.js';
import { raise, type Graph, type Sink } from './graph.js';
import { Sort, type Sorts } from './sorts.js';

export const Demand = {
  none: 0,
  /** It is ordered against a whole number. */
  order: 1,
  /** It is rounded, cut or tested for equality. */
  value: 2,
  /** Its last digit matters: it is an index, or feeds `%` or a mask. */
  digits: 3,
} as const;

/** The least demand at which each sort is computed exactly, and not as a float32. */
const EXACT_FROM = [Demand.order, Demand.order, Demand.order, Demand.value, Demand.digits, Infinity];

const SINK_DEMANDS: Partial<Record<Sink['role'], number>> = {
  index: Demand.digits,
  cut: Demand.value,
  whole: Demand.value,
  list: Demand.value,
};

function onlyCuts({ op, args }: Cell): boolean {
  const identity = op === '|' || op === '>>>' || op === '>>';
  return op === '~' || op === 'imul' || op === 'clz32' || (identity && isLiteral(args[1]) && args[1].value === 0);
}

export class Demands {
  private readonly demands: Uint8Array;
  /** Floats that pass a whole number on, unchanged, to a use that needs its digits. */
  private readonly guarded: Set<Cell>;
  private readonly wanted: Set<Cell>;

  constructor(
    graph: Graph,
    private readonly sorts: Sorts,
    sinks: readonly Sink[],
  ) {
    this.demands = new Uint8Array(graph.order.length);
    for (const { cell, role } of sinks) this.askWhole(cell, SINK_DEMANDS[role] ?? Demand.none, role === 'cut');
    const lists = graph.order.filter((cell) => cell.op === 'merge' && cell.array?.space === 'global');
    const settle = (): Cell[] => {
      graph.backward((cell) => this.askArguments(cell));
      return [...graph.order.filter((cell) => this.of(cell) >= Demand.value || this.isExact(cell)), ...lists];
    };
    this.wanted = graph.upstream(settle(), (cell) => sorts.of(cell) < Sort.fraction);
    // Round a loop, as in `c = (c * (n - k)) / (k + 1)`, a small result can hide digits that were lost on the way.
    for (const cell of graph.carried) {
      if (this.wanted.has(cell) && sorts.of(cell) === Sort.scaled) raise(this.demands, cell, Demand.digits);
    }
    this.guarded = graph.upstream(settle(), isChoice);
  }

  of(cell: Cell): number {
    return this.demands[cell.id];
  }

  isExact(cell: Cell): boolean {
    return this.of(cell) >= EXACT_FROM[this.sorts.of(cell)];
  }

  /** It is made from whole numbers alone, on the way to a use that would notice a rounding. */
  isWanted(cell: Cell): boolean {
    return this.sorts.of(cell) < Sort.fraction && (this.of(cell) > Demand.none || this.wanted.has(cell));
  }

  /** The same, where the use is more than an ordering. */
  reachesCut(cell: Cell): boolean {
    return this.wanted.has(cell);
  }

  isGuarded(cell: Cell): boolean {
    return this.guarded.has(cell);
  }

  /** With `divides`, the user takes a quotient by integer division, and asks nothing of the quotient's cell. */
  private askWhole(cell: Cell, demand: number, divides: boolean): boolean {
    if (!divides || !this.sorts.isQuotient(cell)) return raise(this.demands, cell, demand);
    return this.ask(cell.args, demand);
  }

  private ask(cells: readonly Cell[], demand: number, divides = false): boolean {
    return cells.reduce((changed, cell) => this.askWhole(cell, demand, divides) || changed, false);
  }

  private askArguments(cell: Cell): boolean {
    const { op, args, annotation } = cell;
    const { sorts } = this;
    if (annotation) return annotation !== 'f32' && annotation !== 'f64' && this.ask(args, Demand.digits, true);
    if (isBitwise(cell)) return this.ask(args, onlyCuts(cell) ? Demand.value : Demand.digits, true);
    if (isRounding(cell)) return this.ask(args, Math.max(this.of(cell), Demand.value), sorts.of(cell) === Sort.whole);
    if (isComparison(cell)) {
      const inexact = args.filter((arg) => sorts.of(arg) > Sort.ratio && !sorts.isQuotient(arg));
      if (inexact.length > 0)
        return this.ask(
          inexact.filter((arg) => sorts.of(arg) === Sort.scaled),
          Demand.order,
        );
      const demand = op === '===' || op === '!==' ? Demand.value : Demand.order;
      return this.ask(
        args,
        demand,
        args.some((arg) => sorts.of(arg) === Sort.whole),
      );
    }
    if (op === 'index') return this.ask(args, Demand.digits, true);
    if (op === 'offset' || op === 'isInteger') return this.ask(args, Demand.digits, true);
    if (op === 'truthy') return this.ask(args, Demand.order);
    if (op === '%' && sorts.of(cell) < Sort.fraction)
      return raise(this.demands, cell, Demand.digits) || this.ask(args, Demand.digits);
    if (op === '%')
      return this.ask(
        args.filter((arg) => sorts.of(arg) === Sort.fraction),
        Demand.value,
      );
    return op !== 'sign' && this.isExact(cell) && this.ask(args, this.of(cell), sorts.of(cell) === Sort.whole);
  }
}
