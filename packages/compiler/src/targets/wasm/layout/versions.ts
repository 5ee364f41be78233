/** Lays out a kernel without groups: large gangs for the inside of the range, and ever smaller ones for its edges. */
import { mapTriple } from '../../../../../format/src/contracts/schedule.js';
import { LARGEST_GANG, type LayoutRequest } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { chooseAxes, FAR, type Axes } from '../../../analysis/axes.js';
import { allOf, builtin, declare, read, TRUE, variable, when } from '../../../ir/build.js';
import { DIMENSIONS, normaliseIds } from '../../../ir/ids.js';
import type { Block, Dimension, Expr, IrKernel } from '../../../ir/nodes.js';
import { someStmt, visitAccesses } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import { normaliseLoops } from '../../../loops/normalise.js';
import { straighten } from '../../../loops/straighten.js';
import { assumeInterior, interiorTest } from '../../../loops/interior.js';
import { simplifyBlock } from '../../../simplify/index.js';
import { splitAgreedRounds } from './agreed-rounds.js';
import { chooseGangs, longAxesFirst, type Choice } from './choose-gangs.js';
import { Divergence } from './divergence.js';
import { ALONE, lanesOf, type GangShape } from './gang-shape.js';
import { type CpuContext, apply, contextFor, improveItem, isAllProven, trustChecks, withStableSums } from './item.js';
import { FIRST_IDS, type Layout, type Version } from './layout.js';
import { withPanels } from './panels.js';
import { asRows, liesInLaunch } from './rows.js';

export type Versioned = Pick<Layout, 'versions' | 'axes' | 'unit' | 'rowLength' | 'favourite'>;

/** A unit that is a column has this many rows, or fewer if the range would be only a few of them high. */
const MOST_COLUMN_ROWS = 64;
const FEWEST_COLUMN_UNITS = 4;

/** One item's code, and the range that it runs in. */
interface Work {
  readonly body: Block;
  readonly context: CpuContext;
  readonly extent: Triple;
  readonly rowLength?: number;
}

function workOf(body: Block, request: LayoutRequest, likelySize: Triple, mayBeRows: boolean): Work {
  const context = contextFor(body, request, likelySize);
  const rows = mayBeRows && asRows(body, context);
  if (!rows) return { body, context, extent: request.extent };
  const size: Triple = [rows.rowLength, Math.ceil(likelySize[0] / rows.rowLength), 1];
  const extent = mapTriple((d) => Math.min(2 ** Math.floor(Math.log2(size[d])), LARGEST_GANG));
  return { ...rows, context: contextFor(body, { ...request, size: request.size && size }, size), extent };
}

/** By dimension: how far a gang's last item lies from its first. */
function spanOf(gangShape: GangShape): number[] {
  return DIMENSIONS.map((d) =>
    d === gangShape.across ? lanesOf(gangShape) - 1 : d === gangShape.down ? gangShape.rows - 1 : 0,
  );
}

async function link(kernel: IrKernel, version: Version): Promise<Version> {
  const linked = async (body: Block): Promise<Block> => (await linkLibrary({ ...kernel, body }, 'wasm')).body;
  const [test] = version.test ? await linked([declare(variable('', 'bool'), version.test)]) : [];
  return {
    gangShape: version.gangShape,
    body: await linked(await withStableSums(kernel, version.body)),
    test: test?.kind === 'let' ? test.value : undefined,
    columns: version.columns && { panels: await linked(version.columns.panels) },
  };
}

/** Whether some access is scattered across a gang but dense down a column, as in a transposition. */
function transposes(body: Block, { id, across }: GangShape, down: Dimension): boolean {
  const [acrossShapes, downShapes] = [across, down].map((d) => new Divergence(body, { id, across: d }));
  let found = false;
  visitAccesses(body, ({ array, index }) => {
    const isScattered = Math.abs(acrossShapes.ofExpr(index).stride ?? Infinity) >= FAR;
    found ||= array.space === 'global' && isScattered && downShapes.ofExpr(index).stride === 1;
  });
  return found;
}

/** Sends gangs down columns where that keeps their data in the cache, and gives loops their panels. */
function forTheCache(version: Version, context: CpuContext, down: Dimension): Version {
  const { gangShape } = version;
  const { panels, body } = withPanels(version.body, gangShape, context);
  if (panels.length > 0 && gangShape.rows > 1) return { ...version, body, columns: { panels } };
  const columns = context.likelySize[down] > 1 && transposes(body, gangShape, down) ? { panels: [] } : undefined;
  return { ...version, body: panels.length > 0 ? [...panels, ...body] : body, columns };
}

