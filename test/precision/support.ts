import type { Kernel } from 'runwide';
import { int } from '../../packages/compiler/src/ir/build.js';
import { isComputedArray, isComputedParam } from '../../packages/compiler/src/ir/computed.js';
import { replaceBuiltins } from '../../packages/compiler/src/ir/ids.js';
import type { Block, Expr } from '../../packages/compiler/src/ir/nodes.js';
import { tabulator } from '../../packages/compiler/src/ir/tabulate.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { rewriteExprs, visitExprs } from '../../packages/compiler/src/ir/walk.js';
import type { Target } from '../../packages/compiler/src/library/native.js';
import { isOnDoubles } from '../../packages/compiler/src/precision/doubles.js';
import { withShortCuts } from '../../packages/compiler/src/precision/index.js';
import { usualPathOnGpu } from '../../packages/compiler/src/precision/short-cuts.js';
import { planned } from '../analysis/planned.js';
import { interpret } from '../ir/interpret.js';

/** A kernel's IR for a call, before and after the short cuts, and a way to run one item of either. */
export async function shortened(kernel: Kernel, size: readonly number[], target: Target = 'wgsl') {
  const { descriptor, plan, values, launch } = planned(kernel, { size });
  const specialised = plan.specialise(plan.prove(values, launch));
  const after = await withShortCuts(specialised, target);
  validate(after);

  const dispatch = { values, launch, pass: 0 };
  const arrays: Record<string, number[]> = {};
  descriptor.inputs.forEach(({ name }, input) => {
    if (typeof values[input] === 'object') arrays[name] = Array.from(values[input] as ArrayLike<number>);
  });
  function withHostValues(expr: Expr): Expr {
    if (isComputedParam(expr))
      return { kind: 'const', type: expr.type, value: tabulator(expr.computation)(dispatch)[0] };
    if (expr.kind !== 'load' || !isComputedArray(expr.array)) return expr;
    return { ...expr, array: { ...expr.array, values: tabulator(expr.array.computation)(dispatch) } };
  }
  const run = (body: Block, item: number) =>
    interpret(
      replaceBuiltins(rewriteExprs(body, withHostValues), { globalId: [int(item)] }),
      values as number[],
      arrays,
    );
  return { usual: () => usualPathOnGpu(specialised), before: specialised.body, after: after.body, run };
}

/** The operations on doubles, apart from those that read a double's bits. */
export function doublesIn(body: Block): string[] {
  const names: string[] = [];
  visitExprs(body, (expr) => {
    if (isOnDoubles(expr)) names.push(expr.kind === 'call' ? expr.callee.name : (expr as { op: string }).op);
  });
  return names.filter((name) => !name.endsWith('Word'));
}
