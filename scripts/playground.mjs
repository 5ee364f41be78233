// `npm run playground` builds the page into playground/dist and serves it. `--build` stops after the build.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, preview } from 'vite';
import { root } from './project.mjs';

const { values } = parseArgs({ options: { build: { type: 'boolean' }, port: { type: 'string', default: '4173' } } });
const configFile = join(root, 'playground/vite.config.js');

console.log('Building the playground …');
await build({ configFile, logLevel: 'error' });
if (values.build) console.log('Wrote playground/dist.');
else (await preview({ configFile, preview: { port: Number(values.port) } })).printUrls();
