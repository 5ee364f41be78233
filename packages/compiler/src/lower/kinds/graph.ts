/** How the cells of a flat program depend on one another. */
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { isChoice, isRingOp, visitSteps, type Cell, type FlatArray, type FlatProgram, type Step } from '../flat.js';

/** Where a number leaves the cells: into memory, a log or a library function's result. */
export interface Sink {
  readonly cell: Cell;
  /** `cut` is a store into a wrapping integer array, and `whole` an operand of an integer minimum or maximum. */
  readonly role: 'index' | 'cut' | 'whole' | 'list' | 'double' | 'value';
  readonly array?: FlatArray;
}

export class Graph {
  /** Each cell after its arguments, apart from those that depend on it. */
  readonly order: readonly Cell[];
  /** Variables that take a value from one iteration of a loop to the next, and the contents of private arrays. */
  readonly carried = new Set<Cell>();
  readonly loaded = new Set<FlatArray>();
  /** Indexes, and the sums, products and choices that they are made of. */
  readonly indexes: ReadonlySet<Cell>;
  private readonly effects: Step[] = [];

  constructor(readonly program: FlatProgram) {
    this.order = argumentsFirst(program.cells);
    const indexes = program.cells.flatMap(({ op, args }) => (op === 'index' ? [args[0]] : []));
    this.indexes = this.upstream(indexes, (cell) => isRingOp(cell) || isChoice(cell));
    this.findCarried(program.steps, 0, new Map());
    visitSteps(program.steps, (step) => {
      if (step.kind === 'load') this.loaded.add(step.array);
      if (step.kind === 'store' && step.array.space === 'private' && step.array.content)
        this.carried.add(step.array.content);
      if (step.kind !== 'define' && step.kind !== 'assign') this.effects.push(step);
    });
  }

  private findCarried(steps: readonly Step[], depth: number, depths: Map<Cell, number>): void {
    for (const step of steps) {
      if (step.kind === 'define' && step.cell.op === 'merge') depths.set(step.cell, depth);
      else if (step.kind === 'assign' && depth > (depths.get(step.cell.variable ?? step.cell) ?? 0))
        this.carried.add(step.cell);
      else if (step.kind === 'if') this.findCarried([...step.then, ...step.else], depth, depths);
      else if (step.kind === 'block') this.findCarried(step.body, depth, depths);
      else if (step.kind === 'loop') this.findCarried([...step.body, ...step.update], depth + 1, depths);
    }
  }

  sinks(elementOf: (array: FlatArray) => ElementType): Sink[] {
    const { result } = this.program;
    const sinks = this.effects.flatMap((step) => sinksOf(step, elementOf));
    return result ? [...sinks, { cell: result, role: 'value' }] : sinks;
  }

  /** Sweeps from arguments to their users until `update` reports no change. */
  forward(update: (cell: Cell) => boolean): void {
    settle(this.order, update);
  }

  /** Sweeps from users to their arguments. */
  backward(update: (cell: Cell) => boolean): void {
    settle(this.order.toReversed(), update);
  }

  /** The cells, and all that they are made from through the cells that `passes` accepts. */
  upstream(cells: Iterable<Cell>, passes: (cell: Cell) => boolean): Set<Cell> {
    const found = new Set(cells);
    for (const cell of found) if (passes(cell)) for (const arg of cell.args) found.add(arg);
    return found;
  }
}

/** Raises a cell's entry in a table of levels, and tells whether it changed. */
export function raise(levels: Uint8Array, cell: Cell, level: number): boolean {
  if (levels[cell.id] >= level) return false;
  levels[cell.id] = level;
  return true;
}

function settle(order: readonly Cell[], update: (cell: Cell) => boolean): void {
  for (let changed = true; changed;) {
    changed = false;
    for (const cell of order) if (update(cell)) changed = true;
  }
}

/** Without recursion, since a chain of cells may be as long as the program. */
function argumentsFirst(cells: readonly Cell[]): Cell[] {
  const order: Cell[] = [];
  const visited = new Int32Array(cells.length).fill(-1);
  for (const root of cells) {
    if (visited[root.id] >= 0) continue;
    visited[root.id] = 0;
    const path = [root];
    while (path.length > 0) {
      const cell = path[path.length - 1];
      const next = cell.args.at(visited[cell.id]++);
      if (!next) order.push(path.pop()!);
      else if (visited[next.id] < 0) {
        visited[next.id] = 0;
        path.push(next);
      }
    }
  }
  return order;
}

function storeRole(element: ElementType): Sink['role'] {
  if (element === 'f64') return 'double';
  return element === 'f32' || element === 'u8c' ? 'value' : 'cut';
}

function sinksOf(step: Step, elementOf: (array: FlatArray) => ElementType): Sink[] {
  if (step.kind === 'log')
    return step.parts.flatMap((cell) => (typeof cell === 'string' ? [] : { cell, role: 'value' }));
  if (step.kind === 'throw') return step.values.map((cell) => ({ cell, role: 'value' }));
  if (step.kind !== 'load' && step.kind !== 'store' && step.kind !== 'atomic') return [];
  const { array } = step;
  const index: Sink = { cell: step.index, role: 'index' };
  if (step.kind === 'load') return [index];
  if (array.elements.length === 0) {
    return step.kind === 'store' && array.space === 'global'
      ? [index, { cell: step.value, role: 'list', array }]
      : [index];
  }
  const stored = storeRole(elementOf(array));
  const role =
    step.kind === 'atomic' && stored === 'cut' && (step.op === 'min' || step.op === 'max') ? 'whole' : stored;
  return [index, ...(step.kind === 'store' ? [step.value] : step.operands).map((cell) => ({ cell, role, array }))];
}
