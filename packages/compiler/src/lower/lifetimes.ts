/**
 * Splits a variable into its live ranges, or lifetimes: sets of assignments that reach a common read. Each gets a
 * kind of its own. In `h = h * 31 + c; h |= 0` the sum is only ever cut, whatever becomes of `h` afterwards.
 */
import { pushTo } from '../../../format/src/maps.js';
import type { Label } from '../ir/nodes.js';
import { DisjointSets } from './disjoint-sets.js';
import { visitSteps, type Cell, type Step } from './flat.js';

type Assignment = Extract<Step, { kind: 'assign' }>;

/** What a variable holds at a point: one assignment's value, or any of those on the paths that meet there. */
type Definition = Definition[] | Step;
/** Absent where control cannot reach. */
type State = Map<Cell, Definition> | undefined;

/** Keeps the variables that are in scope on every path. */
function join(states: readonly State[]): State {
  const reached = states.filter((state) => state !== undefined);
  if (reached.length < 2) return reached[0];
  const joined = new Map<Cell, Definition>();
  for (const [variable, first] of reached[0]) {
    const definitions = reached.map((state) => state.get(variable));
    if (definitions.every((definition) => definition !== undefined))
      joined.set(variable, definitions.every((definition) => definition === first) ? first : definitions);
  }
  return joined;
}

class ReachingDefinitions {
  readonly reads = new Map<Cell, Definition>();
  private readonly jumps = { break: new Map<Label, State[]>(), continue: new Map<Label, State[]>() };

  constructor(private readonly variables: ReadonlyMap<Cell, unknown>) {}

  follow(steps: readonly Step[], start: State): State {
    let state = start;
    for (const step of steps) state &&= this.after(step, state);
    for (const step of steps) if (step.kind === 'define') state?.delete(step.cell);
    return state;
  }

  private after(step: Step, state: Map<Cell, Definition>): State {
    switch (step.kind) {
      case 'define':
      case 'assign': {
        const held = step.cell.op === 'copy' && state.get(step.cell.args[0]);
        if (held) this.reads.set(step.cell, held);
        return this.variables.has(step.cell) ? state.set(step.cell, step) : state;
      }
      case 'if':
        return join([this.follow(step.then, new Map(state)), this.follow(step.else, state)]);
      case 'block':
        return join([this.follow(step.body, state), ...(this.jumps.break.get(step.label) ?? [])]);
      case 'loop': {
        const heads = new Map([...state].map(([variable, definition]) => [variable, [definition]]));
        const repeats = [this.follow(step.body, new Map(heads)), ...(this.jumps.continue.get(step.label) ?? [])];
        const end = this.follow(step.update, join(repeats));
        if (end) for (const [variable, head] of heads) head.push(end.get(variable)!);
        return join(this.jumps.break.get(step.label) ?? []);
      }
      case 'break':
      case 'continue': {
        const jumps = this.jumps[step.kind];
        pushTo(jumps, step.label, state);
        return undefined;
      }
      default:
        return state;
    }
  }
}

/** The assignments of each variable that is assigned after a read. Any other has only one lifetime that matters. */
function findAssignments(steps: readonly Step[]): Map<Cell, Assignment[]> {
  const assignments = new Map<Cell, Assignment[]>();
  const readEarly = new Set<Cell>();
  const read = new Set<Cell>();
  visitSteps(steps, (step) => {
    if (step.kind === 'define' && step.cell.op === 'copy') read.add(step.cell.args[0]);
    if (step.kind !== 'assign' || step.cell.boolean || step.cell.annotation) return;
    pushTo(assignments, step.cell, step);
    if (read.has(step.cell)) readEarly.add(step.cell);
  });
  return new Map([...assignments].filter(([variable]) => readEarly.has(variable)));
}

/** Changes the steps in place, and adds to the cells. */
export function splitLifetimes(steps: readonly Step[], cells: Cell[]): void {
  const assignments = findAssignments(steps);
  const definitions = new ReachingDefinitions(assignments);
  definitions.follow(steps, new Map());

  const lifetimes = new DisjointSets<Definition>();
  const live = new Set(definitions.reads.values());
  for (const definition of live) {
    for (const each of Array.isArray(definition) ? definition : []) {
      lifetimes.join(definition, each);
      live.add(each);
    }
  }

  const holders = new Map<Definition, Cell>();
  for (const [variable, all] of assignments) {
    variable.args.length = 0;
    for (const step of all) {
      const lifetime = lifetimes.find(step);
      if (!holders.has(lifetime)) {
        const isFirst = step === all[0];
        holders.set(lifetime, isFirst ? variable : { ...variable, id: cells.length, args: [], variable });
        if (!isFirst) cells.push(holders.get(lifetime)!);
      }
      step.cell = holders.get(lifetime)!;
      step.cell.args.push(step.from);
    }
  }
  for (const [copy, definition] of definitions.reads)
    copy.args[0] = holders.get(lifetimes.find(definition)) ?? copy.args[0];
}
