/** Module hooks, for `register.ts`: the synchronous ones of `registerHooks`, and those that older Nodes run on a thread. */
import { writeSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import type {
  LoadFnOutput,
  LoadHook,
  LoadHookContext,
  ResolveFnOutput,
  ResolveHook,
  ResolveHookContext,
} from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { formatMessagesSync, type Loader, type TransformFailure, transformSync } from 'esbuild';
import { normalize } from 'pathe';
import { BuildError } from '../project/build-error.js';
import { disk } from '../project/disk.js';
import { ImportGraph } from '../project/import-graph.js';
import { withInlineMap } from '../embed/inline-map.js';
import { report } from './options.js';
import { Resolver } from '../project/resolver.js';
import { isProjectScript, loaderOf } from '../project/sources.js';
import { type Transformed, Transformer } from './transformer.js';
import { configPathOf, readConfig } from '../project/tsconfig.js';

const OWN_FOLDER = new URL('.', import.meta.url).href;
const NEEDS_STRIPPING = /\.(m?ts|[jt]sx)$/;

type Request = [specifier: string, context: ResolveHookContext];

const transformer = new Transformer({
  root: disk.realpath(process.cwd()),
  // Every Node that has synchronous hooks can also require an ES module.
  loadToolchain: () => createRequire(import.meta.url)('./toolchain.js'),
});
// Deno cannot, from inside a hook.
if (process.versions.deno) await transformer.load();
const resolver = new Resolver();
const configs = new Map<string | undefined, string>([[undefined, '{}']]);

function projectPath(url: string | undefined): string | undefined {
  // The compiler loads through these hooks too, and in a linked package it is not under node_modules.
  const path = url?.startsWith('file:') && !url.startsWith(OWN_FOLDER) ? normalize(fileURLToPath(url)) : undefined;
  return path && isProjectScript(path) ? path : undefined;
}

/** Synchronous hooks see `require` too, which is left as it is. */
function isRequire({ conditions }: { conditions?: Iterable<string> }): boolean {
  return [...(conditions ?? [])].includes('require');
}

function importerOf(context: ResolveHookContext): string | undefined {
  return isRequire(context) ? undefined : projectPath(context.parentURL);
}

/** Adds TypeScript's ways to name a file: `.js` for `.ts`, no extension, and `paths`. */
function firstTry(importer: string, ...[specifier, context]: Request): Request {
  const target = isBuiltin(specifier) ? undefined : resolver.resolvePath(importer, specifier);
  return [typeof target === 'object' ? pathToFileURL(target.file).href : specifier, context];
}

function secondTry(importer: string, error: unknown, ...[specifier, context]: Request): Request {
  // `npx runwide run` serves a script in a folder where nothing is installed.
  if (/^runwide(\/|$)/.test(specifier)) return [specifier, { ...context, parentURL: import.meta.url }];
  const target = resolver.resolve(importer, specifier);
  if (typeof target !== 'object') throw error;
  return [pathToFileURL(target.file).href, context];
}

/** TypeScript imports JSON with no attribute. */
function withJsonType(found: ResolveFnOutput): ResolveFnOutput {
  return found.format === 'json' ? { ...found, importAttributes: { type: 'json' } } : found;
}

/** On the hooks' own thread stderr is asynchronous, and a short program would end first. */
function warn(text: string): void {
  writeSync(2, `${text}\n`);
}

function commonJsAdvice(path: string): string {
  return `${path} is CommonJS, which runwide/register does not compile. Use \`runwide build\`, or \`import\` in a .ts or .mjs file.`;
}

function withoutTypes(path: string, source: string): string {
  const config = configPathOf(path);
  if (!configs.has(config)) configs.set(config, JSON.stringify(readConfig(config!)));
  try {
    return transformSync(source, {
      loader: loaderOf(path) as Loader,
      sourcefile: path,
      sourcemap: 'inline',
      format: 'esm',
      target: `node${process.versions.node}`,
      tsconfigRaw: configs.get(config),
    }).code;
  } catch (error) {
    const { errors } = error as Partial<TransformFailure>;
    if (!errors) throw error;
    const text = formatMessagesSync(errors, { kind: 'error' }).join('').trim();
    // A stack would show only this loader.
    throw Object.assign(new SyntaxError(text), { stack: `SyntaxError: ${text}` });
  }
}

function contextFor(path: string, context: LoadHookContext): LoadHookContext {
  if (path.endsWith('.cts')) throw new BuildError(commonJsAdvice(path));
  return NEEDS_STRIPPING.test(path) ? { ...context, format: 'module' } : context;
}

/** The text of an ES module. */
function textOf(path: string, { format, source }: LoadFnOutput): string | undefined {
  // Deno leaves the format open.
  if ((format ?? (path.endsWith('.cjs') ? 'commonjs' : 'module')) === 'module')
    return typeof source === 'string' ? source : new TextDecoder().decode(source);
  if (new ImportGraph().mayHoldKernels(path)) warn(`runwide: ${commonJsAdvice(path)}`);
  return undefined;
}

function moduleOf(path: string, text: string, { output, diagnostics }: Transformed): LoadFnOutput {
  transformer.checkOrder(path);
  report(diagnostics, {}, warn);
  const source = output ? withInlineMap(path, output) : text;
  return { format: 'module', source: NEEDS_STRIPPING.test(path) ? withoutTypes(path, source) : source };
}

export const synchronous = {
  resolve(specifier: string, context: ResolveHookContext, next: (...request: Request) => ResolveFnOutput) {
    const importer = importerOf(context);
    if (!importer) return next(specifier, context);
    try {
      return withJsonType(next(...firstTry(importer, specifier, context)));
    } catch (error) {
      return withJsonType(next(...secondTry(importer, error, specifier, context)));
    }
  },

  load(url: string, context: LoadHookContext, next: (url: string, context: LoadHookContext) => LoadFnOutput) {
    const path = isRequire(context) ? undefined : projectPath(url);
    if (!path) return next(url, context);
    const loaded = next(url, contextFor(path, context));
    const text = textOf(path, loaded);
    return text === undefined ? loaded : moduleOf(path, text, transformer.transformSync(path, text));
  },
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const importer = importerOf(context);
  if (!importer) return next(specifier, context);
  try {
    return withJsonType(await next(...firstTry(importer, specifier, context)));
  } catch (error) {
    return withJsonType(await next(...secondTry(importer, error, specifier, context)));
  }
};

export const load: LoadHook = async (url, context, next) => {
  const path = projectPath(url);
  if (!path) return next(url, context);
  const loaded = await next(url, contextFor(path, context));
  const text = textOf(path, loaded);
  return text === undefined ? loaded : moduleOf(path, text, await transformer.transform(path, text));
};
