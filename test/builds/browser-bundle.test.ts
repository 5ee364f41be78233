import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hasBrowser, launchChromium } from '../support/browser.js';
import { pluginFor, Project } from './project.js';

const project = new Project({
  'rows.ts': `import { Kernel } from 'runwide';
    class Rows extends Kernel {
      rows = [[1, 2], [3]];
      sum = new Float64Array(2);
      run() { const i = this.getGlobalId(); let sum = 0; for (const value of this.rows[i]) sum += value; this.sum[i] = sum; }
    }
    const kernel = new Rows();
    document.title = (await kernel.execute(2)).backend + ' ' + kernel.sum[0];`,
  'add.ts': `import { type Backend, Kernel } from 'runwide';
    class Add extends Kernel {
      constructor(readonly a: Float32Array, readonly b: Float32Array, readonly sum: Float32Array) { super(); }
      run() { const i = this.getGlobalId(); this.sum[i] = this.a[i] + this.b[i]; }
    }
    const [name, size] = location.search.slice(1).split(',');
    const filled = (value: number) => new Float32Array(Number(size)).fill(value);
    const add = new Add(filled(1), filled(2), filled(0));
    const { backend } = await add.execute(Number(size), { backend: name as Backend });
    document.title = backend + ' ' + add.sum[511];`,
});

/** The scripts that pages have asked for. */
const served: Buffer[] = [];
const server = createServer(({ url }, response) => {
  const isScript = url!.endsWith('.js');
  const body = isScript
    ? readFileSync(project.path(`out${url}`))
    : `<script type="module" src="${url!.split('?')[0]}.js"></script>`;
  if (isScript) served.push(body as Buffer);
  const policy = "script-src 'self'";
  response
    .writeHead(200, { 'content-type': isScript ? 'text/javascript' : 'text/html', 'content-security-policy': policy })
    .end(body);
});
const origin = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
let browser: Browser;
let inputs: string[];

beforeAll(async () => {
  const { metafile } = await build({
    absWorkingDir: project.root,
    entryPoints: ['add.ts'],
    outdir: 'out',
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    format: 'esm',
    plugins: [await pluginFor('esbuild', { strict: true })],
  });
  inputs = Object.keys(metafile.inputs);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  if (hasBrowser) browser = await launchChromium({ webgpu: true });
});

afterAll(async () => {
  await browser?.close();
  server.close();
});

/** Runs the page, under a policy that forbids `eval`, and gives the gzipped size of all that it loaded. */
async function bytesToRunOn(backend: string, size = 512, expected = backend, name = 'add') {
  served.length = 0;
  const page = await browser.newPage();
  await page.goto(`${origin()}/${name}?${backend},${size}`);
  await expect.poll(() => page.title(), { timeout: 30_000 }).toBe(`${expected} 3`);
  await page.close();
  const bytes = served.reduce((sum, script) => sum + gzipSync(script, { level: 9 }).length, 0);
  console.info(`${name} ${size} on ${backend}: ${served.length} files, ${bytes} bytes gzipped`);
  return bytes;
}

test('a browser bundle holds only the runtime', () => {
  expect(inputs.filter((input) => !/(^add\.ts|dist\/(index|runtime-.*)\.js)$/.test(input))).toEqual([]);
});

test.runIf(hasBrowser)('small work loads under 20 kB', async () => {
  expect(await bytesToRunOn('auto', 512, 'js')).toBeLessThan(20_000);
});

test.runIf(hasBrowser)('small work on lists loads no compiler', async () => {
  const plugins = [await pluginFor('esbuild', { strict: true })];
  const options = { bundle: true, splitting: true, minify: true, format: 'esm', plugins } as const;
  await build({ ...options, absWorkingDir: project.root, entryPoints: ['rows.ts'], outdir: 'out' });
  expect(await bytesToRunOn('auto', 2, 'js', 'rows')).toBeLessThan(40_000);
});

test.runIf(hasBrowser)('a light call on the GPU loads under 70 kB', async () => {
  expect(await bytesToRunOn('gpu')).toBeLessThan(70_000);
});

test.runIf(hasBrowser)('a heavy call on the GPU loads the optimising compiler, and under 170 kB', async () => {
  expect(await bytesToRunOn('gpu', 2 ** 21)).toBeLessThan(170_000);
});

test.runIf(hasBrowser)('runwide/compiler works in a page', async () => {
  project.write({
    'compile.ts': `import { compile } from 'runwide/compiler';
      const { kernels, code } = compile(${JSON.stringify(project.read('add.ts'))});
      const shader = await kernels[0].wgsl();
      document.title = [shader.bindings.length, shader.code.includes('@compute'), code.includes('runwide.descriptor')].join();`,
  });
  const entryPoints = ['compile.ts'];
  await build({
    absWorkingDir: project.root,
    entryPoints,
    outdir: 'out',
    bundle: true,
    format: 'esm',
    logLevel: 'silent',
  });
  const page = await browser.newPage();
  await page.goto(`${origin()}/compile`);
  await expect.poll(() => page.title(), { timeout: 60_000 }).toBe('3,true,true');
});
