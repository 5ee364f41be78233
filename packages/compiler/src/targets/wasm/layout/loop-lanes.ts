/**
 * Lays lanes along a lone item's loops, for items that each walk through a row of their own. A loop runs in stages: rounds
 * of the widest gang, then of one pack, and the last few iterations one by one. Each stage merges its lanes' results.
 *
 * Lanes meet their checks in another order than the source does. So a round in which one fails only ends its stage, and the
 * next runs it again. The last meets the first fault.
 */
import { LANE_COSTS, PACK } from '../../../../../format/src/contracts/wasm.js';
import { analyseUniformity } from '../../../analysis/uniformity.js';
import { likelyTrips } from '../../../analysis/weight.js';
import {
  assign,
  builtin,
  constant,
  countUp,
  declare,
  guarded,
  int,
  isConstant,
  named,
  op,
  read,
  variable,
  when,
} from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import {
  bodyWithoutContinue,
  constantTrips,
  counterAt,
  hasChecks,
  hasLoops,
  runsToEnd,
  tripCount,
  uncounted,
} from '../../../ir/loops.js';
import type { Block, Expr, Label, Stmt, Variable } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import { blocksOf, exprsOf, mapBlocks, reads, someStmt } from '../../../ir/walk.js';
import type { Context, Memory } from '../../../loops/context.js';
import { asCounted, iteration, rewriteCounted, type Counted } from '../../../loops/iterations.js';
import type { Carried } from '../../../loops/parallel/carrying.js';
import { exposeLoops } from '../../../loops/parallel/expose.js';
import { outerAccesses } from '../../../loops/parallel/independence.js';
import { parallelise } from '../../../loops/parallel/index.js';
import { Partials } from '../../../loops/parallel/partials.js';
import { share } from '../../../loops/share.js';
import { fold } from '../../../simplify/fold.js';
import { packsFor } from './choose-schedule.js';
import { Divergence } from './divergence.js';
import type { GangShape } from './gang-shape.js';
import { orderIndexes } from './indexes.js';
import { improveItem } from './item.js';
import type { Role } from './loop-roles.js';
import { costAlone, payoffOf } from './payoff.js';

/** Some code, and how many instructions it saves each time that it runs. */
export interface InLanes {
  readonly code: Block;
  readonly saving: number;
}

const FEWEST_TRIPS = 2 * PACK;
/** Half the registers may hold the lanes' results. */
const MOST_PARTS = 8;
const LONGEST_COPIED = 1024;
const LANE = builtin('subgroupLane');
const gangOf = (packs: number): GangShape => ({ id: 'subgroupLane', across: 0, packs, rows: 1 });

function shuffled(name: 'shuffle' | 'shuffleXor', source: Variable, lane: number, into: Stmt[]): Variable {
  const result = variable(source.name, source.type);
  into.push({ kind: 'subgroup', op: name, operands: [read(source), constant('u32', lane)], result });
  return result;
}

/** A round that leaves the variables as they were, unless it comes to its end. */
function atomically(round: Block, variables: readonly Variable[]): Block {
  const copies = variables.map((own) => [own, { ...own }] as const);
  return [
    ...copies.map(([own, copy]) => declare(copy, read(own))),
    ...cloneBlock(round, undefined, new Map(copies)),
    ...copies.map(([own, copy]) => assign(own, read(copy))),
  ];
}

