/** What a descriptor tells the runtime about a kernel. */
import type { Summary } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { estimateCost } from '../analysis/cost.js';
import { needsUserGroups } from '../ir/ids.js';
import type { BuiltinName } from '../ir/nodes.js';
import { hasExpr, someStmt } from '../ir/walk.js';
import { expand } from './expand/index.js';
import { inputUses } from './index.js';
import { likelySharing } from './likely.js';

const GROUP_BUILTINS: readonly BuiltinName[] = ['localId', 'localSize', 'groupId', 'numGroups'];

export function summarise(tree: KernelTree): Summary {
  const sharing = likelySharing(tree);
  const kernel = sharing.kernel();
  const { body } = kernel;
  const program = expand({ ...tree, tree });
  const expects = [...program.expectations];
  return {
    uses: inputUses(tree),
    needsGroups: needsUserGroups(body),
    usesGroupIds: hasExpr(body, (expr) => expr.kind === 'builtin' && GROUP_BUILTINS.includes(expr.name)),
    usesRandom: hasExpr(body, (expr) => expr.kind === 'op' && expr.op === 'random'),
    logs: someStmt(body, ({ kind }) => kind === 'log'),
    cost: estimateCost(kernel),
    sharing: sharing.summary(),
    ...(program.throws && { throws: true }),
    ...(program.mayOutgrow && !needsUserGroups(body) && { mayGoDeeper: true }),
    ...(expects.length > 0 && { expects }),
  };
}
