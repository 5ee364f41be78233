/** Expressions that the host can evaluate: those of scalars, lengths, constant tables and a few small integers. */
import type { Computation, ComputationStep, Literal } from '../../../format/src/contracts/computed.js';
import { isRead } from '../ir/build.js';
import { isComputedArray, isComputedParam } from '../ir/computed.js';
import type { ElementType, Expr, Variable } from '../ir/nodes.js';
import { operandsOf } from '../ir/walk.js';

/** An integer variable that takes few values: `count` of them, from `first`. */
export interface Key {
  readonly variable: Variable;
  readonly first: number;
  readonly count: number;
}

/** The only variables in `expr` are its keys. Its nodes may be shared, so a walk must remember where it has been. */
export interface Closed {
  readonly expr: Expr;
  readonly keys: readonly Key[];
}

export const entriesOf = (keys: readonly Key[]): number => keys.reduce((product, { count }) => product * count, 1);

/** Each node once, after its operands. */
export function nodesOf(root: Expr, found = new Set<Expr>()): Set<Expr> {
  if (found.has(root)) return found;
  for (const operand of operandsOf(root)) nodesOf(operand, found);
  return found.add(root);
}

const literal = (value: number): Literal =>
  Object.is(value, -0) ? '-0' : Number.isFinite(value) ? value : String(value);

export function dependsOnDispatch(node: Expr): boolean {
  return node.kind === 'load' ? isComputedArray(node.array) : ['param', 'length', 'builtin'].includes(node.kind);
}

/** The table of its values for every choice of the keys, with the last key counting fastest. */
export function computationOf({ expr: root, keys }: Closed, element: ElementType): Computation {
  const nodes = [...nodesOf(root)];
  function stepOf(node: Expr): ComputationStep {
    const operands = operandsOf(node).map((operand) => nodes.indexOf(operand));
    if (isComputedParam(node)) return ['entry', node.computation];
    switch (node.kind) {
      case 'const':
        return ['const', literal(node.value)];
      case 'param':
        return ['input', node.input, node.type];
      case 'length':
        return ['input', node.array.input!, node.type];
      case 'builtin':
        return node.name === 'passId' ? ['pass'] : ['size', node.dimension];
      case 'load':
        return [
          'entry',
          isComputedArray(node.array) ? node.array.computation : node.array.values!.map(literal),
          operands[0],
        ];
      case 'op':
        return ['op', node.op, node.type, node.args[0].type, operands];
      default: {
        const at = keys.findIndex(({ variable }) => isRead(node, variable));
        return ['key', keys[at].first, keys[at].count, entriesOf(keys.slice(at + 1))];
      }
    }
  }
  return { steps: nodes.map(stepOf), entries: entriesOf(keys), element };
}
