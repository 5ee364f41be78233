/**
 * Host values that may be absent. A kernel has no `undefined` to compute with, so the host answers each
 * test for one, as a boolean input, and supplies a placeholder for the value that the test guards.
 */
import type { Expression } from '../../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { convertExpression } from './expressions.js';
import { hostTest, hostValue } from './inputs.js';
import type { Host } from '../resolve/meaning.js';
import { operatorText } from '../source/operators.js';
import { resolve } from '../resolve/names.js';
import { shapeOf } from '../source/shapes.js';
import { unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

const PRESENT = '!= null';

function optionalHost(frame: Frame, node: ts.Expression): Host | undefined {
  const meaning = resolve(frame, node);
  return meaning?.kind === 'host' && meaning.optional ? meaning : undefined;
}

export function withDefault(
  frame: Frame,
  node: ts.Node,
  host: Host,
  test: string,
  fallback: ts.Expression,
): Expression {
  return choose(frame, node, hostTest(frame, node, host, test), hostValue(frame, node, host, true), fallback);
}

function choose(frame: Frame, node: ts.Node, test: Expression, then: Expression, fallback: ts.Expression): Expression {
  return { kind: 'conditional', test, then, else: convertExpression(frame, fallback), at: frame.builder.at(node) };
}

function isTruthy(frame: Frame, node: ts.Node, host: Host): Expression {
  const { kind } = shapeOf(frame.world.checker, host.type);
  if (kind === 'bigint') return hostValue(frame, node, host, true);
  if (kind === 'string') return hostTest(frame, node, host, '?.length > 0');
  return kind === 'number' || kind === 'boolean'
    ? hostValue(frame, node, host, true)
    : hostTest(frame, node, host, PRESENT);
}

/** An expression of which only the truth matters. */
export function convertCondition(frame: Frame, expression: ts.Expression): Expression {
  const node = unwrap(expression);
  const operator = ts.isBinaryExpression(node) && operatorText(node.operatorToken.kind);
  if (ts.isBinaryExpression(node) && (operator === '&&' || operator === '||')) {
    return frame.builder.nested(frame, node, () => {
      const [left, right] = [convertCondition(frame, node.left), convertCondition(frame, node.right)];
      return { kind: 'logical', operator, left, right, at: frame.builder.at(node) };
    });
  }
  const host = optionalHost(frame, node);
  return host ? isTruthy(frame, node, host) : convertExpression(frame, expression);
}

function absentText(frame: Frame, node: ts.Expression): string | undefined {
  if (unwrap(node).kind === ts.SyntaxKind.NullKeyword) return 'null';
  const meaning = resolve(frame, node);
  return meaning?.kind === 'constant' && meaning.value === undefined ? 'void 0' : undefined;
}

function comparison(frame: Frame, node: ts.BinaryExpression, operator: string): Expression | undefined {
  const leftText = absentText(frame, node.left);
  const text = leftText ?? absentText(frame, node.right);
  const meaning = text === undefined ? undefined : resolve(frame, leftText ? node.right : node.left);
  return meaning?.kind === 'host' ? hostTest(frame, node, meaning, `${operator} ${text}`) : undefined;
}

/** The operators that deal with an absent host value, or nothing if this is not such a use. */
export function convertOptional(frame: Frame, node: ts.BinaryExpression, operator: string): Expression | undefined {
  if (/^[!=]==?$/.test(operator)) return comparison(frame, node, operator);
  if (operator !== '??' && operator !== '||') return undefined;
  const left = unwrap(node.left);
  const host = optionalHost(frame, left);
  if (operator === '||')
    return host && choose(frame, left, isTruthy(frame, left, host), hostValue(frame, left, host, true), node.right);
  return host && withDefault(frame, left, host, PRESENT, node.right);
}
