/**
 * A loop that only its fractions can end, such as Newton's method to 1e-10, may never end in float32. So what decides
 * its branches is computed in doubles. A loop with a counter that ends it anyway is left alone, unless the limit is
 * huge, or the tolerance is too fine for float32 and the kernel can tell that it was never met.
 */
import { defeatsFloat32, type ScalarRole } from '../../../../format/src/float32.js';
import { pushTo } from '../../../../format/src/maps.js';
import type { Label } from '../../ir/nodes.js';
import {
  isArithmetic,
  isChoice,
  isLiteral,
  isRounding,
  visitSteps,
  type Cell,
  type FlatArray,
  type Step,
} from '../flat.js';
import type { Graph } from './graph.js';
import { roundsResult } from './inexact.js';

type Loop = Extract<Step, { kind: 'loop' }>;
/** On one path to a point: the booleans whose values are known, and `true` for each number that has been assigned. */
type Known = Map<Cell, boolean>;

export interface LoopInput {
  readonly input: number;
  readonly role: ScalarRole;
}

/** Cells that must be doubles: always, or only where one of some inputs has a value that defeats float32. */
export interface Widening {
  readonly cells: readonly Cell[];
  readonly onlyFor?: readonly LoopInput[];
}

/** More paths than this are merged into what they have in common. */
const MOST_PATHS = 8;

function merged([first, ...others]: readonly Known[]): Known {
  return new Map([...first].filter(([cell, value]) => others.every((known) => known.get(cell) === value)));
}

function valueOf(cell: Cell, known: Known): boolean | undefined {
  if (isLiteral(cell)) return cell.value !== 0;
  const [a, b] = cell.args.map((arg) => (isLiteral(arg) ? arg.value !== 0 : known.get(arg)));
  if (cell.op === 'copy') return a;
  if (cell.op === '!') return a === undefined ? a : !a;
  if (cell.op !== 'and' && cell.op !== 'or') return undefined;
  const decisive = cell.op === 'or';
  return a === decisive || b === decisive ? decisive : a === b ? a : undefined;
}

/** The paths on which the loop starts again, given the outcome of one test. */
function repeatingPaths(loop: Loop, test?: Cell, outcome?: boolean): Known[] {
  const jumps = new Map<Label, Known[]>();
  function jumpsTo(label: Label): Known[] {
    const paths = jumps.get(label) ?? [];
    jumps.delete(label);
    return paths;
  }
  function follow(steps: readonly Step[], start: Known[]): Known[] {
    let paths = start;
    for (const step of steps) {
      if (paths.length > 0) paths = after(step, paths.length > MOST_PATHS ? [merged(paths)] : paths);
    }
    return paths;
  }
  function after(step: Step, paths: Known[]): Known[] {
    function set(cell: Cell, valueOn: (known: Known) => boolean | undefined): Known[] {
      for (const known of paths) {
        const value = valueOn(known);
        if (value === undefined) known.delete(cell);
        else known.set(cell, value);
      }
      return paths;
    }
    const copies = (): Known[] => paths.map((known) => new Map(known));
    switch (step.kind) {
      case 'define':
        if (!step.cell.boolean) return paths;
        return set(step.cell, (known) => (step.cell === test ? outcome : valueOf(step.cell, known)));
      case 'assign':
        return set(step.cell, (known) => !step.cell.boolean || (known.get(step.from) ?? valueOf(step.from, known)));
      case 'if': {
        const where = (value: boolean): Known[] =>
          copies().flatMap((known) => (known.get(step.condition) === !value ? [] : known.set(step.condition, value)));
        return [...follow(step.then, where(true)), ...follow(step.else, where(false))];
      }
      case 'block':
        return [...follow(step.body, paths), ...jumpsTo(step.label)];
      case 'loop':
        visitSteps(
          [step],
          (inner) => inner.kind === 'assign' && inner.cell.boolean && set(inner.cell, () => undefined),
        );
        // Only for its jumps to the loops and blocks around it.
        follow(step.body, copies());
        return paths;
      case 'break':
      case 'continue':
        if (step.kind === 'continue' || step.label !== loop.label)
          jumps.set(step.label, [...jumpsTo(step.label), ...paths]);
        return [];
      default:
        return paths;
    }
  }
  return follow(loop.update, [...follow(loop.body, [new Map()]), ...jumpsTo(loop.label)]);
}

