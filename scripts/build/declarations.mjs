// Writes the declarations of the published entry points, and of only what they lead to.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { root } from '../project.mjs';

export function buildDeclarations() {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.values(manifest.exports).flatMap(({ types }) =>
    types ? [join(root, types.replace('dist/types', 'packages').replace('.d.ts', '.ts'))] : [],
  );
  const { config } = ts.readConfigFile(join(root, 'tsconfig.base.json'), ts.sys.readFile);
  const program = ts.createProgram(entries, {
    ...ts.convertCompilerOptionsFromJson(config.compilerOptions, root).options,
    declaration: true,
    emitDeclarationOnly: true,
    noCheck: true,
    rootDir: join(root, 'packages'),
    outDir: join(root, 'dist/types'),
  });

  const reached = new Set(entries);
  for (const path of reached) {
    const { emitSkipped } = program.emit(program.getSourceFile(path), (name, text) => {
      ts.sys.writeFile(name, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('.')) reached.add(join(dirname(path), fileName.replace(/\.js$/, '.ts')));
      }
    });
    if (emitSkipped) throw new Error(`The declarations of ${path} cannot be written. Run tsc for the reason.`);
  }
}
