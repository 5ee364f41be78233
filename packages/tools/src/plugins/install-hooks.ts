import module from 'node:module';

const importOwn = <Module>(name: string): Promise<Module> => import(new URL(name, import.meta.url).href);

/** Makes Node, Deno or Bun compile the kernels in all that is imported from now on. */
export async function installHooks(): Promise<void> {
  const { register, registerHooks } = module as typeof module & { registerHooks?(hooks: object): void };
  const { bun, deno, node } = process.versions;
  if (bun) return importOwn('bun.js');
  if (deno && !registerHooks)
    throw new Error(`This needs Deno 2.8 or later, not ${deno}. Run the output of \`runwide build\`.`);
  // Deno's threads cannot serve esbuild's synchronous calls.
  if (deno) process.env.ESBUILD_WORKER_THREADS = '0';
  else process.setSourceMapsEnabled(true);
  // Earlier Nodes have `registerHooks` too, but it was young there, and `register` is not deprecated in them.
  if (!deno && parseInt(node) < 25) return register('./node-hooks.js', import.meta.url);
  registerHooks!((await importOwn<typeof import('./node-hooks.js')>('node-hooks.js')).synchronous);
}
