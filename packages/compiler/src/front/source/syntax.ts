/** Small questions about TypeScript's syntax trees and symbols. */
import type { SourceLocation } from '../../diagnostics/diagnostic.js';
import type { Checked } from './programs.js';
import { ts } from './typescript.js';

export type FunctionNode = ts.FunctionLikeDeclaration & { readonly body: ts.ConciseBody };

/** Parentheses and the assertions that leave a value as it is. */
export function isTransparent(node: ts.Node): node is ts.Expression & { readonly expression: ts.Expression } {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isExpressionWithTypeArguments(node)
  );
}

export function unwrap(node: ts.Expression): ts.Expression {
  while (isTransparent(node)) node = node.expression;
  return node;
}

/** The outermost node that has the same value. */
export function wrapperOf(node: ts.Node): ts.Node {
  while (isTransparent(node.parent)) node = node.parent;
  return node;
}

export function isFunctionValue(node: ts.Node): node is ts.ArrowFunction | ts.FunctionExpression {
  return ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

export function hasBody(node: ts.Node): node is FunctionNode {
  return ts.isFunctionLike(node) && 'body' in node && node.body !== undefined;
}

export function hasModifier(node: ts.Declaration, flag: ts.ModifierFlags): boolean {
  return (ts.getCombinedModifierFlags(node) & flag) !== 0;
}

export function isAssignmentOperator(kind: ts.SyntaxKind): boolean {
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

export function isUpdate(node: ts.Node): node is ts.PrefixUnaryExpression | ts.PostfixUnaryExpression {
  if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return false;
  return node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken;
}

export function isAccess(node: ts.Node): node is ts.AccessExpression {
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
}

export function contains(outer: ts.Node, inner: ts.Node): boolean {
  return ts.findAncestor(inner, (each) => each === outer) !== undefined;
}

/** The function or field whose `this` a node sees. */
export function thisContainer(node: ts.Node): ts.Node | undefined {
  return ts.findAncestor(
    node.parent,
    (each) => (ts.isFunctionLike(each) && !ts.isArrowFunction(each)) || ts.isClassElement(each),
  );
}

/** Visits every node in source order. It keeps its own stack, since a source may nest deeply. */
export function forEachDescendant(root: ts.Node, visit: (node: ts.Node) => void): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    visit(node);
    const children: ts.Node[] = [];
    node.forEachChild((child) => void children.push(child));
    for (const child of children.reverse()) pending.push(child);
  }
}

/** The text of a name that is not computed. */
export function plainName(name: ts.Node | undefined): string | undefined {
  if (!name) return undefined;
  if (ts.isComputedPropertyName(name))
    return ts.isStringLiteralLike(name.expression) ? name.expression.text : undefined;
  return ts.isMemberName(name) || ts.isStringLiteralLike(name) || ts.isNumericLiteral(name) ? name.text : undefined;
}

/** A function's or a class's name, or that of the variable or property that it is given to. */
export function declaredName(node: ts.Declaration | ts.Expression): string | undefined {
  return plainName(ts.getNameOfDeclaration(node));
}

/** The written type, from TypeScript or from JSDoc. */
export function typeNodeOf(node: ts.Node): ts.TypeNode | undefined {
  return (node as { type?: ts.TypeNode }).type ?? ts.getJSDocType(node);
}

export function initializerOf(declaration: ts.Node): ts.Expression | undefined {
  if (ts.isBinaryExpression(declaration)) return declaration.right;
  if (ts.isExportAssignment(declaration)) return declaration.expression;
  if (ts.isShorthandPropertyAssignment(declaration)) return declaration.name;
  if (ts.isVariableDeclaration(declaration) || ts.isPropertyDeclaration(declaration)) return declaration.initializer;
  return ts.isPropertyAssignment(declaration) ? declaration.initializer : undefined;
}

/** The variable that a name refers to, also in `{ x }`. An import gives the import, not what it imports. */
export function symbolOf(checker: ts.TypeChecker, name: ts.Identifier): ts.Symbol | undefined {
  const { parent } = name;
  if (ts.isExportSpecifier(parent)) return checker.getExportSpecifierLocalTargetSymbol(parent);
  if (ts.isParameter(parent) && parent.name === name && ts.isParameterPropertyDeclaration(parent, parent.parent))
    return checker.getSymbolsOfParameterPropertyDeclaration(parent, name.text)[0];
  const isShorthand = ts.isShorthandPropertyAssignment(parent) && parent.name === name;
  const symbol = isShorthand ? checker.getShorthandAssignmentValueSymbol(parent) : checker.getSymbolAtLocation(name);
  return symbol && checker.getExportSymbolOfSymbol(symbol);
}

export function followImports(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

export function isAmbient(node: ts.Node): boolean {
  return node.getSourceFile().isDeclarationFile || hasModifier(node as ts.Declaration, ts.ModifierFlags.Ambient);
}

export function locate(checked: Checked, file: ts.SourceFile, start: number, end: number): SourceLocation {
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  const lineText = file.text.slice(start - character, file.getLineEndOfPosition(start));
  const length = Math.min(end - start, lineText.length - character);
  return { file: checked.nameOf(file), line: line + 1, column: character, length, lineText };
}

export function locateNode(checked: Checked, node: ts.Node): SourceLocation {
  return locate(checked, node.getSourceFile(), node.getStart(), node.end);
}

/** A node's text on one short line, for a message. */
export function shortText(node: ts.Node): string {
  const text = node.getText().replace(/\s+/g, ' ');
  return text.length > 40 ? `${text.slice(0, 39)}…` : text;
}

/** The expressions that a function returns. */
export function resultsOf(node: ts.Node): ts.Expression[] {
  if (!hasBody(node)) return [];
  if (!ts.isBlock(node.body)) return [node.body];
  const results: ts.Expression[] = [];
  forEachDescendant(
    node.body,
    (each) =>
      ts.isReturnStatement(each) &&
      ts.findAncestor(each, ts.isFunctionLike) === node &&
      each.expression &&
      results.push(each.expression),
  );
  return results;
}

/** The right side, if this is the left side of `=`. */
export function assignedValue(target: ts.Node): ts.Expression | undefined {
  const { parent } = target;
  const isAssignment = ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  return isAssignment && parent.left === target ? parent.right : undefined;
}

export function literalKey(node: ts.Expression): string | undefined {
  return ts.isStringLiteralLike(node) ? node.text : undefined;
}

export function usesThis(node: FunctionNode): boolean {
  let found = false;
  forEachDescendant(node, (each) => {
    const isThis = each.kind === ts.SyntaxKind.ThisKeyword || each.kind === ts.SyntaxKind.SuperKeyword;
    found ||= isThis && thisContainer(each) === node;
  });
  return found;
}

/** An import, or a directive such as `'use strict'`. Added statements go after these. */
export function isPrologue(statement: ts.Statement): boolean {
  return (
    ts.isImportDeclaration(statement) ||
    (ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression))
  );
}
