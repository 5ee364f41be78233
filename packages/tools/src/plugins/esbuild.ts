import type { BuildOptions, Loader, Location, PartialMessage, Plugin, PluginBuild } from 'esbuild';
import { basename, extname, resolve } from 'pathe';
import type { Diagnostic, SourceLocation } from '../../../compiler/src/diagnostics/diagnostic.js';
import { consequence } from '../../../compiler/src/diagnostics/format.js';
import { disk } from '../project/disk.js';
import { withInlineMap } from '../embed/inline-map.js';
import { bySeverity, checkOptions, type PluginOptions } from './options.js';
import { isProjectScript, loaderOf, SOURCE_FILE } from '../project/sources.js';
import { type Transformed, Transformer } from './transformer.js';

export type { PluginOptions };

/** esbuild counts columns in bytes. */
function toLocation({ file, line, column, length, lineText }: SourceLocation): Partial<Location> {
  const bytes = (from: number, to: number): number => Buffer.byteLength(lineText.slice(from, to));
  return { file, line, column: bytes(0, column), length: bytes(column, column + length), lineText };
}

function toMessage(diagnostic: Diagnostic): PartialMessage {
  const { code, message, fix, location, chain } = diagnostic;
  const calls = chain.map((step) => ({ text: `Called from ${step.caller}:`, location: toLocation(step.location) }));
  const remarks = [consequence(diagnostic), `Fix: ${fix}`].flatMap((text) => (text ? [{ text }] : []));
  return { text: `${code}: ${message}`, location: toLocation(location), notes: [...calls, ...remarks] };
}

function entriesOf({ entryPoints = [] }: BuildOptions): string[] {
  const entries = Object.values<string | { in: string }>(entryPoints as never);
  return entries.map((entry) => (typeof entry === 'string' ? entry : entry.in));
}

function resultOf(
  path: string,
  { output, diagnostics }: Transformed,
  settings: BuildOptions,
  options: PluginOptions,
): { contents?: string; errors: PartialMessage[]; warnings: PartialMessage[] } {
  const { errors, warnings } = bySeverity(diagnostics, options);
  const contents = output && (settings.sourcemap ? withInlineMap(path, output) : output.code);
  return { contents, errors: errors.map(toMessage), warnings: warnings.map(toMessage) };
}

/** esbuild loads no file for `stdin`, so its text is replaced before the build. */
async function transformStdin(
  build: PluginBuild,
  root: string,
  transformer: Transformer,
  options: PluginOptions,
): Promise<void> {
  const settings = build.initialOptions;
  const { contents = '', resolveDir = '.', sourcefile = 'stdin', loader = 'js' } = settings.stdin!;
  const path = resolve(root, resolveDir, `${basename(sourcefile).replace(SOURCE_FILE, '')}.${loader}`);
  if (!SOURCE_FILE.test(path)) return;
  const transformed = await transformer.transform(path, Buffer.from(contents).toString());
  const { contents: code = contents, ...messages } = resultOf(path, transformed, settings, options);
  settings.stdin = { ...settings.stdin, contents: code };
  build.onStart(() => messages);
}

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options: PluginOptions = {}): Plugin {
  checkOptions(options);
  return {
    name: 'runwide',
    async setup(build) {
      const settings = build.initialOptions;
      const root = disk.realpath(settings.absWorkingDir ?? process.cwd());
      // Without bundling, an import names the output file.
      const outputName = (path: string): string => path.replace(SOURCE_FILE, settings.outExtension?.['.js'] ?? '.js');
      const transformer = new Transformer({ root, specifier: settings.bundle ? undefined : outputName });

      build.onStart(() => transformer.start(entriesOf(settings)));

      build.onLoad({ filter: SOURCE_FILE, namespace: 'file' }, async ({ path }) => {
        if (!isProjectScript(path)) return undefined;
        const transformed = await transformer.transform(path);
        transformer.checkOrder(path);
        if (!transformed.output && transformed.diagnostics.length === 0) return undefined;
        const watchFiles = [path, ...transformed.dependencies];
        const loader = settings.loader?.[extname(path)] ?? (loaderOf(path) as Loader);
        return { ...resultOf(path, transformed, settings, options), loader, watchFiles };
      });

      if (settings.stdin) await transformStdin(build, root, transformer, options);
    },
  };
}
