/** Lays out a kernel without groups: improves its code, chooses a schedule, and applies it. */
import { LARGEST_GANG, PACK, type LayoutRequest } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { chooseAxes, type Axes } from '../../../analysis/axes.js';
import { declare, variable } from '../../../ir/build.js';
import { DIMENSIONS, normaliseIds } from '../../../ir/ids.js';
import { runsToEnd } from '../../../ir/loops.js';
import type { Block, IrKernel, Stmt } from '../../../ir/nodes.js';
import { arraysOf, someStmt } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import { normaliseLoops } from '../../../loops/normalise.js';
import { straighten } from '../../../loops/straighten.js';
import { assumeInterior } from '../../../loops/interior.js';
import { simplifyBlock } from '../../../simplify/index.js';
import { splitAgreedRounds } from './agreed-rounds.js';
import { applySchedule, type Subject, type Versioned } from './apply-schedule.js';
import { chooseSchedule, longAxesFirst, sumsLanesInLoop, type Choice } from './choose-schedule.js';
import { Divergence } from './divergence.js';
import { ALONE } from './gang-shape.js';
import { orderIndexes } from './indexes.js';
import { apply, improveItem, isAllProven, trustChecks, withStableSums } from './item.js';
import type { Version } from './layout.js';
import { withPadding } from './padding.js';
import { costAlone, payoffOf } from './payoff.js';
import { pinQuotients, type Pinned } from './quotients.js';
import { inRows, plainWork, SHORTEST_ROW, type Work } from './rows.js';
import { shareCounters } from './shared-counters.js';
import { withoutSpelling } from './spelling.js';

/** Lanes along loops must be expected to take less than this share of the time. */
const CLEAR_GAIN = 0.9;
/** In instructions. A few items that are lighter than this take less time than their compilation. */
const LIGHT_ITEM = 500;

/** A quick test, which spares most kernels the loading of `loop-lanes.ts`. That file may yet count a loop over an array. */
function mayRunInLanes(stmt: Stmt): boolean {
  return stmt.kind === 'loop' && (stmt.count ? runsToEnd(stmt) : arraysOf([stmt]).length > 0);
}

