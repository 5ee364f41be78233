import { ts } from './typescript.js';

export function stripTypes(fileName: string, text: string): string {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext };
  return ts.transpileModule(text, { fileName, compilerOptions }).outputText;
}