interface Improved extends Choice {
  readonly body: Block;
  readonly axes: Axes;
}

class Versioner {
  readonly #movesLoads: boolean;
  readonly #isLarge: boolean;

  constructor(
    private readonly kernel: IrKernel,
    private readonly request: LayoutRequest,
    private readonly mostItemsFor: (body: Block) => number,
  ) {
    this.#movesLoads = kernel.options.unchecked === true || isAllProven(kernel.body);
    this.#isLarge = request.optimise && request.mostItems === LARGEST_GANG;
  }

  async layOut(likelySize: Triple): Promise<Versioned> {
    const { kernel, request } = this;
    const named = simplifyBlock(
      normaliseIds(this.#movesLoads ? kernel.body : trustChecks(kernel.body), request, false),
    );
    // Lone items, in the order of the range, make each thread's first lines the ones to print.
    if (someStmt(named, (stmt) => stmt.kind === 'log')) {
      return { versions: [await link(kernel, { gangShape: ALONE, body: named })], axes: DIMENSIONS, unit: [1, 1, 1] };
    }

    const straight = request.optimise ? apply(named, straighten) : named;
    const work = workOf(straight, request, likelySize, this.#isLarge && request.isFlat && request.isModest);
    const { versions, axes, favourite } = await this.#versionsFor(work);
    const [first] = versions;
    if (this.#isLarge && first.gangShape !== ALONE) versions[0] = forTheCache(first, work.context, axes[1]);

    const { rows } = first.gangShape;
    const columnRows = Math.min(MOST_COLUMN_ROWS, work.context.likelySize[axes[1]] / FEWEST_COLUMN_UNITS);
    const unit: Triple = [lanesOf(first.gangShape), rows * (versions[0].columns ? Math.ceil(columnRows / rows) : 1), 1];
    return {
      versions: await Promise.all(versions.map((version) => link(kernel, version))),
      axes,
      unit,
      rowLength: work.rowLength,
      favourite,
    };
  }

  async #versionsFor(work: Work): Promise<Pick<Versioned, 'axes' | 'favourite'> & { versions: Version[] }> {
    const { body, context, rowLength } = work;
    const interior = this.#isLarge ? assumeInterior(normaliseLoops(body, context), context) : undefined;
    const inside = interior?.assumptions.length ? await this.#improve(interior.body, work) : undefined;
    // A second version serves gangs, not lone items.
    const assumptions = inside && inside.favourite !== 'alone' ? interior!.assumptions : [];
    const {
      gangShapes,
      body: fast,
      axes,
      favourite,
    } = assumptions.length > 0 ? inside! : await this.#improve(body, work);
    if (assumptions.length === 0 && !rowLength)
      return { versions: gangShapes.map((gangShape) => ({ gangShape, body: fast })), axes, favourite };

    const ids = DIMENSIONS.map((d) => builtin('globalId', d));
    const edge = assumptions.length > 0 ? body : fast;
    const general = rowLength ? [when(liesInLaunch(rowLength, ids, [0, 0]), edge)] : edge;
    const testFor = (gangShape: GangShape): Expr => {
      const [first, span] = [FIRST_IDS.map(read), spanOf(gangShape)];
      return allOf([interiorTest(assumptions, first, span), rowLength ? liesInLaunch(rowLength, first, span) : TRUE]);
    };
    const versions = [
      ...gangShapes.slice(0, -1).map((gangShape) => ({ gangShape, body: fast, test: testFor(gangShape) })),
      ...gangShapes.slice(-2).map((gangShape) => ({ gangShape, body: general })),
    ];
    return { versions, axes, favourite };
  }

  /** Improves some code, and chooses its gangs. */
  async #improve(source: Block, { context, extent }: Work): Promise<Improved> {
    const { kernel, request } = this;
    const improved = request.optimise ? improveItem(source, context, this.#movesLoads) : source;
    const axes = longAxesFirst(chooseAxes(improved, { extent }), extent);
    const [id, [across, down]] = ['globalId', axes] as const;
    const body = request.optimise && extent[across] > 1 ? splitAgreedRounds(improved, { id, across }) : improved;
    const mostItems = Math.min(request.mostItems, this.mostItemsFor(body));
    const linked = await linkLibrary({ ...kernel, body }, 'wasm');
    return {
      body,
      axes,
      ...chooseGangs(linked.body, { id, across, down, width: extent[across], height: extent[down], mostItems }),
    };
  }
}

export function inVersions(
  kernel: IrKernel,
  request: LayoutRequest,
  likelySize: Triple,
  mostItemsFor: (body: Block) => number,
): Promise<Versioned> {
  return new Versioner(kernel, request, mostItemsFor).layOut(likelySize);
}
