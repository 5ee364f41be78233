/**
 * Loop distribution. In a mixture, each item loops over the components, and the reverse of one component needs only a
 * number or two from the others. So the item stages those, and the rest runs in a kernel that has the loop's counter for
 * an id. That has many more items, and each sums into one component's parameters alone.
 */
import { builtin, declare, int, plus } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { DIMENSIONS } from '../ir/ids.js';
import { hasLoops } from '../ir/loops.js';
import type { Atomic, Block, IrArray, Loop, Stmt } from '../ir/nodes.js';
import { declaredBy, visitStmts } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { extentOf, volumeOf } from './forms.js';
import { Slicer, withStagings, type Staging } from './gather/slices.js';
import { axisVariableOf, type Indexes } from './indexes.js';
import type { Items } from './items.js';
import { itemOrder } from './layout.js';
import { addReadsOf, changedBy, type Place } from './places.js';
import { sitesOf } from './sites.js';
import type { Sources } from './sources.js';

/** With fewer, another dispatch costs more than the loop. */
const LEAST_ITEMS = 64;

/** An iteration's first statements, up to the last that other iterations affect or need, and the code that can do without them. */
function partsOf(loop: Loop, targets: readonly IrArray[]): { head: Block; region: Block } {
  const serial = new Set<Place>();
  const join = (places: readonly Place[]): void =>
    places.forEach((place) => targets.includes(place as IrArray) || serial.add(place));
  const changes = (stmt: Stmt): Place[] =>
    stmt.kind === 'allocate' ? [stmt.array] : [...declaredBy(stmt), ...changedBy([stmt])];
  function isSerial(stmt: Stmt): boolean {
    const places = new Set(changes(stmt));
    visitStmts([stmt], (inner) => addReadsOf(inner, places));
    return [...places].some((place) => serial.has(place));
  }
  join(changedBy([loop]));
  const last = loop.body.findLastIndex(isSerial);
  // What the item goes on to add up before the next loop is fewer numbers to stage.
  const end = loop.body.findIndex(
    (stmt, position) => position > last && !['let', 'assign', 'allocate'].includes(stmt.kind),
  );
  const head = end < 0 ? loop.body : loop.body.slice(0, end);
  const [, ...others] = head;
  for (let known = 0; known < serial.size; join(others.filter(isSerial).flatMap(changes))) known = serial.size;
  return { head, region: [...others.filter((stmt) => !isSerial(stmt)), ...loop.body.slice(head.length)] };
}

/** The kernels that do the same, in order, if any loop suits. `main` must have been through `withAxes`, and only add to `targets`. */
export function distributed(
  { body: main, sizes }: Items,
  targets: readonly IrArray[],
  indexes: Indexes,
  sources: Sources,
): Items[] | undefined {
  const free = DIMENSIONS.find((d) => !sizes.has(d));
  const nests = sitesOf(main, (stmt): stmt is Loop => stmt.kind === 'loop').filter(({ stmt }) => hasLoops(stmt.body));
  if (free === undefined || nests.length === 0) return undefined;
  const ids = itemOrder(main, indexes).map((d) => indexes.ids.get(d)!);
  const slicer = new Slicer(main, indexes, ids, sources);
  const [stagings, moved] = [new Set<Staging>(), new Map<Stmt, Block>()];

  const later = nests.flatMap(({ stmt: loop, path }): Items[] => {
    const axis = indexes.axisOf(loop);
    if (!axis || Math.abs(loop.count!.step) !== 1) return [];
    const { head, region } = partsOf(loop, targets);
    const sums = sitesOf(region, (stmt): stmt is Atomic => stmt.kind === 'atomic');
    const isByIteration = ({ array, index }: Atomic): boolean => {
      const axes = targets.includes(array) && (indexes.axesIn(index, slicer.isFixed) ?? false);
      return axes && axes.has(axis) && indexes.itemAxes.every((id) => !axes.has(id));
    };
    if (!sums.some(({ loops }) => loops.length > 0) || !sums.every(({ stmt }) => isByIteration(stmt))) return [];
    if (volumeOf(ids) < LEAST_ITEMS || extentOf(axis) < 2 || !(volumeOf([...ids, axis]) < 2 ** 31)) return [];
    const cut = { block: [...head, { kind: 'comment', text: '' } as const], position: head.length };
    const results = sums.map(({ stmt }) => stmt.array);
    const slice = slicer.slice({
      path: [...path, cut],
      region: cloneBlock(region),
      results,
      isEarly: false,
      mayLoop: true,
    });
    if (!slice) return [];
    for (const staging of slice.stagings) stagings.add(staging);
    for (const { stmt } of sums) moved.set(stmt, []);
    const counter = declare(axisVariableOf(loop)!, plus(builtin('globalId', free), int(axis.low)));
    return [
      {
        body: simplifyBlock(cloneBlock([counter, ...slice.body])),
        sizes: new Map(sizes).set(free, int(extentOf(axis))),
      },
    ];
  });
  return later.length > 0 ? [{ body: withStagings(main, stagings, moved), sizes }, ...later] : undefined;
}
