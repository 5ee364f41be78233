/**
 * Turns a recursive function's body into a loop. A call of itself saves the values that are needed afterwards, and starts
 * the body again. When that ends, the body runs once more, but skips all up to the call that it is to resume after.
 *
 * The steps between two calls are a segment. A cell that is used outside its own segment lives in a variable.
 */
import { TOO_DEEP } from '../../../../../format/src/contracts/values.js';
import { getOrAdd } from '../../../../../format/src/maps.js';
import type { Label } from '../../../ir/nodes.js';
import { visitSteps, type Cell, type FlatArray, type Step } from '../../flat.js';
import { isHostSize } from '../../host-size.js';
import { arrayAt, contentOf, loadAt, storeAt } from '../arrays/array-access.js';
import type { Expansion } from '../expansion.js';
import { depthOf, depthVariable } from './frames.js';
import type { Recursion } from './recursion.js';
import { compute } from '../scalars.js';

type Substitute = (cell: Cell) => Cell;

/** The step with each cell that it reads replaced. Its inner steps stay. A cell's own arguments change in place. */
function withOperands(step: Step, change: Substitute): Step {
  const into = (holder: Cell | undefined, cell: Cell): Cell => {
    const changed = change(cell);
    if (changed !== cell) holder?.args.splice(holder.args.indexOf(cell), 1, changed);
    return changed;
  };
  switch (step.kind) {
    case 'define':
      if (step.cell.op !== 'merge') step.cell.args.splice(0, Infinity, ...step.cell.args.map(change));
      return step;
    case 'assign':
      return { ...step, cell: change(step.cell), from: into(step.cell, step.from) };
    case 'load':
      return { ...step, index: change(step.index) };
    case 'store':
      return {
        ...step,
        index: change(step.index),
        value: into(step.array.elements.length > 0 ? undefined : step.array.content, step.value),
      };
    case 'atomic':
      return { ...step, index: change(step.index), operands: step.operands.map(change) };
    case 'require':
    case 'if':
      return { ...step, condition: change(step.condition) };
    case 'log':
      return { ...step, parts: step.parts.map((part) => (typeof part === 'string' ? part : change(part))) };
    case 'throw':
      return { ...step, values: step.values.map(change) };
    default:
      return step;
  }
}

function substituted(steps: readonly Step[], change: Substitute): Step[] {
  return steps.map((original): Step => {
    const step = withOperands(original, change);
    if (step.kind === 'if')
      return { ...step, then: substituted(step.then, change), else: substituted(step.else, change) };
    if (step.kind === 'loop')
      return { ...step, body: substituted(step.body, change), update: substituted(step.update, change) };
    return step.kind === 'block' ? { ...step, body: substituted(step.body, change) } : step;
  });
}

const definedBy = (step: Step): Cell | undefined =>
  step.kind === 'define' || step.kind === 'load' || step.kind === 'atomic' ? step.cell : undefined;

/** The segments in which a cell or an array is made, and must last until. */
interface Span {
  readonly first: number;
  last: number;
}

class Resumable {
  private readonly spans = new Map<Cell | FlatArray, Span>();
  /** By marker: the last segment before it. */
  private readonly positions = new Map<Label, number>();
  private segment = 0;
  private readonly variables = new Map<Cell, Cell>();
  private readonly stacks = new Map<Cell, FlatArray>();
  /** The number of the call to resume after, from 1. It is 0 while the body runs. */
  private readonly resume: Cell;
  private readonly label = { name: 'calls' };

  constructor(
    private readonly x: Expansion,
    private readonly recursion: Recursion,
  ) {
    this.resume = x.cell('merge', [], { name: 'resume' });
  }

  /** The numbers of the calls in some steps. */
  private callsIn(steps: readonly Step[]): number[] {
    const numbers: number[] = [];
    visitSteps(steps, (step) => step.kind === 'block' && numbers.push(this.recursion.markers.indexOf(step.label) + 1));
    return numbers.filter((number) => number > 0);
  }

