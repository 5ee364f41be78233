/** `node --import runwide/register app.ts` runs TypeScript and compiles its kernels, with no bundler. */
import { register } from 'node:module';

process.setSourceMapsEnabled(true);

// Node 26 would tell every user to prefer `registerHooks`, which Node 20 lacks and which cannot wait for the compiler.
const { noDeprecation } = process;
if (!noDeprecation) process.noDeprecation = true;
register('./node-hooks.js', import.meta.url);
if (!noDeprecation) process.noDeprecation = false;
