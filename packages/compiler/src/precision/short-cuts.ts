/** The order of the short cuts, and what each is worth on each target. */
import type { Block, Expr, IrKernel } from '../ir/nodes.js';
import type { Target } from '../library/native.js';
import { shareCommon } from './common.js';
import { isDouble, isFunction, isOnDoubles } from './doubles.js';
import { narrowExactDoubles } from './exact.js';
import { filterDecisions } from './filter.js';
import { precompute, type Precomputing } from './precompute.js';
import { roundDirectly } from './direct.js';
import { roundRoughly } from './rough.js';

const isWork = (node: Expr): boolean =>
  isOnDoubles(node) && !(isDouble(node) && node.kind === 'op' && node.op === 'convert');

/** Doubles are native, and a load from a table takes an instruction for each lane. */
const ON_WASM: Precomputing = {
  builtins: ['globalSize'],
  pays: (nodes, replacement) => nodes.some(replacement === 'scalar' ? isWork : isFunction),
};

/** Before the filter, light arithmetic that leads on to more doubles is left for it to estimate. */
function onGpu(isLast: boolean): Precomputing {
  return {
    builtins: ['globalSize', 'passId'],
    pays(nodes, replacement) {
      if (replacement === 'scalar') return nodes.some(isLast ? isOnDoubles : isWork);
      const takesAny = !isDouble(nodes.at(-1)!) || (isLast && replacement === 'table');
      return nodes.some(takesAny ? isWork : isFunction);
    },
  };
}

/** Rounding is the one short cut that changes results, and a kernel that names its precision gets just that. */
const mayRound = ({ options }: IrKernel): boolean => options.precision === undefined;

function firstStepsOnGpu(kernel: IrKernel): Block {
  const body = shareCommon(precompute(narrowExactDoubles(kernel.body), onGpu(false)));
  return mayRound(kernel) ? roundDirectly(body) : body;
}

export async function takeShortCuts(kernel: IrKernel, target: Target): Promise<Block> {
  let body = target === 'wasm' ? precompute(narrowExactDoubles(kernel.body), ON_WASM) : firstStepsOnGpu(kernel);
  if (mayRound(kernel)) body = await roundRoughly(body, target);
  if (target === 'wasm') return body;
  return precompute(filterDecisions(body, { fastMath: kernel.options.fastMath ?? false }), onGpu(true));
}

/** What most items run, to be counted and never compiled. */
export function usualPathOnGpu(kernel: IrKernel): Block {
  const settings = { fastMath: kernel.options.fastMath ?? false, omitsRarePaths: true };
  return precompute(filterDecisions(firstStepsOnGpu(kernel), settings), onGpu(true));
}
