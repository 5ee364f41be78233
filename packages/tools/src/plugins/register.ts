/** `node --import runwide/register app.ts` runs TypeScript and compiles its kernels, with no bundler. */
import { installHooks } from './install-hooks.js';

// Deno 2.8 never starts a program whose preload registers hooks.
if (process.versions.deno)
  throw new Error('Deno cannot preload runwide/register. Use `deno run -A npm:runwide run app.ts`.');
await installHooks();
