import type { ts } from './typescript.js';

export function isPackageFile({ fileName }: ts.SourceFile): boolean {
  return fileName.includes('/node_modules/');
}
