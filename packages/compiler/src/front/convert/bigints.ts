/** BigInts in a tree: objects, on which lowering calls the functions of `bigint-source.ts`. */
import type { Expression } from '../../../../format/src/tree/nodes.js';
import { BIGINT_FILE } from '../source/bigint-source.js';
import type { Frame } from './builder.js';
import { constantOf } from '../resolve/constants.js';
import { convertExpression } from './expressions.js';
import { functionId } from './functions.js';
import { meaningOfSymbol } from '../resolve/names.js';
import { unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

/** Adds the functions to the tree. Those that it does not reach are dropped later. */
export function useBigInts(frame: Frame, node: ts.Node): void {
  const { builder, world } = frame;
  if (builder.module.bigints) return;
  const file = world.program.getSourceFile(BIGINT_FILE);
  if (!file) {
    world.missingCode.add(BIGINT_FILE);
    return void builder.refuse(frame, node, 'unsupported-syntax', 'a BigInt');
  }
  const exports = world.checker.getExportsOfModule(world.checker.getSymbolAtLocation(file)!).flatMap((symbol) => {
    const meaning = meaningOfSymbol(world, symbol, symbol.name, { head: 'kernel', keys: [] });
    return meaning.kind === 'function' ? [[symbol.name, functionId(builder, meaning, { frame, node })] as const] : [];
  });
  builder.module.bigints = Object.fromEntries(exports);
}

/** `args` are the high and the low word, whether it is negative, and whether that is all of it. */
export function makeBigInt(frame: Frame, node: ts.Node, args: Expression[]): Expression {
  useBigInts(frame, node);
  return { kind: 'builtin', name: 'BigInt.make', args, at: frame.builder.at(node) };
}

export function bigIntLiteral(frame: Frame, node: ts.Node, value: bigint): Expression {
  const word = (shift: bigint): Expression => ({ kind: 'number', value: Number(BigInt.asUintN(32, value >> shift)) });
  const isExact = value >> 64n === (value < 0n ? -1n : 0n);
  return makeBigInt(frame, node, [
    word(32n),
    word(0n),
    { kind: 'boolean', value: value < 0n },
    { kind: 'boolean', value: isExact },
  ]);
}

/** `x % 2n ** 64n`, or another constant power of two, as hashes have it. Gives nothing for any other operation. */
export function convertLowBits(frame: Frame, node: ts.BinaryExpression): Expression | undefined {
  const divisor = node.operatorToken.kind === ts.SyntaxKind.PercentToken && constantOf(frame, node.right)?.value;
  if (typeof divisor !== 'bigint') return undefined;
  const [bits, left] = [divisor.toString(2).length - 1, unwrap(node.left)];
  // Lowering takes the remainder of a product exactly, whatever its sign.
  const isProduct = ts.isBinaryExpression(left) && left.operatorToken.kind === ts.SyntaxKind.AsteriskToken;
  if (divisor !== 1n << BigInt(bits) || bits > 64 || (isProduct && bits < 64)) return undefined;
  useBigInts(frame, node);
  const args: Expression[] = [{ kind: 'number', value: bits }, convertExpression(frame, node.left)];
  return { kind: 'builtin', name: 'BigInt.lowBits', args, at: frame.builder.at(node) };
}

/** The value of an expression of literals alone, such as `(1n << 64n) - 1n`, whose parts need not fit. */
export function constantBigInt(node: ts.Expression): bigint | undefined {
  if (ts.isBigIntLiteral(node)) return BigInt(node.text.slice(0, -1));
  if (ts.isParenthesizedExpression(node)) return constantBigInt(node.expression);
  if (!ts.isBinaryExpression(node)) return undefined;
  const b = constantBigInt(node.right);
  const a = b === undefined ? undefined : constantBigInt(node.left);
  if (a === undefined || b === undefined) return undefined;
  const { kind } = node.operatorToken;
  if (kind === ts.SyntaxKind.MinusToken) return a - b;
  if (b < 0n || b > 128n) return undefined;
  return kind === ts.SyntaxKind.LessThanLessThanToken
    ? a << b
    : kind === ts.SyntaxKind.AsteriskAsteriskToken
      ? a ** b
      : undefined;
}