export class Versioner {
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
      return { versions: [await this.#finish({ gangShape: ALONE, body: named })], axes: DIMENSIONS, unit: [1, 1, 1] };
    }

    const plain = plainWork(request.optimise ? apply(named, straighten) : named, request, likelySize);
    const { schedule, favourite, ...subject } = await this.#choose(this.#isLarge ? inRows(plain, request) : plain);
    const { versions, ...units } = applySchedule(schedule, subject);
    const inLanes = request.optimise && (await this.#alongLoops(named, plain, versions[0]));
    if (inLanes) return { versions: [inLanes], axes: this.#axesFor(plain.body, plain), unit: [1, 1, 1] };
    return { ...units, versions: await Promise.all(versions.map((version) => this.#finish(version))), favourite };
  }

  async #choose(work: Work): Promise<Choice & Subject> {
    const { context, tall } = work;
    const pinned = (shortest: number): Pinned =>
      tall ? pinQuotients(work.body, tall.axes[0], shortest) : { body: work.body, periods: [] };
    const improvedEdge = (): Block => this.#improve(pinned(Infinity).body, work);
    const anywhere = { work, assumptions: [], periods: [], improvedEdge };
    if (tall && this.#movesLoads) {
      const [across, down] = tall.axes;
      const padded = withPadding(
        normaliseLoops(pinned(Infinity).body, context),
        { id: 'globalId', across, down },
        context,
      );
      const choice = padded && (await this.#schedule(this.#improve(simplifyBlock(padded.body), work), work));
      if (choice && choice.schedule.range[1].lanes > 1) return { ...anywhere, ...choice, probes: padded.probes };
    }
    if (this.#isLarge) {
      const { body, periods } = pinned(SHORTEST_ROW);
      const { body: interior, assumptions } = assumeInterior(normaliseLoops(body, context), context);
      const choice =
        assumptions.length + periods.length > 0 && (await this.#schedule(this.#improve(interior, work), work));
      // A second version serves gangs, not lone items.
      if (choice && choice.favourite !== 'alone' && choice.schedule.range[0].lanes > 1)
        return { ...anywhere, ...choice, assumptions, periods };
    }
    return { ...anywhere, ...(await this.#schedule(improvedEdge(), work)) };
  }

  /** A lone item with lanes along its loops, if that is clearly faster than the rival. */
  async #alongLoops(named: Block, { context }: Work, rival: Version): Promise<Version | undefined> {
    const { gangShape } = rival;
    if (gangShape.rows > 1 || !someStmt(rival.body, mayRunInLanes)) return undefined;
    const linked = await this.#link(rival.body);
    const { alone, inGang } = payoffOf(linked, new Divergence(linked, gangShape));
    // A few items in one small gang wait for each result, and leave threads idle.
    const inGangs = gangShape === ALONE ? alone : Math.min(alone, this.#isLarge ? inGang : 2 * inGang);
    const toBeat = CLEAR_GAIN * inGangs;
    if (toBeat <= alone / PACK || (!this.#isLarge && alone < LIGHT_ITEM)) return undefined;

    const { LoopLanes, preparedForLanes } = await import('./loop-lanes.js');
    const stable = await withStableSums(this.kernel, preparedForLanes(named, context, this.#movesLoads));
    const { code, saving } = await new LoopLanes(context, (body) => this.#link(body)).block(stable);
    const before = costAlone(await this.#link(stable));
    if ((before - saving) / before >= toBeat / alone) return undefined;
    return { gangShape: ALONE, body: await this.#link(orderIndexes(code, ALONE)) };
  }

  #improve(source: Block, { context, tall }: Work): Block {
    if (!this.request.optimise) return source;
    const improved = improveItem(source, context, this.#movesLoads, tall !== undefined);
    return tall ? orderIndexes(improved, { id: 'globalId', across: tall.axes[0] }) : improved;
  }

  #axesFor(body: Block, { extent, tall }: Work): Axes {
    return tall?.axes ?? longAxesFirst(chooseAxes(body, { extent }), extent);
  }

  async #schedule(improved: Block, work: Work): Promise<Choice & Pick<Subject, 'fast'>> {
    const { request } = this;
    const { context, extent, tall } = work;
    const axes = this.#axesFor(improved, work);
    const [id, [across]] = ['globalId', axes] as const;
    const spread = { id, across };
    let body = improved;
    if (request.optimise && extent[across] > 1) {
      if (this.kernel.isDerivative) body = (await import('./own-rows.js')).withOwnRows(body, spread, context);
      body = splitAgreedRounds(shareCounters(body, spread), spread);
    }
    const mostItems = Math.min(request.mostItems, this.mostItemsFor(body));
    const likelySize = this.#isLarge ? context.likelySize : undefined;
    const room = { id, axes, extent, mostItems, rows: tall?.rows, likelySize };
    return { fast: body, ...chooseSchedule(await this.#link(body), room) };
  }

  async #link(body: Block): Promise<Block> {
    return (await linkLibrary({ ...this.kernel, body }, 'wasm')).body;
  }

  async #summedEarly(body: Block, { gangShape, isPartial }: Version): Promise<Block> {
    const suits = this.kernel.isDerivative && this.request.optimise && gangShape.packs > 1 && !isPartial;
    if (!suits || !sumsLanesInLoop(body, new Divergence(body, gangShape))) return body;
    return (await import('./lane-sums.js')).withLaneSums(body, gangShape);
  }

  async #finish(version: Version): Promise<Version> {
    const { gangShape, columns } = version;
    const ordered = (body: Block): Block =>
      this.request.optimise ? withoutSpelling(orderIndexes(body, gangShape)) : body;
    const [test] = version.test ? await this.#link([declare(variable('', 'bool'), version.test)]) : [];
    return {
      ...version,
      body: await this.#link(
        await this.#summedEarly(ordered(await withStableSums(this.kernel, version.body)), version),
      ),
      test: test?.kind === 'let' ? test.value : undefined,
      columns: columns && { ...columns, panels: await this.#link(columns.panels) },
    };
  }
}
