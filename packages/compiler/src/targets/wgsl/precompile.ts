/** Makes a descriptor's shader: see `format/src/contracts/precompiled.ts`. */
import { likeliestRequest, RELEASE, type Precompiled } from '../../../../format/src/contracts/precompiled.js';
import type { Summary } from '../../../../format/src/descriptor.js';
import type { KernelTree } from '../../../../format/src/tree/nodes.js';
import { Plan } from '../../analysis/plan.js';
import { hasExpr } from '../../ir/walk.js';
import { likelyKinds } from '../../lower/index.js';
import { likelyKernel } from '../../lower/likely.js';
import { compileWgsl } from './index.js';
import { outlineOf } from './outline.js';

/** In characters. Every page that has the kernel loads its shader, whether or not it uses the GPU. */
const LARGEST = { tree: 6000, shader: 4000 };

/** Gives nothing for a kernel that is large, uses groups or more than one dimension, or needs a field compiled in. */
export async function precompile(tree: KernelTree, summary: Summary): Promise<string | undefined> {
  if (summary.needsGroups || summary.usesGroupIds || JSON.stringify(tree).length > LARGEST.tree) return undefined;
  const { kinds } = likelyKinds(tree);
  const kernel = likelyKernel(tree);
  if (hasExpr(kernel.body, (expr) => expr.kind === 'builtin' && expr.dimension > 0)) return undefined;
  const plan = new Plan(kernel);
  const outline = outlineOf(kernel, plan, tree.inputs, kinds);
  if (outline.required.length > 0) return undefined;
  const { proven } = plan.likely();
  const { code, layout, workgroupSize } = await compileWgsl(
    plan.specialise(proven),
    likeliestRequest(tree.inputs, summary),
  );
  const shader = JSON.stringify({
    release: RELEASE,
    kinds,
    outline,
    proven,
    threads: workgroupSize[0],
    code,
    layout,
  } satisfies Precompiled);
  // Only the device says whether group memory must be cleared.
  return shader.length <= LARGEST.shader && layout.groupBytes === 0 ? shader : undefined;
}
