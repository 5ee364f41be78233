/**
 * `null` and `?.`. A tree has one absent value, so `null` becomes `undefined`, and code that could tell
 * the two apart is refused.
 */
import type { Expression } from '../../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { convertExpression } from './expressions.js';
import { addFunction, addVariable } from './functions.js';
import { hostTest, hostValue } from './inputs.js';
import { resolve } from '../resolve/names.js';
import { mayBe } from '../source/shapes.js';
import { ts } from '../source/typescript.js';

function tellsNull({ builder, world }: Frame, left: ts.Expression, right: ts.Expression): boolean {
  if (!builder.usesNull) return false;
  const [a, b] = [left, right].map((side) => world.checker.getTypeAtLocation(side));
  const differ = (one: ts.Type, other: ts.Type): boolean =>
    mayBe(one, ts.TypeFlags.Null) && mayBe(other, ts.TypeFlags.VoidLike);
  return differ(a, b) || differ(b, a);
}

/** For `===` and `!==`. Lowering knows better than the types whether both sides can be absent. */
export function markStrictComparison(
  frame: Frame,
  node: ts.BinaryExpression,
  comparison: Extract<Expression, { kind: 'binary' }>,
): Expression {
  const saysUndefined = [node.left, node.right].some((side) => /^(undefined|void 0)$/.test(side.getText()));
  frame.builder.atTheEnd(() => {
    if (tellsNull(frame, node.left, node.right)) comparison.tellsNull = saysUndefined ? 'undefined' : true;
  });
  return comparison;
}

export function checkCase(frame: Frame, node: ts.Node, left: ts.Expression, right: ts.Expression): void {
  frame.builder.refuseLater(frame, node, 'null-or-undefined', () => tellsNull(frame, left, right));
}

/** A default applies to `undefined` alone. `target` is the name or pattern that has it. */
export function checkDefault(frame: Frame, target: ts.Node): void {
  const { builder, world } = frame;
  const holds = (): boolean => builder.usesNull && mayBe(world.checker.getTypeAtLocation(target), ts.TypeFlags.Null);
  builder.refuseLater(frame, target, 'null-or-undefined', holds);
}

/** The first `?.` of a chain that has not been dealt with. */
function openLink(frame: Frame, chain: ts.OptionalChain): ts.OptionalChain | undefined {
  let open: ts.OptionalChain | undefined;
  for (let link: ts.Node = chain; ts.isOptionalChain(link) && !frame.known?.has(link); link = link.expression) {
    if (!('questionDotToken' in link) || !link.questionDotToken || frame.known?.has(link.expression)) continue;
    const object = resolve(frame, link.expression);
    if (!object || (object.kind === 'host' && object.optional && !resolve(frame, chain))) open = link;
  }
  return open;
}

/** `a?.b.c` becomes `((a) => a === undefined ? undefined : a.b.c)(a)`. Gives nothing for any other node. */
export function convertOptionalChain(frame: Frame, node: ts.Expression): Expression | undefined {
  const link = ts.isOptionalChain(node) ? openLink(frame, node) : undefined;
  if (!link) return undefined;
  const { builder } = frame;
  const at = builder.at(node);
  const rest = (object: Expression): Expression =>
    convertExpression({ ...frame, known: new Map(frame.known).set(link.expression, object) }, node);

  const host = resolve(frame, link.expression);
  if (host?.kind === 'host') {
    const test = hostTest(frame, link, host, '!= null');
    return {
      kind: 'conditional',
      test,
      then: rest(hostValue(frame, link.expression, host, true)),
      else: { kind: 'undefined' },
      at,
    };
  }
  const object = convertExpression(frame, link.expression);
  const held = addVariable(builder, 'held', at);
  const test: Expression = { kind: 'binary', operator: '!==', left: held, right: { kind: 'undefined' }, at };
  const [id, result] = addFunction(builder, frame.result.name, node);
  result.parameters = [{ target: held }];
  result.body = [
    { kind: 'return', value: { kind: 'conditional', test, then: rest(held), else: { kind: 'undefined' }, at }, at },
  ];
  return { kind: 'call', callee: { kind: 'function', id }, args: [object], at };
}
