import type { Expression, Pattern, Statement, TreeNumber } from './nodes.js';

export type TreeNode = Expression | Statement | Pattern;

/** Visits every node below a part of a tree, parents first. It does not follow function ids. */
export function visitTree(part: unknown, visit: (node: TreeNode) => void): void {
  if (typeof part !== 'object' || part === null) return;
  if ('kind' in part) visit(part as TreeNode);
  for (const [key, child] of Object.entries(part)) if (key !== 'at' && key !== 'values') visitTree(child, visit);
}

/** The variables that a pattern writes. */
export function variablesOf(pattern: Pattern): number[] {
  if (pattern.kind === 'variable') return [pattern.id];
  if (pattern.kind === 'arrayPattern') return pattern.items.flatMap((item) => (item ? variablesOf(item.target) : []));
  return pattern.kind === 'objectPattern' ? pattern.fields.flatMap((field) => variablesOf(field.target)) : [];
}

export function numberOf(value: TreeNumber): number {
  return Number(value);
}
