/** Splits vector accesses to arrays that cannot be declared as arrays of such vectors. */
import { constant, declare, load, op, store } from '../../../ir/build.js';
import type { Block, IrArray } from '../../../ir/nodes.js';
import { rewriteStmts, visitAccesses } from '../../../ir/walk.js';
import { widthOf } from '../layout.js';
import { storesOf } from './addresses.js';

export function splitVectors(body: Block, componentStores: boolean): Block {
  const [scalar, ofFours] = [new Set<IrArray>(), new Set<IrArray>()];
  visitAccesses(body, (access) => {
    const { kind, array } = access;
    if (widthOf(access) === 4) ofFours.add(array);
    if (kind === 'atomic' || (kind === 'store' && !componentStores)) scalar.add(array);
  });
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loadVector' && stmt.kind !== 'storeVector') return stmt;
    const { array, index } = stmt;
    if (!scalar.has(array) && (widthOf(stmt) === 4 || !ofFours.has(array))) return stmt;
    if (stmt.kind === 'storeVector') return storesOf(stmt, (position, value) => [store(array, position, value)]);
    return stmt.results.map((result, i) => declare(result, load(array, op('add', index, constant(index.type, i)))));
  });
}
