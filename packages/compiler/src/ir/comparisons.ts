import type { Operation } from './operations.js';

/** Each ordering with its operands swapped. */
export const MIRRORED: Partial<Record<Operation, Operation>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };
