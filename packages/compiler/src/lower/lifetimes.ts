/**
 * Splits a variable into its lifetimes: the sets of assignments that some read cannot tell apart. Each gets a
 * kind of its own. In `h = h * 31 + c; h |= 0` the sum is only ever cut, whatever becomes of `h` afterwards.
 */
import type { Label } from '../ir/nodes.js';
import { DisjointSets } from './disjoint-sets.js';
import { visitSteps, type Cell, type Step } from './flat.js';

type Assignment = Extract<Step, { kind: 'assign' }>;

/** What a variable holds at a point: one assignment's value, or any of those on the paths that meet there. */
type Origin = Origin[] | Step;
/** Absent where control cannot reach. */
type State = Map<Cell, Origin> | undefined;

/** Keeps the variables that are in scope on every path. */
function join(states: readonly State[]): State {
  const reached = states.filter((state) => state !== undefined);
  if (reached.length < 2) return reached[0];
  const joined = new Map<Cell, Origin>();
  for (const [variable, first] of reached[0]) {
    const origins = reached.map((state) => state.get(variable));
    if (origins.every((origin) => origin !== undefined))
      joined.set(variable, origins.every((origin) => origin === first) ? first : origins);
  }
  return joined;
}

class Origins {
  readonly reads = new Map<Cell, Origin>();
  private readonly jumps = { break: new Map<Label, State[]>(), continue: new Map<Label, State[]>() };

  constructor(private readonly variables: ReadonlyMap<Cell, unknown>) {}

  follow(steps: readonly Step[], start: State): State {
    let state = start;
    for (const step of steps) state &&= this.after(step, state);
    for (const step of steps) if (step.kind === 'define') state?.delete(step.cell);
    return state;
  }

  private after(step: Step, state: Map<Cell, Origin>): State {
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
        const heads = new Map([...state].map(([variable, origin]) => [variable, [origin]]));
        const repeats = [this.follow(step.body, new Map(heads)), ...(this.jumps.continue.get(step.label) ?? [])];
        const end = this.follow(step.update, join(repeats));
        if (end) for (const [variable, head] of heads) head.push(end.get(variable)!);
        return join(this.jumps.break.get(step.label) ?? []);
      }
      case 'break':
      case 'continue': {
        const jumps = this.jumps[step.kind];
        if (!jumps.has(step.label)) jumps.set(step.label, []);
        jumps.get(step.label)!.push(state);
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
    if (!assignments.has(step.cell)) assignments.set(step.cell, []);
    assignments.get(step.cell)!.push(step);
    if (read.has(step.cell)) readEarly.add(step.cell);
  });
  return new Map([...assignments].filter(([variable]) => readEarly.has(variable)));
}

/** Changes the steps in place, and adds to the cells. */
export function splitLifetimes(steps: readonly Step[], cells: Cell[]): void {
  const assignments = findAssignments(steps);
  const origins = new Origins(assignments);
  origins.follow(steps, new Map());

  const lifetimes = new DisjointSets<Origin>();
  const live = new Set(origins.reads.values());
  for (const origin of live) {
    for (const each of Array.isArray(origin) ? origin : []) {
      lifetimes.join(origin, each);
      live.add(each);
    }
  }

  const holders = new Map<Origin, Cell>();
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
  for (const [copy, origin] of origins.reads) copy.args[0] = holders.get(lifetimes.find(origin)) ?? copy.args[0];
}
