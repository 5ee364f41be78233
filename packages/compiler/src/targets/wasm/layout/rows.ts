/** Finds the rows of a gang: the axis, or the part of an id, along which items load the same vectors. */
import { mapTriple } from '../../../../../format/src/contracts/schedule.js';
import { LARGEST_GANG, MODEST_SIZE, type LayoutRequest } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { chooseAxes, type Axes } from '../../../analysis/axes.js';
import { likelyTrips, totalOf } from '../../../analysis/weight.js';
import { builtin, int, op } from '../../../ir/build.js';
import { hasLoops } from '../../../ir/loops.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import { Digits } from '../../../loops/digits.js';
import { normaliseLoops } from '../../../loops/normalise.js';
import { simplifyBlock } from '../../../simplify/index.js';
import { longAxesFirst, ROWS, rowsShareLoads } from './choose-schedule.js';
import { Divergence } from './divergence.js';
import { contextFor, type CpuContext } from './item.js';
import { digitFrom, pinQuotients, quotient, type Period } from './quotients.js';

/** Shorter rows would be mostly edges, and fewer would be mostly padding. */
export const SHORTEST_ROW = 16;
const FEWEST_ROWS = 4;
/** In a longer period, few gangs cross its end, whatever their height. */
const LONG_PERIOD = 64;

/** One item's code, and the range that it runs in. */
export interface Work {
  readonly body: Block;
  readonly context: CpuContext;
  readonly extent: Triple;
  /** Set if a range of one dimension runs as rows of this many items. */
  readonly rowLength?: number;
  /** What the body needs of every gang. */
  readonly periods: readonly Period[];
  /** Set if a gang is to have this many rows along the second of these axes. `inMemory` has them from the contiguous one on. */
  readonly tall?: { readonly rows: number; readonly axes: Axes; readonly inMemory: Axes };
}

/** The work with the rows that leave it the fewest loads, if some share any. */
function withSharingRows(work: Work): Work | undefined {
  if (!hasLoops(work.body)) return undefined;
  const { context, extent } = work;
  const inMemory = longAxesFirst(chooseAxes(work.body, { extent }), extent);
  const [across, second, third] = inMemory;
  const choices: Axes[] = [inMemory, [across, third, second]];
  const sharing = choices.flatMap((axes) => {
    const down = axes[1];
    const { body, periods } = pinQuotients(work.body, down, 2);
    const rows = [ROWS, 3, 2].find((count) =>
      periods.every(({ length }) => length >= LONG_PERIOD || length % count === 0),
    );
    if (!rows || extent[down] < ROWS) return [];
    const normalised = normaliseLoops(body, context);
    const divergence = new Divergence(normalised, { id: 'globalId', across, down });
    if (!rowsShareLoads(normalised, divergence)) return [];
    const perRow = (expr: Expr): number => (expr.kind === 'load' ? (divergence.ofExpr(expr).byRow ? 1 : 1 / rows) : 0);
    const loads = totalOf(normalised, perRow, likelyTrips);
    return [{ ...work, body, periods, tall: { rows, axes, inMemory }, loads }];
  });
  return sharing.sort((a, b) => a.loads - b.loads).at(0);
}

function asRows(digits: Digits, rowLength: number, request: LayoutRequest, { body, context }: Work): Work {
  const size: Triple = [rowLength, Math.ceil(context.likelySize[0] / rowLength), 1];
  const [column, row] = [builtin('globalId', 0), builtin('globalId', 1)];
  const split = digits.respelled((digit) =>
    digitFrom(digit, (stride) => {
      if (digit.stride >= rowLength) return quotient(row, stride / rowLength);
      return stride < rowLength ? quotient(column, stride) : int(0);
    }),
  );
  return {
    body: simplifyBlock(split),
    context: contextFor(body, { ...request, size: request.size && size }, size),
    extent: mapTriple((d) => Math.min(2 ** Math.floor(Math.log2(size[d])), LARGEST_GANG)),
    rowLength,
    periods: [],
  };
}

export function plainWork(body: Block, request: LayoutRequest, likelySize: Triple): Work {
  return { body, context: contextFor(body, request, likelySize), extent: request.extent, periods: [] };
}

/** A range of one dimension runs as rows where the kernel splits its id so: the lanes of a gang then share a row. */
export function inRows(plain: Work, request: LayoutRequest): Work {
  if (!request.longest) return plain;
  const digits = request.isFlat ? new Digits(plain.body, [MODEST_SIZE, 1, 1]) : undefined;
  let shortest: Work | undefined;
  for (const { stride } of digits?.all ?? []) {
    if (stride < SHORTEST_ROW || stride * FEWEST_ROWS > plain.context.likelySize[0]) continue;
    const work = asRows(digits!, stride, request, plain);
    const sharing = withSharingRows(work);
    if (sharing) return sharing;
    shortest ??= work;
  }
  return shortest ?? withSharingRows(plain) ?? plain;
}

/** Whether the items from the ids `first` to `first + span` all belong to the launch, whose first and last rows may be partial. */
export function liesInLaunch(rowLength: number, [x, y]: readonly Expr[], [columns, rows]: readonly number[]): Expr {
  const first = op('add', op('mul', y, int(rowLength)), x);
  const last = op('add', first, int(rows * rowLength + columns));
  return op('and', op('ge', first, builtin('start')), op('lt', last, builtin('end')));
}
