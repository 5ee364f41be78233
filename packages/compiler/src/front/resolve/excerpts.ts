/**
 * A package's files are never changed, so no accessor can reach what is private to one. The kernel's module gets a copy
 * of the statements that make the value instead. That is the same value if nothing else can change it.
 */
import { forEachDescendant, hasModifier, symbolOf } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { isWritten, onlyReads, usesOf } from '../source/usage.js';

/** What gives another answer each time, or reaches outside the module. */
const UNREPEATABLE = /\b(random|Date|performance|crypto|process|require|exports|globalThis|window|console|import)\b/;

function topLevelOf(node: ts.Node): ts.Statement {
  return ts.findAncestor(node, ({ parent }) => ts.isSourceFile(parent)) as ts.Statement;
}

/** Whether a node only runs when a function is called by name. */
function isDeferred(node: ts.Node): boolean {
  const outermost = ts.findAncestor(
    node,
    (each) => ts.isFunctionLike(each) && !ts.findAncestor(each.parent, ts.isFunctionLike),
  );
  return !!outermost && !ts.isCallExpression(outermost.parent) && !ts.isParenthesizedExpression(outermost.parent);
}

function isPrimitiveOrFunction(checker: ts.TypeChecker, name: ts.Identifier): boolean {
  const type = checker.getTypeAtLocation(name);
  return (
    !!(type.flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.BooleanLike | ts.TypeFlags.StringLike)) ||
    type.getCallSignatures().length > 0
  );
}

/** The statements that one needs, itself included. Gives nothing if they could come out otherwise in a copy. */
function neededBy(checker: ts.TypeChecker, first: ts.Statement): Set<ts.Statement> | undefined {
  const needed = new Set([first]);
  let isSound = true;
  const visit = (node: ts.Node): void => {
    const declaration = ts.isIdentifier(node) ? symbolOf(checker, node)?.declarations?.[0] : undefined;
    if (
      declaration?.getSourceFile() !== first.getSourceFile() ||
      ts.isSourceFile(declaration) ||
      ts.findAncestor(declaration.parent, ts.isFunctionLike)
    )
      return;
    const statement = topLevelOf(declaration);
    if (ts.isImportDeclaration(statement)) isSound = false;
    if (
      !ts.isVariableDeclaration(declaration) &&
      !ts.isFunctionDeclaration(declaration) &&
      !ts.isClassDeclaration(declaration)
    )
      return;
    needed.add(statement);
    const { name } = declaration;
    if (name !== node || !ts.isIdentifier(name)) return;
    const isPlain = isPrimitiveOrFunction(checker, name);
    for (const use of usesOf(checker, name)) {
      if (ts.isExportSpecifier(use.parent) || (isPlain ? !isWritten(use) : onlyReads(checker, use))) continue;
      if (isDeferred(use)) isSound = false;
      else needed.add(topLevelOf(use));
    }
  };
  for (const statement of needed) forEachDescendant(statement, visit);
  return isSound ? needed : undefined;
}

function codeOf(node: ts.Node): string {
  return ts.createPrinter({ removeComments: true }).printNode(ts.EmitHint.Unspecified, node, node.getSourceFile());
}

export interface Excerpt {
  /** Statements, in their order. `start` is the offset of each one's text in the package's file. */
  readonly parts: readonly { readonly start: number; readonly text: string }[];
  /** The variable that they make. */
  readonly name: string;
}

/** The source of a variable or a function at the top of a package's file. */
export function excerptOf(checker: ts.TypeChecker, declaration: ts.Declaration): Excerpt | undefined {
  const name = ts.getNameOfDeclaration(declaration);
  if (!name || !ts.isIdentifier(name) || ts.findAncestor(declaration.parent, ts.isFunctionLike)) return undefined;
  const needed = neededBy(checker, topLevelOf(declaration));
  if (!needed) return undefined;
  const executed = [...needed]
    .filter((each) => !ts.isFunctionDeclaration(each))
    .flatMap((each) => [...(neededBy(checker, each) ?? [])]);
  if (executed.some((each) => UNREPEATABLE.test(codeOf(each)) || hasModifier(each as never, ts.ModifierFlags.Default)))
    return undefined;
  const parts = [...needed]
    .sort((a, b) => a.pos - b.pos)
    .map((statement) => {
      const text = statement.getText().replace(/^export\s+(default\s+)?/, '');
      return { start: statement.end - text.length, text };
    });
  return { parts, name: name.text };
}
