/** Which functions see the variables of those around them. */
import type { Pattern, TreeModule } from '../../../../../format/src/tree/nodes.js';
import { variablesOf, visitTree } from '../../../../../format/src/tree/walk.js';
import type { FunctionValue, Value } from '../values.js';

const known = new WeakMap<object, boolean>();

/** Whether it has free variables. The functions that it names are nested in it or have none, so they count as its body. */
export function seesVariables({ functions }: TreeModule, id: number): boolean {
  if (known.has(functions[id])) return known.get(functions[id])!;
  const [inside, declared, used] = [new Set([id]), new Set<number | undefined>(), new Set<number>()];
  const declare = (pattern: Pattern): void => variablesOf(pattern).forEach((each) => declared.add(each));
  for (const each of inside) {
    const fn = functions[each];
    for (const { target } of fn.parameters) declare(target);
    for (const variable of [...(fn.hoisted ?? []), fn.arguments]) declared.add(variable);
    visitTree([fn.parameters, fn.body], (node) => {
      if (node.kind === 'function') inside.add(node.id);
      else if (node.kind === 'variable') used.add(node.id);
      else if (node.kind === 'declare' || (node.kind === 'forOf' && node.declares)) declare(node.target);
    });
  }
  const sees = [...used].some((variable) => !declared.has(variable));
  known.set(functions[id], sees);
  return sees;
}

/** A call's `Scope.given`. Calls that differ in it are no recursion, as in the two sums of a double integral. */
export function closuresGiven(tree: TreeModule, callee: FunctionValue, args: readonly Value[]): number[] {
  const ids = [callee, ...args].flatMap((each, i) => {
    if (each.kind !== 'function') return [];
    const own = [...(each.scope.given ?? []), ...(i > 0 ? [each.id] : [])];
    return own.length > 0 && seesVariables(tree, each.id) ? own : [];
  });
  return [...new Set(ids)].sort();
}