/** Runs the iterations from `first` up to `end`, which are whole rounds. If they have checks, `done` takes how far it came. */
function stage(counted: Counted, carried: Carried, packs: number, first: Expr, end: Expr, done?: Variable): Stmt {
  const partials = new Partials(counted, carried);
  const { variables } = partials;
  function each(number: Expr): Block {
    const round = partials.iteration(op('add', number, LANE));
    return done ? atomically(round, variables) : round;
  }
  const rounds: Label & { role?: Role } = { name: counted.counter.name, role: done && 'tentative' };
  const body = [...partials.opening, ...countUp(rounds, done ? read(done) : first, end, each, int(packs * PACK))];
  if (done) body.push(assign(done, read(asCounted(body.at(-1)!)!.counter)));
  for (let distance = (packs * PACK) / 2; distance >= 1; distance /= 2) {
    const others = variables.map((own) => read(shuffled('shuffleXor', own, distance, body)));
    body.push(...partials.merge(others));
  }
  const merged = new Map(variables.map((own) => [own, shuffled('shuffle', own, 0, body)]));
  const label: Label & { lanes: GangShape } = { name: 'lanes', lanes: gangOf(packs) };
  return { kind: 'block', label, body: [...body, ...cloneBlock(partials.closing, undefined, merged)] };
}

/** Takes the place of a loop. `stages` has the packs of each. */
function inStages(counted: Counted, carried: Carried, stages: readonly number[]): Block {
  const code: Stmt[] = [];
  // A count past 2^31 wraps, and leaves all to the loop itself.
  const trips = named('trips', fold(op('max', tripCount(counted), int(0))), code);
  const done = hasChecks(counted.loop.body) ? variable('done', 'i32', true) : undefined;
  if (done) code.push(declare(done, int(0)));
  let first = int(0);
  for (const packs of stages) {
    const end = named('end', fold(op('and', trips, int(-packs * PACK))), code);
    const hasRounds = fold(op('lt', first, end));
    if (!isConstant(hasRounds, 0)) code.push(...guarded(hasRounds, [stage(counted, carried, packs, first, end, done)]));
    first = end;
  }
  code.push(assign(counted.counter, counterAt(counted, done ? read(done) : first)));
  const isDone = !done && trips.kind === 'const' && trips.value > 0 && trips.value % PACK === 0;
  return isDone ? code : [...code, uncounted(counted.loop)];
}

/** Whether a round that fails a check fails the same ones when it runs again, although it may have stored. */
function mayRunAgain(body: Block, memory: Memory): boolean {
  if (hasChecks(body) && someStmt(body, ({ kind }) => kind === 'atomic')) return false;
  const loads = outerAccesses(body).filter(reads);
  const isUpdate = (stmt: Stmt): boolean =>
    stmt.kind === 'store' && loads.some(({ array }) => memory.mayOverlap(array, stmt.array));
  let hasUpdated = false;
  const checksLate = someStmt(body, (stmt) => {
    hasUpdated ||= stmt.kind === 'loop' ? someStmt([stmt], isUpdate) : isUpdate(stmt);
    return hasUpdated && stmt.kind === 'check';
  });
  if (!checksLate) return true;
  const fixed = analyseUniformity(body, (expr) => expr.kind === 'load' && !memory.isFixed(expr.array));
  const isFixed = (stmt: Stmt): boolean =>
    fixed.isUniformControl(stmt) && exprsOf(stmt).every((root) => fixed.isUniform(root));
  return !someStmt(body, (stmt) => (stmt.kind === 'check' || stmt.kind === 'loop') && !isFixed(stmt));
}

/** Gives each innermost loop of unknown length a plain copy for short runs, which then skip all that long ones need. */
function withShortRuns(body: Block): Block {
  return rewriteCounted(body, (counted) => {
    const { loop, counter } = counted;
    if (constantTrips(counted) !== undefined || hasLoops(loop.body) || !runsToEnd(loop)) return undefined;
    const [head, label]: [Stmt[], Label] = [[], { name: 'short' }];
    const trips = named('trips', tripCount(counted), head);
    const short = countUp(label, int(0), int(FEWEST_TRIPS), (done) => [
      when(op('ge', done, trips), [{ kind: 'break', label }]),
      ...iteration(bodyWithoutContinue(loop), counter, counterAt(counted, done)),
    ]);
    const last = assign(counter, counterAt(counted, trips));
    return [...head, when(op('below', trips, int(FEWEST_TRIPS)), [...short, last], [loop])];
  });
}

