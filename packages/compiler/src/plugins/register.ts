/** `node --import runwide/register app.ts` runs TypeScript and compiles its kernels, with no bundler. */
import { register } from 'node:module';

process.setSourceMapsEnabled(true);
register('./node-hooks.js', import.meta.url);
