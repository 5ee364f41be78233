import { ts } from '../../../compiler/src/front/source/typescript.js';

function namesModule(literal: ts.StringLiteralLike, parent: ts.Node): boolean {
  if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent)) return parent.moduleSpecifier === literal;
  if (!ts.isCallExpression(parent) || parent.arguments[0] !== literal) return false;
  const callee = parent.expression;
  return callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === 'require');
}

/** Changes what each `import`, `export` and `require` names. It must run after TypeScript's own transformers. */
export function renameModules(
  rename: (specifier: string, importer: string) => string,
): ts.TransformerFactory<ts.SourceFile> {
  return (context) => (file) => {
    const visitChildren = <Node extends ts.Node>(parent: Node): Node =>
      ts.visitEachChild(
        parent,
        (node) => {
          if (!ts.isStringLiteralLike(node) || !namesModule(node, parent)) return visitChildren(node);
          const renamed = rename(node.text, file.fileName);
          return renamed === node.text ? node : context.factory.createStringLiteral(renamed);
        },
        context,
      );
    return visitChildren(file);
  };
}
