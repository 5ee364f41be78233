import { createVitePlugin } from 'unplugin';
import type { Plugin } from 'vite';
import type { PluginOptions } from './options.js';
import { createPlugin } from './unplugin.js';

export type { PluginOptions };

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options?: PluginOptions): Plugin {
  const plugin = createVitePlugin<PluginOptions | undefined, false>(createPlugin)(options) as Plugin;
  // Svelte's plugin also asks to be early, and a component must come here before it goes there.
  return {
    ...plugin,
    transform: { ...(plugin.transform as Extract<Plugin['transform'], { handler: unknown }>), order: 'pre' },
  };
}