  private readonly use = <T extends Cell | FlatArray>(used: T): T => {
    const span = this.spans.get(used);
    if (span) span.last = this.segment;
    return used;
  };

  private measure(steps: readonly Step[]): void {
    for (const step of steps) {
      if (this.callsIn([step]).length > 0) this.measureAround(step);
      else {
        visitSteps([step], (inner) => {
          withOperands(inner, this.use);
          const made = inner.kind === 'allocate' ? inner.array : definedBy(inner);
          if (made) this.spans.set(made, { first: this.segment, last: this.segment });
          if (inner.kind === 'load' || inner.kind === 'store') this.use(inner.array);
          if (inner.kind === 'barrier') this.x.refuse('recursion', 'wait at a barrier');
        });
      }
    }
    this.segment++;
  }

  private measureAround(step: Step): void {
    if (step.kind === 'block') this.positions.set(step.label, this.segment);
    const start = ++this.segment;
    if (step.kind === 'if') this.use(step.condition);
    this.segment++;
    if (step.kind === 'loop' && this.callsIn(step.update).length > 0)
      this.x.refuse('recursion', 'do so in the update or the last test of a loop');
    const lists =
      step.kind === 'if'
        ? [step.then, step.else]
        : step.kind === 'loop'
          ? [step.body, step.update]
          : step.kind === 'block'
            ? [step.body]
            : [];
    for (const list of lists) this.measure(list);
    // What a loop uses from outside, its next iteration uses too.
    if (step.kind === 'loop')
      for (const span of this.spans.values()) if (span.first < start && span.last >= start) span.last = this.segment;
    this.segment++;
  }

  private read(variable: Cell): Cell {
    return this.x.define('copy', [variable], { boolean: variable.boolean });
  }

  private resumesAmong(numbers: readonly number[]): Cell {
    const { x } = this;
    const resume = this.read(this.resume);
    return numbers
      .map((number) => compute(x, '===', resume, x.literal(number)))
      .reduce((any, each) => compute(x, 'or', any, each));
  }

  private writeSegment(steps: readonly Step[]): void {
    const { x, variables } = this;
    const own = new Set(steps.map(definedBy));
    const copies = new Map<Cell, Cell>();
    const changed = substituted(steps, (cell) => {
      if (!variables.has(cell) || own.has(cell) || cell.op === 'merge') return cell;
      return getOrAdd(copies, cell, () => this.read(variables.get(cell)!));
    });
    for (const step of changed) {
      const cell = definedBy(step);
      const variable = cell && variables.get(cell);
      if (variable !== cell || !cell) x.steps.push(step);
      if (variable && variable !== cell) x.assign(variable, cell);
    }
  }

  private write(steps: readonly Step[]): void {
    const { x } = this;
    let segment: Step[] = [];
    for (const step of steps) {
      const numbers = this.callsIn([step]);
      if (numbers.length === 0) {
        segment.push(step);
        continue;
      }
      const before = segment;
      if (before.length > 0) x.branch(this.resumesAmong([0]), () => this.writeSegment(before));
      segment = [];
      x.site = step.at;
      x.branch(this.resumesAmong([0, ...numbers]), () => this.writeAround(step));
    }
    // Control only gets here once the call to resume after has been passed.
    this.writeSegment(segment);
  }

  private writeAround(step: Step): void {
    const { x } = this;
    const inner = (steps: readonly Step[]): Step[] => x.nested(() => this.write(steps));
    if (step.kind === 'if') {
      const variable = this.variables.get(step.condition);
      const holds = compute(x, 'and', this.resumesAmong([0]), variable ? this.read(variable) : step.condition);
      const numbers = this.callsIn(step.then);
      const condition = numbers.length > 0 ? compute(x, 'or', holds, this.resumesAmong(numbers)) : holds;
      x.emit({ ...step, condition, then: inner(step.then), else: inner(step.else) });
    } else if (step.kind === 'loop') {
      x.emit({ ...step, body: inner(step.body), update: inner(step.update) });
    } else if (step.kind === 'block' && step.body.length > 0) {
      x.emit({ ...step, body: inner(step.body) });
    } else if (step.kind === 'block') {
      x.branch(
        this.resumesAmong([0]),
        () => this.push(step.label),
        () => x.assign(this.resume, x.literal(0)),
      );
    }
  }

