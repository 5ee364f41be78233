/** Prints the `js` value of a descriptor: see `format/src/contracts/js.ts`. */
import { mapTriple } from '../../../../format/src/contracts/schedule.js';
import type { KernelTree } from '../../../../format/src/tree/nodes.js';
import { chooseAxes, isGlobalId, type Axes } from '../../analysis/axes.js';
import { inputsOfBoundsChecks } from '../../analysis/check-inputs.js';
import { Plan } from '../../analysis/plan.js';
import { needsUserGroups } from '../../ir/ids.js';
import type { Block, Dimension, Site } from '../../ir/nodes.js';
import { visitExprs } from '../../ir/walk.js';
import { likelyKinds, lowerGeneral } from '../../lower/index.js';
import { likelyKernel, likelySharing } from '../../lower/likely.js';
import { printLoader } from './body.js';
import { braces, literal, type Line } from './code.js';
import { withFloatTotals } from './float-totals.js';
import { interleaveItems } from './interleave.js';
import { Places } from './places.js';

export interface EmittedJs {
  /** One expression with no free names. It means the same as JavaScript and as TypeScript. */
  readonly code: string;
  /** Lines and columns count from 0. A line without a mapping stands for no source. */
  readonly mappings: readonly { line: number; column: number; site: Site }[];
}

export function emitJsProgram(tree: KernelTree): EmittedJs {
  const { kinds, alsoWhole } = likelyKinds(tree);
  const plan = new Plan(likelyKernel(tree));
  const { proven, steps, holds } = plan.likely();
  const likely = plan.specialise(proven);
  const order = loopOrder(likely.body);
  const hasLists = tree.inputs.some(({ shape }) => shape === 'list' || shape === 'rows');
  const checkInputs = hasLists && inputsOfBoundsChecks(likely.body, tree.inputs);
  const places = new Places();
  const properties = (values: object): Line[] =>
    Object.entries(values).map(([key, value]) => ({ text: `${key}: ${literal(value)},` }));

  // The general body is first, because some debuggers bind a breakpoint only to a line's first copy.
  const lines = braces('{', [
    ...printLoader('general', withFloatTotals(lowerGeneral(tree), likelySharing(tree).totalled), {
      order,
      places,
      hooks: true,
    }),
    ...braces(
      'likely: {',
      [
        ...printLoader('load', likely, { order, places, hooks: false }),
        ...properties({ kinds, alsoWhole: alsoWhole.flatMap((also, input) => (also ? [input] : [])), steps, holds }),
        ...properties(checkInputs ? { checkInputs } : {}),
        ...properties({ inOrder: needsUserGroups(likely.body) || !interleaveItems(likely.body, order[0]) }),
      ],
      '},',
    ),
    ...properties({ order, ...places.tables }),
  ]);
  return {
    code: lines.map(({ text, depth = 0 }) => '  '.repeat(depth) + text).join('\n'),
    mappings: lines.flatMap(({ site, depth = 0 }, line) => (site ? [{ line, column: 2 * depth, site }] : [])),
  };
}

/** The order that suits a GPU's neighbouring threads suits a cache too. Unused dimensions go outside. */
function loopOrder(body: Block): Axes {
  if (needsUserGroups(body)) return [0, 1, 2];
  function extentOf(dimension: Dimension): number {
    let used = false;
    visitExprs(body, (expr) => (used ||= isGlobalId(expr, dimension)));
    return used ? Infinity : 1;
  }
  return chooseAxes(body, { extent: mapTriple(extentOf) });
}