class LoopFlow {
  private readonly defined = new Set<Cell>();
  /** What the loop assigns to each variable, and stores into each array. */
  private readonly assigned = new Map<Cell | FlatArray, Cell[]>();
  private readonly tests: Cell[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly loop: Loop,
    private readonly mayBeSingle: (cell: Cell) => boolean,
  ) {
    visitSteps([loop], (step) => {
      if (step.kind === 'assign') pushTo(this.assigned, step.cell, step.from);
      else if (step.kind === 'store') pushTo(this.assigned, step.array.content ?? step.array, step.value);
      else if ('cell' in step) this.defined.add(step.cell);
    });
    for (const cell of this.defined) if (cell.boolean && cell.args.some((arg) => !arg.boolean)) this.tests.push(cell);
  }

  /** The cells that must be doubles for it to end. */
  find(): Widening | undefined {
    if (![...this.defined].some((cell) => this.rounds(cell))) return undefined;
    const paths = repeatingPaths(this.loop);
    if (paths.length === 0) return undefined;
    const counts = this.countingTests(merged(paths));
    if (counts.some((test) => this.stepsThroughArray(test))) return undefined;
    const state = [...this.sources(this.tests)].filter((cell) => this.isState(cell));
    const recurrences = state.filter((cell) => this.mayBeSingle(cell) && this.roundedFrom(cell).has(cell));
    const deciding = this.tests.filter((test) => {
      const sources = this.sources([test]);
      return recurrences.some((cell) => sources.has(cell)) || (this.roundsState(test) && this.ends(test));
    });
    const needed = (tests: readonly Cell[]): Cell[] =>
      [...this.sources(tests)].filter((cell) => this.defined.has(cell) || this.assigned.has(cell));
    if (counts.length === 0) return { cells: needed(deciding) };

    const exits = deciding.filter((test) => this.ends(test));
    if (exits.length === 0) return undefined;
    const limits = counts.map((test) => this.inputsThatDefeat(test.args, 'limit')).find((inputs) => inputs);
    const tolerances = this.showsHowItEnded()
      ? this.inputsThatDefeat(
          exits.flatMap((test) => this.tolerancesOf(test)),
          'tolerance',
        )
      : [];
    const onlyFor = limits && tolerances && [...limits, ...tolerances];
    return onlyFor?.length === 0 ? undefined : { cells: needed(deciding), onlyFor };
  }

  /** The inputs whose values may defeat the loop in this role. Gives nothing if the source itself may. */
  private inputsThatDefeat(cells: readonly Cell[], role: ScalarRole): LoopInput[] | undefined {
    const { graph } = this;
    const passes = (cell: Cell): boolean =>
      !this.mayBeSingle(cell) && (isArithmetic(cell) || isRounding(cell) || cell.op === '**');
    const leaves = [...graph.upstream(cells, passes)];
    if (leaves.some((cell) => isLiteral(cell) && defeatsFloat32(cell.value, role))) return undefined;
    const isFloatElement = (cell: Cell): boolean => cell.op === 'element' && this.mayBeSingle(cell);
    if (role === 'limit' && [...graph.upstream(cells, isChoice)].some(isFloatElement)) return undefined;
    return leaves.flatMap(({ op, input, annotation }) =>
      op === 'input' && !annotation ? { input: input!, role } : [],
    );
  }

