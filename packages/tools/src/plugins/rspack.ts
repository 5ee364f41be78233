import { fileURLToPath } from 'node:url';
import { checkOptions, type PluginOptions } from './options.js';
import { SOURCE_FILE } from '../project/sources.js';

export type { PluginOptions };

export interface RspackPlugin {
  apply(compiler: { options: { module: { rules: unknown[] } } }): void;
}

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options: PluginOptions = {}): RspackPlugin {
  checkOptions(options);
  const loader = fileURLToPath(new URL('loader.cjs', import.meta.url));
  const rule = { enforce: 'pre', test: SOURCE_FILE, exclude: /[\\/]node_modules[\\/]/, use: [{ loader, options }] };
  return { apply: (compiler) => void compiler.options.module.rules.push(rule) };
}
