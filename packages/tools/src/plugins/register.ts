/** `node --import runwide/register app.ts` runs TypeScript and compiles its kernels, with no bundler. So do Deno and Bun. */
import module from 'node:module';

const { register, registerHooks } = module as typeof module & { registerHooks?(hooks: object): void };
const { bun, deno, node } = process.versions;
const importOwn = <Module>(name: string): Promise<Module> => import(new URL(name, import.meta.url).href);

if (bun) {
  await importOwn('bun.js');
} else if (registerHooks && (deno || parseInt(node) >= 25)) {
  // Earlier Nodes have `registerHooks` too, but there it breaks beside other tools' hooks, and `register` is not deprecated.
  process.setSourceMapsEnabled(true);
  registerHooks((await importOwn<typeof import('./node-hooks.js')>('node-hooks.js')).synchronous);
} else if (deno) {
  throw new Error(
    `runwide/register needs Deno 2.8 or later, and this is ${deno}. Run the output of \`runwide build\`.`,
  );
} else {
  process.setSourceMapsEnabled(true);
  register('./node-hooks.js', import.meta.url);
}
