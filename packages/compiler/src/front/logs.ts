/** `console.log` and `console.assert`: the only places where a kernel has text. */
import type { Expression } from '../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { constantOf } from './constants.js';
import { convertExpression } from './expressions.js';
import { convertCondition } from './optional.js';
import { unwrap } from './syntax.js';
import { ts } from './typescript.js';

type Part = string | Expression;

function isConcatenation(node: ts.Expression): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;
}

function textOf(frame: Frame, node: ts.Expression): string | undefined {
  const value = constantOf(frame, node)?.value;
  return typeof value === 'string' ? value : undefined;
}

/** `1 + 2 + 'x'` adds before it joins, so only a sum with text on one side is taken apart. */
function isText(frame: Frame, expression: ts.Expression): boolean {
  const node = unwrap(expression);
  if (isConcatenation(node)) return isText(frame, node.right) || isText(frame, node.left);
  return ts.isTemplateExpression(node) || textOf(frame, node) !== undefined;
}

function partsOf(frame: Frame, expression: ts.Expression): Part[] {
  const node = unwrap(expression);
  if (!isText(frame, node)) return [convertExpression(frame, expression)];
  return frame.builder.nested(frame, node, () => {
    if (isConcatenation(node)) return [...partsOf(frame, node.left), ...partsOf(frame, node.right)];
    if (!ts.isTemplateExpression(node)) return [textOf(frame, node)!];
    return [
      node.head.text,
      ...node.templateSpans.flatMap((span) => [...partsOf(frame, span.expression), span.literal.text]),
    ];
  });
}

/** Fills the placeholders of a format such as `'x = %d'`, taking their values from `rest`. */
function formatted(format: string, rest: Part[][]): Part[] {
  return format.split(/(%[sdfoO%])/).flatMap((piece, index) => {
    if (index % 2 === 0) return [piece];
    return piece === '%%' ? ['%'] : (rest.shift() ?? [piece]);
  });
}

function withTextJoined(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (typeof part === 'string' && typeof last === 'string') joined[joined.length - 1] = last + part;
    else if (part !== '') joined.push(part);
  }
  return joined;
}

export function convertLog(frame: Frame, call: ts.CallExpression, isAssert: boolean): Expression {
  const condition = isAssert ? call.arguments.at(0) : undefined;
  const unless: Expression | undefined = condition ? convertCondition(frame, condition) : undefined;
  const [first = [], ...rest] = call.arguments.slice(isAssert ? 1 : 0).map((argument) => partsOf(frame, argument));
  const isFormat = rest.length > 0 && first.length === 1 && typeof first[0] === 'string';
  const start = isFormat ? formatted(first[0] as string, rest) : first;
  const parts = withTextJoined([...start, ...rest.flatMap((each) => [' ', ...each])]);
  const assertion = isAssert && { unless: unless ?? ({ kind: 'boolean', value: false } as const) };
  return { kind: 'log', ...assertion, parts, at: frame.builder.at(call) };
}
