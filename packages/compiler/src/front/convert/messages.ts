/** Converts `console.log`, `console.assert` and `throw`: the only places where a kernel joins text. */
import type { Expression, Statement } from '../../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { constantOf, globalName } from '../resolve/constants.js';
import { convertExpression } from './expressions.js';
import { convertCondition } from './optional.js';
import { originOf, resolve } from '../resolve/names.js';
import { accessOf } from '../resolve/roots.js';
import { shortText, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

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

/** `convert` gives the part for what is not text. */
function piecesOf<T>(frame: Frame, expression: ts.Expression, convert: (node: ts.Expression) => T): (string | T)[] {
  const node = unwrap(expression);
  if (!isText(frame, node)) return [convert(expression)];
  return frame.builder.nested(frame, node, () => {
    if (isConcatenation(node)) return [...piecesOf(frame, node.left, convert), ...piecesOf(frame, node.right, convert)];
    if (!ts.isTemplateExpression(node)) return [textOf(frame, node)!];
    return [
      node.head.text,
      ...node.templateSpans.flatMap((span) => [...piecesOf(frame, span.expression, convert), span.literal.text]),
    ];
  });
}

function partsOf(frame: Frame, expression: ts.Expression): Part[] {
  return piecesOf(frame, expression, (node) => convertExpression(frame, node));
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

const FORMATS = ['toFixed', 'toPrecision', 'toExponential', 'toString'];

/** A number in a message, which the host may format. */
function thrownValue(frame: Frame, expression: ts.Expression): { value: Expression; format?: [string, number?] } {
  const node = unwrap(expression);
  if (ts.isCallExpression(node) && globalName(frame, node.expression) === 'String' && node.arguments.length === 1)
    return { value: convertExpression(frame, node.arguments[0]), format: ['toString'] };
  if (
    ts.isCallExpression(node) &&
    ts.isPropertyAccessExpression(node.expression) &&
    FORMATS.includes(node.expression.name.text)
  ) {
    const digits = node.arguments.map((each) => constantOf(frame, each)?.value);
    if (digits.length < 2 && digits.every((each) => typeof each === 'number'))
      return {
        value: convertExpression(frame, node.expression.expression),
        format: [node.expression.name.text, ...(digits as [number?])],
      };
  }
  return { value: convertExpression(frame, expression) };
}

/** Joined text for a function such as `assert`, which throws it. Gives nothing for any other argument. */
export function convertMessage(frame: Frame, expression: ts.Expression): Expression | undefined {
  const node = unwrap(expression);
  if ((!ts.isTemplateExpression(node) && !isConcatenation(node)) || !isText(frame, node)) return undefined;
  if (!piecesOf(frame, node, () => '').join('')) return undefined;
  return { kind: 'message', pieces: piecesOf(frame, node, (part) => thrownValue(frame, part)) };
}

/** The host makes the error, from the numbers that the item hands it. */
export function convertThrow(frame: Frame, { expression }: ts.ThrowStatement): Statement {
  const { builder, world } = frame;
  const node = unwrap(expression);
  const at = builder.at(expression.parent);
  const convert = (each: ts.Expression) => piecesOf(frame, each, (part) => thrownValue(frame, part));
  if (!ts.isNewExpression(node) && !ts.isCallExpression(node)) return { kind: 'throw', args: [convert(node)], at };
  const origin = resolve(frame, node.expression) && originOf(node.expression);
  const access = origin && accessOf(world, origin);
  if (!access) builder.refuse(frame, node.expression, 'unreachable-input', shortText(node.expression));
  const maker = access && { root: builder.addRoot({ access, suffix: '' }), isNew: ts.isNewExpression(node) };
  return { kind: 'throw', ...(maker && { maker }), args: (node.arguments ?? []).map(convert), at };
}
