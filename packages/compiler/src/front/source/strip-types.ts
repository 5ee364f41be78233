import { ts } from './typescript.js';

/** `map` is a source map, as JSON text. */
export function stripTypes(fileName: string, text: string): { code: string; map: string } {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext, sourceMap: true };
  const { outputText, sourceMapText } = ts.transpileModule(text, { fileName, compilerOptions });
  return { code: outputText.slice(0, outputText.lastIndexOf('//# sourceMappingURL=')), map: sourceMapText! };
}

/** Whether a text has syntax that only TypeScript allows. */
export function hasTypes(text: string): boolean {
  const options = { fileName: 'probe.jsx', reportDiagnostics: true, compilerOptions: { jsx: ts.JsxEmit.Preserve } };
  return ts.transpileModule(text, options).diagnostics!.some((diagnostic) => diagnostic.file);
}
