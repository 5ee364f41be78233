/** Prints the `js` value of a descriptor: see `format/src/contracts/js.ts`. */
import { mapTriple } from '../../../../format/src/contracts/schedule.js';
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { KernelTree } from '../../../../format/src/tree/nodes.js';
import { chooseAxes, isGlobalId, type Axes } from '../../analysis/axes.js';
import { Plan } from '../../analysis/plan.js';
import { needsUserGroups } from '../../ir/ids.js';
import type { Block, IrKernel, Site } from '../../ir/nodes.js';
import { hasExpr, visitExprs } from '../../ir/walk.js';
import { unroll } from '../../loops/unroll.js';
import { inputUses, likelyKinds, lowerGeneral } from '../../lower/index.js';
import { likelyKernel, likelySharing } from '../../lower/likely.js';
import { printLoader } from './body.js';
import { braces, literal, type Line } from './code.js';
import { withFloatTotals } from './float-totals.js';
import { interleaveItems } from './interleave.js';
import { kindsInPlace, Lists, withRowIndexes } from './lists.js';
import { Places } from './places.js';

export interface EmittedJs {
  /** One expression with no free names. It means the same as JavaScript and as TypeScript. */
  readonly code: string;
  /** Lines and columns count from 0. A line without a mapping stands for no source. */
  readonly mappings: readonly { line: number; column: number; site: Site }[];
}

/** V8 does not unroll. Copies of more than a few light iterations would swell every bundle. */
const UNROLL_LIMITS = { trips: 4, weight: 40 };

function properties(values: object): Line[] {
  return Object.entries(values).map(([key, value]) => ({ text: `${key}: ${literal(value)},` }));
}

/** The kernel for these kinds without the checks that a correct call is expected to meet, and the terms of its use. */
function specialised(tree: KernelTree, kinds: readonly InputKind[]): { kernel: IrKernel; rank: number; terms: Line[] } {
  const plan = new Plan(likelyKernel(tree, kinds));
  const { proven, steps, holds } = plan.likely();
  const alsoWhole = likelyKinds(tree).alsoWhole.flatMap((also, input) => (also ? [input] : []));
  const kernel = plan.specialise(proven);
  const rank = rankOf(kernel.body);
  return { kernel, rank, terms: properties({ kinds, alsoWhole, steps, holds, rank }) };
}

function printInPlace(tree: KernelTree, likely: ReturnType<typeof specialised>, places: Places): Line[] {
  const usual = likelyKinds(tree).kinds;
  const kinds = needsUserGroups(likely.kernel.body) ? undefined : kindsInPlace(tree, inputUses(tree), usual);
  if (!kinds) return [];
  const { kernel, rank, terms } = String(kinds) === String(usual) ? likely : specialised(tree, kinds);
  const body = withRowIndexes(tree.inputs, kernel.body);
  const lists = Lists.of(tree.inputs, body);
  if (!lists) return [];
  const load = printLoader('load', { ...kernel, body }, { order: [0, 1, 2], places, hooks: false, lists, rank });
  return braces('inPlace: {', [...load, ...terms], '},');
}

export function emitJsProgram(tree: KernelTree): EmittedJs {
  const likely = specialised(tree, likelyKinds(tree).kinds);
  const { body } = unroll(likely.kernel.body, UNROLL_LIMITS);
  const order = loopOrder(body);
  const places = new Places();

  // The general body is first, because some debuggers bind a breakpoint only to a line's first copy.
  const lines = braces('{', [
    ...printLoader('general', withFloatTotals(lowerGeneral(tree), likelySharing(tree).totalled), {
      order,
      places,
      hooks: true,
      rank: 3,
    }),
    ...braces(
      'likely: {',
      [
        ...printLoader('load', { ...likely.kernel, body }, { order, places, hooks: false, rank: likely.rank }),
        ...likely.terms,
        ...properties({ inOrder: needsUserGroups(body) || !interleaveItems(body, order[0]) }),
      ],
      '},',
    ),
    ...printInPlace(tree, likely, places),
    ...properties({ order, ...places.tables }),
  ]);
  return {
    code: lines.map(({ text, depth = 0 }) => '  '.repeat(depth) + text).join('\n'),
    mappings: lines.flatMap(({ site, depth = 0 }, line) => (site ? [{ line, column: 2 * depth, site }] : [])),
  };
}

/** How many dimensions need a loop. Each loop more makes an engine take a quarter longer to optimise a small body. */
function rankOf(body: Block): number {
  let rank = needsUserGroups(body) ? 3 : 1;
  visitExprs(body, (expr) => {
    if (expr.kind === 'builtin' && ['globalId', 'localId', 'groupId'].includes(expr.name))
      rank = Math.max(rank, expr.dimension + 1);
  });
  return rank;
}

/** The order that suits a GPU's neighbouring threads suits a cache too. Unused dimensions go outside. */
function loopOrder(body: Block): Axes {
  if (needsUserGroups(body)) return [0, 1, 2];
  return chooseAxes(body, { extent: mapTriple((d) => (hasExpr(body, (expr) => isGlobalId(expr, d)) ? Infinity : 1)) });
}
