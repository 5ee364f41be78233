/** What a descriptor tells the runtime about a kernel. */
import type { BuiltinName } from '../ir/nodes.js';
import { someStmt, visitExprs } from '../ir/walk.js';
import { inputUses, likelyKinds, lower } from '../lower/index.js';
import { needsUserGroups } from '../passes/gpu/ids.js';
import type { Summary } from '../tree/descriptor.js';
import type { KernelTree } from '../tree/nodes.js';
import { estimateCost } from './cost.js';

const GROUP_BUILTINS: readonly BuiltinName[] = ['localId', 'localSize', 'groupId', 'numGroups'];

export function summarise(tree: KernelTree): Summary {
  const kernel = lower(tree, likelyKinds(tree).kinds);
  const { body } = kernel;
  let usesGroupIds = false;
  let usesRandom = false;
  visitExprs(body, (expr) => {
    usesGroupIds ||= expr.kind === 'builtin' && GROUP_BUILTINS.includes(expr.name);
    usesRandom ||= expr.kind === 'op' && expr.op === 'random';
  });
  return {
    uses: inputUses(tree),
    needsGroups: needsUserGroups(body),
    usesGroupIds,
    usesRandom,
    usesAtomics: someStmt(body, ({ kind }) => kind === 'atomic'),
    logs: someStmt(body, ({ kind }) => kind === 'log'),
    cost: estimateCost(kernel),
  };
}
