/** Converts a module of free functions: the built-in library. */
import type { LibraryTree } from '../../../format/src/tree/nodes.js';
import { toDiagnostic } from '../diagnostics/diagnostic.js';
import { formatDiagnostic } from '../diagnostics/format.js';
import { TreeBuilder } from './convert/builder.js';
import { functionId } from './convert/functions.js';
import { createWorld } from './resolve/meaning.js';
import type { Checked } from './source/programs.js';
import { meaningOfSymbol } from './resolve/names.js';
import { followImports } from './source/syntax.js';
import { ts } from './source/typescript.js';

/** The tree of every function that a file exports. Throws with all diagnostics if any cannot be converted. */
export function convertLibrary(checked: Checked): LibraryTree {
  const { checker, file } = checked;
  const world = createWorld(checked);
  const builder = new TreeBuilder(world);
  const exports: LibraryTree['exports'] = {};
  for (const symbol of checker.getExportsOfModule(checker.getSymbolAtLocation(file)!)) {
    const target = followImports(checker, symbol);
    if (!(target.flags & ts.SymbolFlags.Value)) continue;
    const meaning = meaningOfSymbol(world, target, symbol.name, { head: 'kernel', keys: [] });
    if (meaning.kind === 'function') exports[symbol.name] = functionId(builder, meaning);
  }
  builder.drain();
  if (builder.findings.length > 0) {
    const name = checked.nameOf(file);
    throw new Error(builder.findings.map((finding) => formatDiagnostic(toDiagnostic(name, finding))).join('\n'));
  }
  return { ...builder.module, exports };
}
