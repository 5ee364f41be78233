/** What a kernel that runs as plain JavaScript can reach besides its own fields. */
import type { KernelClass } from './source/classes.js';
import { isBuiltInFile } from './source/programs.js';
import { followImports, forEachDescendant, hasBody, unwrap } from './source/syntax.js';
import { ts } from './source/typescript.js';

/** Names through which code can reach values that it does not name. */
const ESCAPES = /^(globalThis|window|self|global|eval|Function|process|require|constructor|prototype|getPrototypeOf)$/;
const PRIMITIVE = ts.TypeFlags.NumberLike | ts.TypeFlags.StringLike | ts.TypeFlags.BooleanLike;

function isVariableUse(node: ts.Identifier): boolean {
  const { parent } = node;
  if (ts.findAncestor(node, (each) => ts.isTypeNode(each) && !ts.isExpressionWithTypeArguments(each))) return false;
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  return !['name', 'propertyName', 'label'].some((key) => (parent as unknown as Record<string, unknown>)[key] === node);
}

/** The function that a name always stands for. */
function functionOf(declaration: ts.Declaration): ts.Node | undefined {
  if (hasBody(declaration)) return declaration;
  const isConstant = ts.isVariableDeclaration(declaration) && declaration.parent.flags & ts.NodeFlags.Const;
  const value = isConstant && declaration.initializer && unwrap(declaration.initializer);
  return value && hasBody(value) ? value : undefined;
}

/**
 * The variables that a kernel's methods use, directly or through functions, by their names where the class is.
 * Gives `undefined` if the methods may reach anything else.
 */
export function capturesOf(checker: ts.TypeChecker, kernel: KernelClass): string[] | undefined {
  if (kernel.hasComputedBase || kernel.chain.some((node) => node.getSourceFile().isDeclarationFile)) return undefined;
  const methods = kernel.chain.flatMap(({ members }) => members.filter((member) => hasBody(member)));
  const functions = new Set<ts.Node>(methods.filter((method) => !ts.isConstructorDeclaration(method)));
  const names = new Set<string>();

  const isAccountedFor = (node: ts.Identifier, root: ts.Node): boolean => {
    const { parent, text } = node;
    const own = ts.isShorthandPropertyAssignment(parent)
      ? checker.getShorthandAssignmentValueSymbol(parent)
      : checker.getSymbolAtLocation(node);
    const declaration = own && followImports(checker, own).valueDeclaration;
    if (!own || (!declaration && !(own.flags & ts.SymbolFlags.Alias)))
      return /^(undefined|arguments|console)$/.test(text);
    if (declaration && !ts.isSourceFile(declaration)) {
      if (isBuiltInFile(declaration.getSourceFile().fileName)) return true;
      if (ts.findAncestor(declaration, (each) => each === root)) return true;
      const isCalled = ts.isCallExpression(parent) && parent.expression === node;
      const called = isCalled && functionOf(declaration);
      if (called) return !!functions.add(called);
      if (checker.getTypeAtLocation(declaration).flags & PRIMITIVE) return true;
    }
    const inScope = checker.resolveName(text, kernel.node, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, false);
    const isSame = !!inScope && checker.getExportSymbolOfSymbol(inScope) === checker.getExportSymbolOfSymbol(own);
    return isSame && !!names.add(text);
  };

  let isKnown = true;
  for (const root of functions) {
    forEachDescendant(root, (node) => {
      if (ts.isPrivateIdentifier(node) || node.kind === ts.SyntaxKind.ImportKeyword) isKnown = false;
      if (ts.isIdentifier(node))
        isKnown &&= !ESCAPES.test(node.text) && (!isVariableUse(node) || isAccountedFor(node, root));
    });
  }
  return isKnown ? [...names] : undefined;
}
