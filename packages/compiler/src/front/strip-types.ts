import { ts } from './typescript.js';

export function stripTypes(fileName: string, text: string): string {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext };
  return ts.transpileModule(text, { fileName, compilerOptions }).outputText;
}

/** Whether a text has syntax that only TypeScript allows. */
export function hasTypes(text: string): boolean {
  const options = { fileName: 'probe.jsx', reportDiagnostics: true, compilerOptions: { jsx: ts.JsxEmit.Preserve } };
  return ts.transpileModule(text, options).diagnostics!.some((diagnostic) => diagnostic.file);
}
