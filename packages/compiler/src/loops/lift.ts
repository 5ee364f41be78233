/**
 * The pass `lift`. An item that works out a whole row of results, such as all the channels of a pixel, becomes an item for
 * each. That pays where the new items form a product or a transposition, or walk a sparse row side by side.
 */
import type { Triple } from '../../../format/src/formula.js';
import { strideEstimator } from '../analysis/axes.js';
import { likelyTrips, weightOf } from '../analysis/weight.js';
import { builtin, int, isRead, unsigned, variable } from '../ir/build.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import { constantTrips } from '../ir/loops.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { accessesIn, someStmt } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import type { Context } from './context.js';
import { iteration } from './iterations.js';
import { MAX_SIZE, regroup, type Reshaped } from './regroup.js';
import { type Slices, slicesOf } from './slices.js';

/** The fewest items along each side of a product, and in all, that fill its tiles and a device. */
const [MIN_SIDE, MIN_ITEMS] = [32, 2 ** 17];
/** The fewest neighbours whose loads are worth joining. */
const MIN_WALKERS = 8;
/** How many times its work the slices of an item may do in all. */
const MAX_REPEATED = 4;

const NUMBER = variable('number', 'i32');

/** The user's item that a walker belongs to. */
export const itemOfWalker = (ids: readonly Expr[]): Expr[] => [ids[1], ids[2], int(0)];

function cheapSlices(item: Block, context: Context): Slices | undefined {
  const slices = slicesOf(item, NUMBER, context);
  const work = (body: Block): number => weightOf(body, likelyTrips);
  return slices && (context.eager || slices.count * work(slices.body) <= MAX_REPEATED * work(item))
    ? slices
    : undefined;
}

function withIds({ body }: Slices, number: Expr, globalId: readonly Expr[]): Block {
  return simplifyBlock(iteration(replaceBuiltins(body, { globalId }), NUMBER, number));
}

/** The slice's number becomes the lowest digit of the first id, which `regroup` sorts with the others. */
function asProduct(slices: Slices, [width, ...others]: Triple, context: Context): Reshaped | undefined {
  const size: Triple = [width * slices.count, ...others];
  if (size[0] > MAX_SIZE) return undefined;
  const [id, count] = [builtin('globalId'), int(slices.count)];
  const body = withIds(slices, unsigned('rem', id, count), [unsigned('div', id, count)]);
  const finer = cheapSlices(body, context);
  const found =
    (finer && asProduct(finer, size, context)) ??
    regroup(body, { ...context, shape: { whole: true, size, extent: size } }, true);
  if (typeof found === 'string') return undefined;
  const [columns, rows, batches] = found.size;
  return context.eager || (Math.min(columns, rows) >= MIN_SIDE && columns * rows * batches >= MIN_ITEMS)
    ? found
    : undefined;
}

/** The slice's number becomes the first id, where a loop of unknown length loads neighbouring elements for neighbouring slices. */
function asWalkers(slices: Slices, [width, height, depth]: Triple, { eager }: Context): Reshaped | undefined {
  const { count, body } = slices;
  const stride = strideEstimator(body, (expr) => isRead(expr, NUMBER));
  const walksTogether = (stmt: Stmt): boolean =>
    stmt.kind === 'loop' &&
    !(stmt.count && constantTrips(stmt.count) !== undefined) &&
    accessesIn(stmt.body).some(
      ({ kind, array, index }) => kind === 'load' && array.space === 'global' && stride(index) === 1,
    );
  const suits = depth === 1 && count * width * height <= MAX_SIZE && (eager || count >= MIN_WALKERS);
  if (!suits || !someStmt(body, walksTogether)) return undefined;
  const ids = DIMENSIONS.map((d) => builtin('globalId', d));
  return {
    body: withIds(slices, ids[0], itemOfWalker(ids)),
    text: `the range runs as ${[count, width, ...(height > 1 ? [height] : [])].join(' x ')}`,
    size: [count, width, height],
    isOrdered: false,
  };
}

/** Only walkers are not `isOrdered`. */
export function lift(item: Block, context: Context): Reshaped | string {
  const { size, whole } = context.shape;
  if (!size || !whole) return "the range's size is not a suitable constant";
  // Any slice may be the one to report a fault, and only the first `throw` is right.
  if (someStmt(item, (stmt) => stmt.kind === 'log' || (stmt.kind === 'check' && stmt.fault.code === 'thrown')))
    return 'the kernel logs or throws';
  const slices = cheapSlices(item, context);
  if (!slices) return 'an item is more than independent results';
  const mayFault = someStmt(item, ({ kind }) => kind === 'check');
  const found = (mayFault ? undefined : asProduct(slices, size, context)) ?? asWalkers(slices, size, context);
  if (!found) return 'its results form no large product or transposition, and share no sparse row';
  return { ...found, text: `an item's results are items of their own, and ${found.text}` };
}