  /** The variables whose values a call must keep. */
  private savedAt(marker: Label): Cell[] {
    const position = this.positions.get(marker)!;
    const lasts = ([cell]: [Cell, Cell]): boolean =>
      this.spans.get(cell)!.first <= position && this.spans.get(cell)!.last > position;
    return [...this.variables].filter(lasts).map(([, variable]) => variable);
  }

  private stackOf(variable: Cell): FlatArray {
    const { x, stacks } = this;
    return getOrAdd(stacks, variable, () => {
      const array = arrayAt(x, x.facts.key(this.recursion.key, `stack.${stacks.size}`), {
        name: `${variable.name || 'value'}_stack`,
        space: 'private',
      });
      array.length = x.literal(x.source.recursionDepth);
      contentOf(x, array, { boolean: variable.boolean });
      x.prologue.push({ kind: 'allocate', array, at: x.site });
      return array;
    });
  }

  private push(marker: Label): void {
    const { x } = this;
    const [depth, most] = [depthOf(x), x.source.recursionDepth];
    const what = `${TOO_DEEP} ${most} calls deep. Allow more with \`static options = { recursionDepth: ${2 * most} }\`.`;
    x.require(compute(x, '<', depth, x.literal(most)), what);
    for (const variable of this.savedAt(marker)) storeAt(x, this.stackOf(variable), depth, this.read(variable));
    storeAt(x, this.stackOf(this.resume), depth, x.literal(this.recursion.markers.indexOf(marker) + 1));
    x.assign(depthVariable(x), compute(x, '+', depth, x.literal(1)));
    x.emit({ kind: 'continue', label: this.label });
  }

  private pop(base: Cell): void {
    const { x } = this;
    x.branch(compute(x, '<=', depthOf(x), base), () => x.emit({ kind: 'break', label: this.label }));
    const depth = compute(x, '-', depthOf(x), x.literal(1));
    x.assign(depthVariable(x), depth);
    x.assign(this.resume, loadAt(x, this.stackOf(this.resume), depth));
    this.recursion.markers.forEach((marker, i) => {
      const saved = this.positions.has(marker) ? this.savedAt(marker) : [];
      x.branch(this.resumesAmong([i + 1]), () =>
        saved.forEach((variable) => x.assign(variable, loadAt(x, this.stackOf(variable), depth))),
      );
    });
  }

  emit(body: readonly Step[]): void {
    const { x, spans } = this;
    this.measure(body);
    for (const array of this.recursion.made) {
      const span = spans.get(array);
      if (x.facts.framed.has(array) || (span && span.first === span.last)) continue;
      x.facts.framed.add(array);
      x.dropsShapes = x.stale = true;
    }
    if (x.stale) return;
    for (const [cell, { first, last }] of spans) {
      if (first === last || !('op' in cell)) continue;
      const { boolean, name, annotation } = cell;
      this.variables.set(cell, cell.op === 'merge' ? cell : x.cell('merge', [], { boolean, name, annotation }));
    }
    for (const cell of [this.resume, ...this.variables.values()]) x.emit({ kind: 'define', cell });
    x.assign(this.resume, x.literal(0));
    const [base, { site }] = [depthOf(x), x];
    const steps = x.nested(() => {
      this.write(body);
      x.site = site;
      this.pop(base);
    });
    visitSteps(steps, (step) => {
      if (step.kind === 'allocate' && !isHostSize(step.array.length!))
        x.refuse('recursion', 'make an array whose length is from before a call of itself');
    });
    x.emit({ kind: 'loop', label: this.label, body: steps, update: [] });
  }
}

export function emitResumable(x: Expansion, recursion: Recursion, body: readonly Step[]): void {
  if (recursion.markers.length === 0) x.steps.push(...body);
  else new Resumable(x, recursion).emit(body);
}
