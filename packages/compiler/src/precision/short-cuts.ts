/** The order of the short cuts, and what each is worth on each target. */
import { convert, op } from '../ir/build.js';
import type { Block, Expr, IrFunction, IrKernel } from '../ir/nodes.js';
import { rewriteExpr } from '../ir/walk.js';
import { BUNDLES } from '../library/catalogue.js';
import type { Target } from '../library/native.js';
import { shareCommon } from './common-subexpressions.js';
import { isDouble, isFunction, isOnDoubles } from './doubles.js';
import { narrowExactDoubles } from './exact.js';
import { filterDecisions } from './filter.js';
import { precompute, type Precomputing } from './precompute.js';
import { roundDirectly } from './direct.js';
import { ROUGH, roughName, roundRoughly } from './rough.js';
import { hasSinusoids, type SinusoidFunctions, sinusoidsByTurns } from './sinusoids.js';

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

/** A call as one expression. The function must only name values. */
function inlined({ parameters, body, result }: IrFunction, args: readonly Expr[]): Expr {
  const values = new Map(parameters.map((parameter, i) => [parameter, args[i]]));
  const filled = (expr: Expr): Expr =>
    rewriteExpr(expr, (node) => (node.kind === 'variable' ? values.get(node.variable)! : node));
  for (const stmt of body) if (stmt.kind === 'let') values.set(stmt.variable, filled(stmt.value));
  return filled(result);
}

async function sinusoidFunctions(target: Target): Promise<SinusoidFunctions> {
  const [{ default: floats }, { default: doubles }] = await Promise.all([
    BUNDLES['float-trigonometry'](),
    ROUGH[target].load(),
  ]);
  const callee = floats.function('sineOfTurns');
  return {
    ofTurns: (...args) => (target === 'wasm' ? inlined(callee, args) : { kind: 'call', type: 'f32', callee, args }),
    ofAny: ({ op: name, args }) => ({ kind: 'call', type: 'f64', callee: doubles.function(roughName(name)), args }),
  };
}

function firstStepsOnGpu(kernel: IrKernel, waves: SinusoidFunctions | false): Block {
  const body = shareCommon(precompute(narrowExactDoubles(kernel.body), onGpu(false)));
  if (!mayRound(kernel)) return body;
  const turned = waves ? sinusoidsByTurns(body, waves) : body;
  return roundDirectly(turned === body ? body : precompute(turned, onGpu(false)));
}

function firstStepsOnWasm(kernel: IrKernel, waves: SinusoidFunctions | false): Block {
  const body = narrowExactDoubles(kernel.body);
  const turned = waves && mayRound(kernel) ? sinusoidsByTurns(body, waves) : body;
  const placed = precompute(turned, ON_WASM);
  // The sine and the cosine of one angle differ only in their last steps, which V8 does not see.
  return turned === body
    ? placed
    : shareCommon(placed, ({ kind, type }) => kind === 'op' && (type === 'f32' || type === 'u32'));
}

export async function takeShortCuts(kernel: IrKernel, target: Target): Promise<Block> {
  const waves = hasSinusoids(kernel.body) && (await sinusoidFunctions(target));
  let body = target === 'wasm' ? firstStepsOnWasm(kernel, waves) : firstStepsOnGpu(kernel, waves);
  if (mayRound(kernel)) body = await roundRoughly(body, target);
  if (target === 'wasm') return body;
  return precompute(filterDecisions(body, { fastMath: kernel.options.fastMath ?? false }), onGpu(true));
}

/** What most items run, to be counted and never compiled. */
export function usualPathOnGpu(kernel: IrKernel): Block {
  const settings = { fastMath: kernel.options.fastMath ?? false, omitsRarePaths: true };
  const waves: SinusoidFunctions | false = hasSinusoids(kernel.body) && {
    ofTurns: (turns) => op('sin', convert(turns, 'f32')),
  };
  return precompute(filterDecisions(firstStepsOnGpu(kernel, waves), settings), onGpu(true));
}