  /** What a float32 difference is compared with, alone or as a factor. */
  private tolerancesOf(test: Cell): Cell[] {
    const isDifference = (cell: Cell): boolean => this.rounds(cell) && (cell.op === '-' || cell.op === '+');
    if (![...this.sources([test])].some(isDifference)) return [];
    const sides = this.graph.upstream(test.args, (cell) => cell.op === 'copy' || cell.op === 'neg');
    const isScaled = (cell: Cell): boolean => cell.op === '*' && this.mayBeSingle(cell);
    return [...sides].flatMap((side) => (isScaled(side) ? side.args : side));
  }

  /** It does more on one way out than on another, or leaves a count or a flag that is read later. */
  private showsHowItEnded(): boolean {
    const inner = new Set<Label>([this.loop.label]);
    let shows = false;
    visitSteps([this.loop], (step) => {
      if (step.kind === 'loop' || step.kind === 'block') inner.add(step.label);
      if (step.kind === 'break' || step.kind === 'continue') shows ||= !inner.has(step.label);
      if (step.kind !== 'if') return;
      for (const branch of [step.then, step.else]) {
        const last = branch.at(-1);
        const leaves = last?.kind === 'break' && last.label === this.loop.label;
        shows ||= leaves && branch.some(({ kind }) => kind === 'assign' || kind === 'store' || kind === 'atomic');
      }
    });
    const isCountOrFlag = (cell: Cell): boolean => this.isState(cell) && (cell.boolean || !this.mayBeSingle(cell));
    const isOutside = (cell: Cell): boolean => !this.defined.has(cell) && !this.assigned.has(cell);
    return shows || this.graph.order.some((cell) => isOutside(cell) && cell.args.some(isCountOrFlag));
  }

  /** Its counter is part of an index, so the array's length is a limit too. */
  private stepsThroughArray(test: Cell): boolean {
    const indexes = [...this.defined].filter(({ op }) => op === 'index').map(({ args }) => args[0]);
    const parts = this.graph.upstream(indexes, isArithmetic);
    return [...this.sources([test])].some((cell) => this.isState(cell) && parts.has(cell));
  }

  private rounds(cell: Cell): boolean {
    return this.defined.has(cell) && this.mayBeSingle(cell) && roundsResult(cell);
  }

  /** The cells that reach this one by way of float32 arithmetic. */
  private roundedFrom(cell: Cell): Set<Cell> {
    return this.sources([...this.sources([cell])].filter((each) => this.rounds(each)));
  }

  private roundsState(test: Cell): boolean {
    return [...this.roundedFrom(test)].some((cell) => this.isState(cell));
  }

  /** It carries a value from one iteration to the next. */
  private isState(cell: Cell): boolean {
    if (cell.op === 'element') return this.assigned.has(cell.array!);
    return this.assigned.has(cell) && !this.defined.has(cell.variable ?? cell);
  }

  /** The cells, and those from which the loop computes them. */
  private sources(cells: readonly Cell[]): Set<Cell> {
    const found = new Set(cells);
    for (const cell of found) {
      const stored = this.assigned.get(cell.op === 'element' ? cell.array! : cell);
      for (const source of stored ?? (this.defined.has(cell) ? cell.args : [])) found.add(source);
    }
    return found;
  }

  private ends(test: Cell): boolean {
    return [false, true].some((outcome) => repeatingPaths(this.loop, test, outcome).length === 0);
  }

  /** The tests that end it by counting. */
  private countingTests(assignedAlways: Known): Cell[] {
    const steps = (cell: Cell): boolean =>
      assignedAlways.has(cell) &&
      !this.mayBeSingle(cell) &&
      this.assigned.get(cell)!.every((value) => !isLiteral(value) && !isChoice(value));
    return this.tests.filter((test) => {
      const variables = [...this.sources([test])].filter((cell) => this.assigned.has(cell));
      const counts = variables.length > 0 && variables.every((cell) => this.isState(cell) && steps(cell));
      return counts && !this.roundsState(test) && this.ends(test);
    });
  }
}

export function findConverging(graph: Graph, loop: Loop, mayBeSingle: (cell: Cell) => boolean): Widening | undefined {
  return new LoopFlow(graph, loop, mayBeSingle).find();
}
