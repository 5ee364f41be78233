import { createWebpackPlugin } from 'unplugin';
import type { WebpackPluginInstance } from 'webpack';
import type { PluginOptions } from './options.js';
import { runwide as rspackPlugin } from './rspack.js';
import { createPlugin } from './unplugin.js';

export type { PluginOptions };

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options?: PluginOptions): WebpackPluginInstance {
  const forRspack = rspackPlugin(options);
  const forWebpack = createWebpackPlugin<PluginOptions | undefined, false>(createPlugin)(options);
  // rspack takes webpack's configs as they are, but lacks a hook that webpack's plugin needs.
  return { apply: (compiler) => ('rspack' in compiler ? forRspack : forWebpack).apply(compiler) };
}
