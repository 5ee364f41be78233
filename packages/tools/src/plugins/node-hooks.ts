/** Node's module hooks, for `register.ts`. They run on a thread of their own. */
import { writeSync } from 'node:fs';
import { isBuiltin, type LoadHook, type ResolveFnOutput, type ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { formatMessages, type Loader, transform, type TransformFailure } from 'esbuild';
import { getTsconfig } from 'get-tsconfig';
import { dirname, extname, normalize } from 'pathe';
import { formatDiagnostic } from '../../../compiler/src/diagnostics/format.js';
import { disk } from './disk.js';
import { ImportGraph } from './import-graph.js';
import { withInlineMap } from './inline-map.js';
import { Resolver } from './resolver.js';
import { isProjectSource } from './sources.js';
import { Transformer } from './transformer.js';

const OWN_FOLDER = new URL('.', import.meta.url).href;
const NEEDS_STRIPPING = /\.(m?ts|[jt]sx)$/;

const transformer = new Transformer({ root: disk.realpath(process.cwd()) });
const resolver = new Resolver();
const configFiles = new Map<string, unknown>();

function projectPath(url: string | undefined): string | undefined {
  // The compiler loads through these hooks too, and in a linked package it is not under node_modules.
  const path = url?.startsWith('file:') && !url.startsWith(OWN_FOLDER) ? normalize(fileURLToPath(url)) : undefined;
  return path && isProjectSource(path) ? path : undefined;
}

async function resolvePackage(
  importer: string,
  ...[specifier, context, nextResolve]: Parameters<ResolveHook>
): Promise<ResolveFnOutput> {
  try {
    return await nextResolve(specifier, context);
  } catch (error) {
    // `npx runwide run` serves a script in a folder where nothing is installed.
    if (/^runwide(\/|$)/.test(specifier)) return nextResolve(specifier, { ...context, parentURL: import.meta.url });
    const target = resolver.resolve(importer, specifier);
    if (typeof target !== 'object') throw error;
    return nextResolve(pathToFileURL(target.file).href, context);
  }
}

/** Adds TypeScript's ways to name a file: `.js` for `.ts`, no extension, `paths`, and JSON with no attribute. */
export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const importer = projectPath(context.parentURL);
  if (!importer) return nextResolve(specifier, context);
  const target = isBuiltin(specifier) ? undefined : resolver.resolvePath(importer, specifier);
  const found = await (typeof target === 'object'
    ? nextResolve(pathToFileURL(target.file).href, context)
    : resolvePackage(importer, specifier, context, nextResolve));
  return found.format === 'json' ? { ...found, importAttributes: { type: 'json' } } : found;
};

/** This thread's own stderr is asynchronous, and a short program would end first. */
function warn(text: string): void {
  writeSync(2, `${text}\n`);
}

async function withDescriptors(path: string, source: string): Promise<string> {
  const { output, diagnostics } = await transformer.transform(path, source);
  transformer.checkOrder(path);
  for (const diagnostic of diagnostics) warn(formatDiagnostic(diagnostic, 'warning'));
  return output ? withInlineMap(path, output) : source;
}

/** A stack would show only this loader. */
function plainError(Type: ErrorConstructor, text: string): Error {
  return Object.assign(new Type(text), { stack: `${Type.name}: ${text}` });
}

function commonJsAdvice(path: string): string {
  return `${path} is CommonJS, and without a bundler only ES modules are compiled. Use \`import\`, in a .ts or .mjs file.`;
}

async function withoutTypes(path: string, source: string): Promise<string> {
  try {
    const { code } = await transform(source, {
      loader: extname(path).replace(/^\.m?/, '') as Loader,
      sourcefile: path,
      sourcemap: 'inline',
      format: 'esm',
      target: `node${process.versions.node}`,
      tsconfigRaw: JSON.stringify(getTsconfig(dirname(path), 'tsconfig.json', configFiles)?.config ?? {}),
    });
    return code;
  } catch (error) {
    const { errors } = error as Partial<TransformFailure>;
    if (!errors) throw error;
    throw plainError(SyntaxError, (await formatMessages(errors, { kind: 'error' })).join('').trim());
  }
}

export const load: LoadHook = async (url, context, nextLoad) => {
  const path = projectPath(url);
  if (!path) return nextLoad(url, context);
  if (path.endsWith('.cts')) throw plainError(Error, commonJsAdvice(path));
  const isTypeScript = NEEDS_STRIPPING.test(path);
  const loaded = await nextLoad(url, isTypeScript ? { ...context, format: 'module' } : context);
  if (loaded.format !== 'module') {
    if (new ImportGraph().mayHoldKernels(path)) warn(`runwide: ${commonJsAdvice(path)}`);
    return loaded;
  }
  const text = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
  const source = await withDescriptors(path, text);
  return { format: 'module', source: isTypeScript ? await withoutTypes(path, source) : source };
};
