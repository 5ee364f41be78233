/** Applies a schedule: from one item's code to the versions that run the inside of the range and its edges. */
import { mapTriple, type Schedule } from '../../../../../format/src/contracts/schedule.js';
import { allOf, builtin, isConstant, TRUE, when } from '../../../ir/build.js';
import { DIMENSIONS } from '../../../ir/ids.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import { interiorTest, type Assumption } from '../../../loops/interior.js';
import { gangsOf, lanesOf, type GangShape } from './gang-shape.js';
import { collapseNests } from './indexes.js';
import type { Layout, Version } from './layout.js';
import { withPanels } from './panels.js';
import { liesInPeriods, periodAlong, type Period } from './quotients.js';
import { liesInLaunch, type Work } from './rows.js';

export type Versioned = Pick<Layout, 'versions' | 'axes' | 'gangAxes' | 'unit' | 'rowLength' | 'favourite'>;

/** What a schedule is applied to. */
export interface Subject {
  readonly work: Work;
  /** The code for most gangs, and what it needs of them beyond the work's own periods. */
  readonly fast: Block;
  readonly assumptions: readonly Assumption[];
  readonly periods: readonly Period[];
  readonly probes?: Version['probes'];
  /** Gives improved code that needs none of these. */
  improvedEdge(): Block;
}

const FIRST_IDS = DIMENSIONS.map((d) => builtin('tileFirst', d));
const IDS = DIMENSIONS.map((d) => builtin('globalId', d));

/** By dimension: how far a gang's last item lies from its first. */
function spanOf(gangShape: GangShape): number[] {
  return DIMENSIONS.map((d) =>
    d === gangShape.across ? lanesOf(gangShape) - 1 : d === gangShape.down ? gangShape.rows - 1 : 0,
  );
}

/** Gives loops their panels, and sends gangs down columns. */
function staged(version: Version, { range: [, down], loop }: Schedule, { work, periods }: Subject): Version {
  if (loop.staged === 0) return version;
  const { gangShape } = version;
  const { panels, body } = withPanels(version.body, gangShape, work.context, loop.staged);
  const key = periodAlong([...work.periods, ...periods], gangShape.down);
  if (gangShape.rows > 1)
    return { ...version, body: collapseNests(body, gangShape, work.context.memory), columns: { panels, key } };
  return { ...version, body: [...panels, ...body], columns: down.steps > 1 ? { panels: [], key } : undefined };
}

export function applySchedule(schedule: Schedule, subject: Subject): Versioned {
  const { work, fast, assumptions, periods, probes } = subject;
  const { rowLength } = work;
  const gangs = gangsOf(schedule, 'globalId');
  const [first] = gangs;
  const hasInterior = assumptions.length + periods.length > 0;

  function versionOf(gangShape: GangShape, body: Block, isInside: boolean, testsLaunch = true): Version {
    const span = spanOf(gangShape);
    const tests: Expr[] = [
      isInside ? interiorTest(assumptions, FIRST_IDS, span) : TRUE,
      liesInPeriods([...work.periods, ...(isInside ? periods : [])], span),
      rowLength && testsLaunch ? liesInLaunch(rowLength, FIRST_IDS, span) : TRUE,
    ];
    const test = allOf(tests);
    return { gangShape, body, test: isConstant(test, 1) ? undefined : test, isPartial: gangShape.rows > 1 };
  }

  const edge = hasInterior || probes ? work.body : fast;
  const general = rowLength ? [when(liesInLaunch(rowLength, IDS, [0, 0]), edge)] : edge;
  const last = gangs.slice(-2).map((gangShape) => versionOf(gangShape, general, false, false));
  const inside = gangs.slice(0, hasInterior || rowLength ? -1 : -2).map((gang) => versionOf(gang, fast, true));
  // Rows share so much that they pay at the edges too, under masks.
  if (first.rows > 1) inside.splice(1, 1, ...(hasInterior ? [versionOf(first, subject.improvedEdge(), false)] : []));
  const versions = [...inside, ...last];
  versions[0] = staged({ ...versions[0], probes }, schedule, subject);

  const { range } = schedule;
  const gangAxes = [range[0].dimension, range[1].dimension, range[2].dimension] as const;
  // Units count through memory in order, so that a stretch of them touches a stretch of each array.
  const axes = work.tall?.inMemory ?? gangAxes;
  const unit = mapTriple((axis) => {
    const { lanes, steps } = range[gangAxes.indexOf(axes[axis])];
    return lanes * steps;
  });
  return { versions, axes, gangAxes, unit, rowLength };
}
