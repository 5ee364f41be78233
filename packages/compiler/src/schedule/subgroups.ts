import { read, variable } from '../ir/build.js';
import type { Expr, Stmt, SubgroupOperation } from '../ir/nodes.js';

/** Adds an operation that all the threads of a subgroup must reach, and gives its result. */
export function inSubgroup(name: SubgroupOperation, operands: readonly Expr[], into: Stmt[]): Expr {
  const result = variable('', operands[0].type);
  into.push({ kind: 'subgroup', op: name, operands, result });
  return read(result);
}
