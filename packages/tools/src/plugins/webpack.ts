import { createWebpackPlugin } from 'unplugin';
import type { WebpackPluginInstance } from 'webpack';
import type { PluginOptions } from './options.js';
import { createPlugin } from './unplugin.js';

export type { PluginOptions };

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options?: PluginOptions): WebpackPluginInstance {
  return createWebpackPlugin<PluginOptions | undefined, false>(createPlugin)(options);
}
