import typegpu from 'unplugin-typegpu/esbuild';

/** Compiles the `'use gpu'` functions, which only one file has. */
export const typegpuPlugin = typegpu({ include: [/peers[\\/]typegpu\.ts$/] });
