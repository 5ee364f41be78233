/** Lays out a kernel without groups: large gangs for the inside of the range, and ever smaller ones for its edges. */
import type { Triple } from '../../analysis/formula.js';
import { builtin, declare, read, variable, when } from '../../ir/build.js';
import type { Block, Expr, IrKernel } from '../../ir/nodes.js';
import { someStmt } from '../../ir/walk.js';
import { chooseAxes } from '../gpu/axes.js';
import { mapTriple } from '../gpu/contract.js';
import { allOf } from '../gpu/grid.js';
import { DIMENSIONS, normaliseIds } from '../gpu/ids.js';
import type { Context } from '../gpu/optimise/context.js';
import { assumeInterior, interiorTest } from '../gpu/optimise/interior.js';
import { straighten } from '../gpu/optimise/straighten.js';
import { linkLibrary } from '../link-library.js';
import { simplifyBlock } from '../simplify.js';
import { chooseFormations, longAxesFirst } from './choose-formation.js';
import { ALONE, lanesOf, LARGEST_GANG, type Formation } from './formation.js';
import { apply, contextFor, improveItem, isAllProven, rebased, trustChecks } from './item.js';
import { FIRST_IDS, type Layout, type LayoutRequest, type Rank } from './layout.js';
import { withPanels } from './panels.js';
import { asRows, liesInLaunch } from './rows.js';

export type Ranked = Pick<Layout, 'ranks' | 'axes' | 'unit' | 'rowLength' | 'favourite'>;

/** A column's panels are filled once for this many rows at most, and for a share of the range's at least. */
const MOST_PANEL_ROWS = 64;
const FEWEST_COLUMN_UNITS = 4;

/** One item's code, and the range that it runs in. */
interface Work {
  readonly body: Block;
  readonly context: Context;
  readonly extent: Triple;
  readonly rowLength?: number;
}

function workOf(body: Block, request: LayoutRequest, likelySize: Triple, mayBeRows: boolean): Work {
  const context = contextFor(body, request, likelySize);
  const rows = mayBeRows && asRows(body, context);
  if (!rows) return { body, context, extent: request.extent };
  const size: Triple = [rows.rowLength, Math.ceil(likelySize[0] / rows.rowLength), 1];
  const extent = mapTriple((d) => Math.min(2 ** Math.floor(Math.log2(size[d])), LARGEST_GANG));
  return { ...rows, context: contextFor(body, request, size), extent };
}

/** By dimension: how far a gang's last item lies from its first. */
function spanOf(formation: Formation): number[] {
  return DIMENSIONS.map((d) =>
    d === formation.across ? lanesOf(formation) - 1 : d === formation.down ? formation.rows - 1 : 0,
  );
}

async function link(kernel: IrKernel, rank: Rank): Promise<Rank> {
  const linked = async (body: Block): Promise<Block> => (await linkLibrary({ ...kernel, body }, 'wasm')).body;
  const [test] = rank.test ? await linked([declare(variable('', 'bool'), rank.test)]) : [];
  return {
    formation: rank.formation,
    body: await linked(rank.body),
    test: test?.kind === 'let' ? test.value : undefined,
    panels: rank.panels && (await linked(rank.panels)),
  };
}

function addPanels(rank: Rank, context: Context): Rank {
  const { panels, body } = withPanels(rank.body, rank.formation, context);
  if (panels.length === 0) return rank;
  return rank.formation.rows > 1 ? { ...rank, body, panels } : { ...rank, body: [...panels, ...body] };
}

export async function inRanks(
  kernel: IrKernel,
  request: LayoutRequest,
  likelySize: Triple,
  mostItemsFor: (body: Block) => number,
): Promise<Ranked> {
  const movesLoads = kernel.options.unchecked === true || isAllProven(kernel.body);
  const named = simplifyBlock(normaliseIds(movesLoads ? kernel.body : trustChecks(kernel.body), request, false));
  // Lone items, in the order of the range, make each thread's first lines the ones to print.
  if (someStmt(named, (stmt) => stmt.kind === 'log')) {
    return { ranks: [await link(kernel, { formation: ALONE, body: named })], axes: DIMENSIONS, unit: [1, 1, 1] };
  }

  const { optimise } = request;
  const isLarge = optimise && request.mostItems === LARGEST_GANG;
  const { body, context, extent, rowLength } = workOf(
    optimise ? apply(named, straighten) : named,
    request,
    likelySize,
    isLarge && request.isFlat && request.isModest,
  );
  const { body: inside, assumptions } = isLarge
    ? assumeInterior(rebased(body, context), context)
    : { body, assumptions: [] };
  const fast = optimise ? improveItem(inside, context, movesLoads) : inside;
  const axes = longAxesFirst(chooseAxes(fast, { extent }), extent);
  const [across, down] = axes;
  const room = { id: 'globalId', across, down, width: extent[across], height: extent[down] } as const;
  const mostItems = Math.min(request.mostItems, mostItemsFor(fast));
  const linkedFast = (await linkLibrary({ ...kernel, body: fast }, 'wasm')).body;
  const { formations, favourite } = chooseFormations(linkedFast, { ...room, mostItems });

  const ids = DIMENSIONS.map((d) => builtin('globalId', d));
  const edge = assumptions.length > 0 ? body : fast;
  const general = rowLength ? [when(liesInLaunch(rowLength, ids, [0, 0]), edge)] : edge;
  const testFor = (formation: Formation): Expr => {
    const [first, span] = [FIRST_IDS.map(read), spanOf(formation)];
    return allOf([
      interiorTest(assumptions, first, span),
      ...(rowLength ? [liesInLaunch(rowLength, first, span)] : []),
    ]);
  };
  const gangs = formations.slice(0, -1);
  const ranks: Rank[] =
    general === fast
      ? formations.map((formation) => ({ formation, body: fast }))
      : [
          ...gangs.map((formation) => ({ formation, body: fast, test: testFor(formation) })),
          ...formations.slice(-2).map((formation) => ({ formation, body: general })),
        ];
  if (isLarge && gangs.length > 0) ranks[0] = addPanels(ranks[0], context);

  const [{ formation, panels }] = ranks;
  const gangsHigh = Math.ceil(
    Math.min(MOST_PANEL_ROWS, context.shape.size![down] / FEWEST_COLUMN_UNITS) / formation.rows,
  );
  const unit: Triple = [lanesOf(formation), formation.rows * (panels ? gangsHigh : 1), 1];
  return { ranks: await Promise.all(ranks.map((rank) => link(kernel, rank))), axes, unit, rowLength, favourite };
}
