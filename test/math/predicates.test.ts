import { expect, it } from 'vitest';
import { declare, op, read, variable } from '../../packages/compiler/src/ir/build.js';
import type { Type } from '../../packages/compiler/src/ir/nodes.js';
import type { Operation } from '../../packages/compiler/src/ir/operations.js';
import { functionsOf, someStmt } from '../../packages/compiler/src/ir/walk.js';
import { linkLibrary } from '../../packages/compiler/src/library/link.js';

const PREDICATES: [Type, operands: number, Operation[]][] = [
  ['i32', 2, ['addFits', 'subFits', 'mulFits']],
  ['i64', 2, ['eq', 'lt', 'le', 'addFits', 'subFits', 'mulFits']],
  ['i64', 3, ['within']],
  ['f32', 1, ['isNaN', 'isFinite']],
  ['f64', 1, ['isNaN', 'isFinite']],
  ['f64', 2, ['eq', 'lt', 'le']],
];

// SwiftShader takes exponential time to compile many tests in a row whose answers come out of branches.
it.each(PREDICATES.flatMap(([type, count, names]) => names.map((name) => [name, type, count] as const)))(
  'computes %s of %s without a branch',
  async (name, type, count) => {
    const operands = Array.from({ length: count }, () => read(variable('x', type)));
    const body = [declare(variable('answer', 'bool'), op(name, ...operands))];
    const functions = functionsOf((await linkLibrary({ name: 'Test', options: {}, body }, 'wgsl')).body);
    expect(functions).not.toEqual([]);
    expect(
      functions.filter((each) => someStmt(each.body, ({ kind }) => kind === 'if')).map((each) => each.name),
    ).toEqual([]);
  },
);
