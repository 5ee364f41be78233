/** Turns what the build knows into the tree's values. */
import type { Expression } from '../../../../format/src/tree/nodes.js';
import { bigIntLiteral } from './bigints.js';
import { type Frame, treeNumber } from './builder.js';
import { builtinAsFunction } from './calls.js';
import { convertExpression } from './expressions.js';
import { functionId, queueFunction } from './functions.js';
import { hostValueAt } from './inputs.js';
import type { KnownConstant, Meaning } from '../resolve/meaning.js';
import { usesThis } from '../source/syntax.js';
import type { ts } from '../source/typescript.js';

function constantValue(frame: Frame, node: ts.Node, { value, annotation }: KnownConstant): Expression {
  if (value === undefined) return { kind: 'undefined' };
  if (typeof value === 'boolean') return { kind: 'boolean', value };
  if (typeof value === 'bigint') return bigIntLiteral(frame, node, value);
  if (typeof value === 'string') return { kind: 'text', value };
  const number: Expression = { kind: 'number', value: treeNumber(value) };
  return annotation ? { kind: 'annotate', annotation, value: number, at: frame.builder.at(node) } : number;
}

export function valueOfMeaning(frame: Frame, node: ts.Node, meaning: Meaning): Expression {
  const { builder } = frame;
  switch (meaning.kind) {
    case 'constant':
      return constantValue(frame, node, meaning);
    case 'host':
      return hostValueAt(frame, node, meaning);
    case 'table': {
      const { name, values, element } = meaning;
      return { kind: 'table', name, values: values.map(treeNumber), ...(element && { element }) };
    }
    case 'getter': {
      const callee: Expression = { kind: 'function', id: functionId(builder, meaning, { frame, node }) };
      return { kind: 'call', callee, args: [], at: builder.at(node) };
    }
    case 'function':
      if (meaning.self && !meaning.bound && usesThis(meaning.node)) {
        return builder.refuse(
          frame,
          node,
          'escaping-this',
          `The method \`${meaning.name}\`, which would lose its \`this\`,`,
        );
      }
      return { kind: 'function', id: functionId(builder, meaning, { frame, node }) };
    case 'made': {
      const queued = { node: meaning.node.parent, name: meaning.name, key: 'made', caller: { frame, node } };
      const id = queueFunction(builder, queued, (inner) => {
        inner.result.runsOnce = true;
        if (meaning.scratch) inner.result.scratch = meaning.scratch;
        inner.result.body = [{ kind: 'return', value: convertExpression(inner, meaning.node), at: inner.result.at }];
      });
      return { kind: 'call', callee: { kind: 'function', id }, args: [], at: builder.at(node) };
    }
    case 'global':
      return builtinAsFunction(frame, node, meaning.name);
    case 'kernel':
      return builder.refuse(frame, node, 'escaping-this', 'The kernel itself');
    case 'container':
      return builder.refuse(frame, node, 'escaping-this', `\`${meaning.name}\``);
    case 'refusal':
      return builder.refuse(frame, node, meaning.reason, meaning.subject);
  }
}
