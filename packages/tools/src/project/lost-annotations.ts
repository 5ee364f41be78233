/** `tsc` drops annotations such as `f64`, so a kernel that is compiled from its output would give other numbers. */
import { fileURLToPath, pathToFileURL } from 'node:url';
import { dirname, normalize, relative, resolve } from 'pathe';
import { BuildError } from './build-error.js';
import { disk } from './disk.js';
import { configPathOf, readConfig } from './tsconfig.js';

const ANNOTATION = /(?:[:<|=]|\bas)\s*(?:\w+\.)?(f64|f32|i32|u32)\b(?!\s*[.([])/;
const MAP_COMMENT = /^\/\/# source(?:MappingURL)=(\S+)\s*$/m;

function mappedSources(path: string, text: string): string[] {
  const address = MAP_COMMENT.exec(text)?.[1];
  if (!address) return [];
  try {
    const isInline = address.startsWith('data:');
    const mapPath = isInline ? path : fileURLToPath(new URL(address, pathToFileURL(path)));
    const json = isInline ? Buffer.from(address.split(',')[1], 'base64').toString() : disk.readFile(mapPath)!;
    const { sources, sourceRoot } = JSON.parse(json) as { sources: string[]; sourceRoot?: string };
    return sources.map((source) => resolve(dirname(normalize(mapPath)), sourceRoot ?? '', source));
  } catch {
    // The map is only one of the ways to find the source.
    return [];
  }
}

/** Where `tsc` would have found the source: by its config, beside the output, or in the usual folders. */
function likelySources(path: string): string[] {
  const places = [
    path,
    ...['/src/', '/'].map((source) => path.replace(/(.*)\/(?:dist|build|out|lib)\//, `$1${source}`)),
  ];
  const config = configPathOf(path);
  const { outDir, rootDir } = (config && readConfig(config).compilerOptions) || {};
  if (config && outDir) {
    const inside = relative(resolve(dirname(config), outDir), path);
    const roots = rootDir ? [rootDir] : ['src', '.'];
    if (!inside.startsWith('../')) places.push(...roots.map((root) => resolve(dirname(config), root, inside)));
  }
  return places.flatMap((place) => [place.replace(/js(x?)$/, 'ts$1'), place.replace(/js$/, 'tsx')]);
}

/** Throws if one of the files that some kernels were compiled from is TypeScript's output, and lacks its annotations. */
export function checkAnnotations(sources: ReadonlyMap<string, string>, root: string): void {
  for (const [path, text] of sources) {
    // JavaScript can have the annotations too, in JSDoc.
    if (!/\.[cm]?jsx?$/.test(path) || /@\w+\s*\{.*\b[fiu](32|64)\b/.test(text)) continue;
    for (const source of [...mappedSources(path, text), ...likelySources(path)]) {
      const typed = (/\.[cm]?tsx?$/.test(source) && disk.readFile(source)) || '';
      const found = typed.includes('runwide') && ANNOTATION.exec(typed);
      if (!found) continue;
      const line = typed.slice(0, found.index + found[0].length).split('\n').length;
      throw new BuildError(
        `${relative(root, path)} has lost the \`${found[1]}\` annotation at ${relative(root, source)}:${line}, so its ` +
          'kernels could give other numbers. Use `runwide build` in place of tsc, or give runwide the TypeScript itself.',
      );
    }
  }
}
