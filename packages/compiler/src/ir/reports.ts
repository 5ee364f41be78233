import type { Expr, StmtOf } from './nodes.js';

/** The values that a check or a log reports, after the item. A bad index comes with its array's length. */
export function reportedValues(report: StmtOf<'check' | 'log'>): readonly Expr[] {
  if (report.kind === 'log') return report.parts.filter((part) => typeof part !== 'string');
  const { index, condition, values = [] } = report;
  if (!index) return values;
  return condition.kind === 'op' && condition.op === 'below' ? [index, condition.args[1]] : [index];
}
