import { createVitePlugin } from 'unplugin';
import type { Plugin } from 'vite';
import type { PluginOptions } from './options.js';
import { createPlugin } from './unplugin.js';

export type { PluginOptions };

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options?: PluginOptions): Plugin {
  return createVitePlugin<PluginOptions | undefined, false>(createPlugin)(options) as Plugin;
}