export function preparedForLanes(item: Block, context: Context, movesLoads: boolean): Block {
  return withShortRuns(improveItem(exposeLoops(item, context.memory), context, movesLoads));
}

/** An element that is loaded once leaves `if (x[k] < best) best = x[k]` nothing to branch for. */
function withSharedLoads(stmt: Stmt, context: Context): Stmt {
  const outcome = stmt.kind === 'loop' ? share([stmt], context) : '';
  return typeof outcome === 'string' ? stmt : outcome.body[0];
}

/** Atomics run lane by lane anyway, but for sums of floats. Each lane would need its own copy of a private array. */
function isUnfit(stmt: Stmt): boolean {
  if (stmt.kind === 'atomic') return stmt.op !== 'add' || !isFloat(stmt.array.element) || !!stmt.result;
  if (stmt.kind !== 'allocate') return false;
  return stmt.array.length?.kind !== 'const' || stmt.array.length.value > LONGEST_COPIED;
}

export class LoopLanes {
  /** `link` gives code whose library calls show what they cost. */
  constructor(
    private readonly context: Context,
    private readonly link: (body: Block) => Promise<Block>,
  ) {}

  /** In each nest of loops, the lanes go where they save the most. */
  async block(block: Block): Promise<InLanes> {
    const parts = await Promise.all(block.map((stmt) => this.#statement(stmt)));
    return { code: parts.flatMap(({ code }) => code), saving: parts.reduce((sum, { saving }) => sum + saving, 0) };
  }

  async #statement(stmt: Stmt): Promise<InLanes> {
    const times = stmt.kind === 'loop' ? likelyTrips(stmt) : stmt.kind === 'if' ? 1 / 2 : 1;
    if (times === 0) return { code: [stmt], saving: 0 };
    const inner = await Promise.all(blocksOf(stmt).map((block) => this.block(block)));
    const saving = times * inner.reduce((sum, part) => sum + part.saving, 0);
    const counted = asCounted(stmt);
    const own = counted && times >= FEWEST_TRIPS && (await this.#loop(counted));
    return own && own.saving > saving ? own : { code: [mapBlocks(stmt, () => inner.shift()!.code)], saving };
  }

  /** A search would lose its early end. */
  async #loop(source: Counted): Promise<InLanes | undefined> {
    if (!runsToEnd(source.loop) || someStmt(source.loop.body, isUnfit)) return undefined;
    const parallel = parallelise(source, this.context.memory);
    if (typeof parallel === 'string') return undefined;
    let saving = costAlone(await this.link([source.loop]));
    const code: Stmt[] = [];
    for (const stmt of parallel.code.map((each) => withSharedLoads(each, this.context))) {
      const [counted, carried] = [asCounted(stmt), stmt.kind === 'loop' && parallel.loops.get(stmt.label)];
      if (!counted || !carried) {
        code.push(stmt);
        continue;
      }
      if (!mayRunAgain(counted.loop.body, this.context.memory)) return undefined;
      const partials = new Partials(counted, carried);
      const loop = countUp('', int(0), int(1), (number) => partials.iteration(op('add', number, LANE)));
      const round = await this.link(orderIndexes([...partials.opening, ...loop, ...partials.closing], gangOf(1)));
      const divergence = new Divergence(round, gangOf(1));
      const { alone, inGang } = payoffOf(round, divergence);
      const trips = likelyTrips(counted.loop);
      const packs = Math.min(
        packsFor(round, divergence),
        2 ** Math.floor(Math.log2(MOST_PARTS / partials.variables.length)),
      );
      const merging = (1 + partials.variables.length) * LANE_COSTS.merge;
      saving -= (trips - (trips % PACK)) * inGang + (trips % PACK) * alone + merging;
      code.push(...inStages(counted, carried, packs > 1 ? [packs, 1] : [1]));
    }
    return { code, saving };
  }
}
