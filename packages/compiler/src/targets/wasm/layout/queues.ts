/**
 * Threads that take numbers from one counter spend their time passing its cache line round. So each thread queues its
 * additions, and takes the numbers for thousands of them with one atomic.
 */
import { LARGEST_GANG, type LayoutRequest } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import {
  allOf,
  declare,
  int,
  lengthOf,
  load,
  named,
  op,
  plus,
  read,
  store,
  variable,
  when,
} from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import type { Block, Expr, IrArray, Stmt } from '../../../ir/nodes.js';
import { rewriteStmts, someStmt } from '../../../ir/walk.js';
import { deferAdditions, type Deferred, isDeferred } from '../../../loops/deferral/index.js';
import { addTo, type Entry, Queue, type Scattering } from '../../../loops/deferral/queue.js';
import type { Context } from '../../../loops/context.js';
import { contextFor } from './item.js';
import { HAS_RIVALS, type Layout, type Version } from './layout.js';

/** The records stay in the first-level cache. */
const QUEUED = 2048;
/** Where items choose among counters, there should be several records for each. Longer arrays are updated directly. */
const [SCATTERED, MOST_BINS] = [16384, 4096];

const threadArray = (name: string, length: number, scratch: boolean): IrArray => ({
  name,
  element: 'i32',
  space: 'group',
  length: int(length),
  scratch,
});

/** A bin for each counter first sums its records. The first record reserves that sum, and the bin then hands out the numbers. */
function inBins(counters: readonly IrArray[]): Scattering & { arrays: IrArray[] } {
  const [bins, isReserved] = ['bins', 'isReserved'].map((name) => threadArray(name, counters.length * MOST_BINS, true));
  const binOf = ({ site, index }: Entry): Expr => plus(index, int(counters.indexOf(site.array) * MOST_BINS));
  return {
    arrays: [bins, isReserved],
    steps: [
      (entry) => [bins, isReserved].map((array) => store(array, binOf(entry), int(0))),
      (entry) => [store(bins, binOf(entry), op('add', load(bins, binOf(entry)), entry.amount))],
    ],
    take(entry, old) {
      const head: Stmt[] = [];
      const [bin, first] = [named('bin', binOf(entry), head), variable('first', 'i32')];
      const reserve = [
        ...addTo({ array: entry.site.array, index: entry.index }, load(bins, bin), first),
        store(bins, bin, read(first)),
        store(isReserved, bin, int(1)),
      ];
      return [
        ...head,
        when(op('eq', load(isReserved, bin), int(0)), reserve),
        declare(old, load(bins, bin)),
        store(bins, bin, op('add', read(old), entry.amount)),
      ];
    },
  };
}

function withQueue(version: Version, context: Context): Version {
  const deferral = deferAdditions(version.body, context);
  if (!deferral) return version;
  const { scattered } = deferral;
  const capacity = scattered.length > 0 ? SCATTERED : QUEUED;
  const [queue, scattering] = [
    new Queue(deferral, 'group', capacity),
    scattered.length > 0 ? inBins(scattered) : undefined,
  ];
  const counts = threadArray('queued', 1, false);
  const count = load(counts, int(0), true);

  function enqueue(stmt: Deferred): Block {
    const place = variable('place', 'i32');
    return [
      when(op('gt', count, int(capacity - LARGEST_GANG)), [{ kind: 'barrier', scope: 'local' }]),
      { kind: 'atomic', op: 'add', array: counts, index: int(0), operands: [int(1)], result: place, inBounds: true },
      ...queue.put(stmt, read(place)),
    ];
  }

  const queued = rewriteStmts(deferral.body, (stmt) => (isDeferred(stmt) ? enqueue(stmt) : stmt));
  const pays = allOf([read(HAS_RIVALS), ...scattered.map((array) => op('le', lengthOf(array), int(MOST_BINS)))]);
  const records = variable('records', 'i32');
  const draining = [...queue.drainAlone(read(records), scattering), store(counts, int(0), int(0), true)];
  return {
    ...version,
    body: [when(pays, queued, cloneBlock(version.body))],
    queue: {
      arrays: [counts, ...queue.arrays, ...(scattering?.arrays ?? [])],
      drain: [declare(records, count), when(op('gt', read(records), int(0)), draining)],
    },
  };
}

/** Only the versions that may run most of the items get one. */
export function withQueues(
  { versions, favourite, rowLength }: Pick<Layout, 'versions' | 'favourite' | 'rowLength'>,
  request: LayoutRequest,
  likelySize: Triple,
): Version[] {
  return versions.map((version, i) => {
    const isMain = i === 0 || (favourite && i === versions.length - 1);
    if (!isMain || someStmt(version.body, ({ kind }) => kind === 'log')) return version;
    const context = contextFor(version.body, request, likelySize);
    const { shape } = context;
    const isFlat = request.isFlat && !rowLength;
    return withQueue(version, isFlat ? { ...context, shape: { ...shape, extent: [shape.extent[0], 1, 1] } } : context);
  });
}
