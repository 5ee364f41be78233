/**
 * Cuts the sum of a product that has too few tiles for the device, such as the covariances of a few long columns. Each run of
 * terms is a product of its own, along the range's third dimension. A follower adds up their results, and finishes the items.
 */
import { mapTriple, type Schedule, shapeOf } from '../../../../format/src/contracts/schedule.js';
import type { Launch, Triple } from '../../../../format/src/formula.js';
import {
  assign,
  builtin,
  constant,
  countUp,
  declare,
  int,
  load,
  plus,
  read,
  store,
  times,
  unsigned,
  variable,
} from '../../ir/build.js';
import { DIMENSIONS, replaceBuiltins } from '../../ir/ids.js';
import { constantTrips, counterAt } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Stmt } from '../../ir/nodes.js';
import { accessesIn, rewriteStmts, stmtsIn, writes } from '../../ir/walk.js';
import { asCounted, type Counted } from '../../loops/iterations.js';
import { parallelise } from '../../loops/parallel/index.js';
import { Partials } from '../../loops/parallel/partials.js';
import { simplifyBlock } from '../../simplify/index.js';
import type { GpuContext } from '../context.js';
import { product } from '../grid.js';
import { launchOver } from '../launch.js';
import { FULL_THREADS } from '../search/space.js';

/** Tiles that fill a large device, and the items along each side of one. */
const [TILES, SIDE] = [512, 64];
/** The fewest items along each side, runs, and terms in a run. */
const LEAST = { usual: [16, 4, 256], eager: [2, 2, 32] };

/** One of the two kernels. */
export interface Stage {
  readonly item: Block;
  readonly context: GpuContext;
  readonly launch: Launch;
}

export interface CutSum {
  readonly runs: number;
  readonly first: Stage;
  readonly follower: Stage & { readonly schedule: Schedule };
}

/** The item's one loop, if nothing up to its end has an effect. */
function soleLoop(item: Block): Counted | undefined {
  const stmts = stmtsIn(item);
  const [loop, other] = stmts.filter(({ kind }) => kind === 'loop');
  const isEffect = ({ kind }: Stmt): boolean => ['store', 'atomic', 'allocate'].includes(kind);
  const mayFault = stmts.some(({ kind }) => kind === 'check' || kind === 'log');
  if (!loop || other || mayFault || stmts.slice(0, stmts.indexOf(loop)).some(isEffect)) return undefined;
  return accessesIn([loop]).some(writes) ? undefined : asCounted(loop);
}

function stageOf(item: Block, size: Triple, context: GpuContext): Stage {
  const launch = launchOver(size);
  return { item: simplifyBlock(item), launch, context: { ...context, shape: shapeOf(launch, true), scratchBytes: 0 } };
}

export function cutSum(item: Block, context: GpuContext): CutSum | undefined {
  const { shape, axes, memory, eager, device, scratchBytes = 0 } = context;
  const [counted, size] = [soleLoop(item), shape.whole && shape.size];
  const trips = counted && constantTrips(counted);
  if (!size || !trips || product(size) > FULL_THREADS || (device.software && !eager)) return undefined;
  const [width, height, depth] = axes.map((d) => size[d]);
  const [side, fewest, shortest] = LEAST[eager ? 'eager' : 'usual'];
  const most = Math.floor(
    Math.min(trips / shortest, TILES / (Math.ceil(width / SIDE) * Math.ceil(height / SIDE) * depth)),
  );
  if (Math.min(width, height) < side || most < fewest) return undefined;
  const parallel = parallelise(counted, memory);
  const carried = typeof parallel !== 'string' && parallel.code.length === 1 && parallel.loops.get(counted.loop.label);
  if (!carried || carried.selections.length > 0) return undefined;

  // Runs are whole vectors, and leave the follower as few terms as can be.
  const lengthFor = (runs: number): number => 4 * Math.floor(trips / runs / 4);
  const [runs] = Array.from({ length: Math.ceil(most / 4) }, (_, i) => most - i).sort(
    (a, b) => b * lengthFor(b) - a * lengthFor(a),
  );
  const [length, count] = [lengthFor(runs), product(size)];
  const partials = new Partials(asCounted(parallel.code[0])!, carried);
  const arrays = partials.variables.flatMap(({ name, type }): IrArray[] =>
    type === 'f32' || type === 'i32' || type === 'u32'
      ? [{ name: `${name}_runs`, element: type, space: 'global', length: int(runs * count), scratch: true }]
      : [],
  );
  if (arrays.length < partials.variables.length || 4 * runs * count * arrays.length > scratchBytes) return undefined;

  const ids = DIMENSIONS.map((d) => builtin('globalId', d));
  const cellOf = (run: Expr): Expr => axes.reduceRight((outer, d) => plus(times(outer, size[d]), ids[d]), run);
  const last = assign(counted.counter, counterAt(counted, int(trips)));
  const replacing = (code: Block, others: (stmt: Stmt) => Stmt | Block): Block =>
    rewriteStmts(item, (stmt) => (stmt === counted.loop ? [...partials.opening, ...code, last] : others(stmt)));

  const run = variable('run', 'i32');
  const summing = replacing(
    [
      ...countUp('term', int(0), int(length), (term) => partials.iteration(plus(times(read(run), length), term))),
      ...partials.variables.map((each, i) => store(arrays[i], cellOf(read(run)), read(each), true)),
    ],
    (stmt) => {
      if (stmt.kind === 'atomic' && stmt.result) return declare(stmt.result, constant(stmt.result.type, 0));
      return stmt.kind === 'store' || stmt.kind === 'atomic' ? [] : stmt;
    },
  );
  const deep = ids[axes[2]];
  const first = [
    declare(run, unsigned('div', deep, int(depth))),
    ...replaceBuiltins(summing, { globalId: ids.with(axes[2], unsigned('rem', deep, int(depth))) }),
  ];
  // Both kernels must take the same way to the loop.
  if (accessesIn(simplifyBlock(first)).some(({ kind, array }) => kind === 'load' && !memory.isFixed(array)))
    return undefined;
  const finishing = replacing(
    [
      ...countUp('run', int(0), int(runs), (each) =>
        partials.merge(arrays.map((array) => load(array, cellOf(each), true))),
      ),
      ...countUp('term', int(runs * length), int(trips), (term) => partials.iteration(term)),
      ...partials.closing,
    ],
    (stmt) => stmt,
  );
  const axisAt = (axis: number) => ({ dimension: axes[axis], threads: axis === 0 ? 32 : 1, steps: 1, lanes: 1 });
  return {
    runs,
    first: stageOf(
      first,
      mapTriple((d) => size[d] * (d === axes[2] ? runs : 1)),
      context,
    ),
    follower: {
      ...stageOf(finishing, size, context),
      schedule: { range: [axisAt(0), axisAt(1), axisAt(2)], loop: { unroll: 16, staged: 0 } },
    },
  };
}
