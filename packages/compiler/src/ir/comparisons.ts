import type { Operation } from './operations.js';

export const COMPARISONS: readonly Operation[] = ['eq', 'ne', 'lt', 'le', 'gt', 'ge'];

/** Each ordering with its operands swapped. */
export const MIRRORED: Partial<Record<Operation, Operation>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };

/** Each ordering's opposite, where neither operand is NaN. */
export const NEGATED = { lt: 'ge', le: 'gt', gt: 'le', ge: 'lt' } as const;

export type Ordering = keyof typeof NEGATED;
