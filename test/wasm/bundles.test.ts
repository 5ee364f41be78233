/** One minified file, with no worker file beside it, in Node and in Chromium. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadPlugin } from '../../scripts/build/bundles.mjs';
import { root } from '../../scripts/project.mjs';
import { hasBrowser, launchChromium } from '../support/browser.js';

const OUTCOME = { isRight: true, gaveTurns: true, fault: ['out-of-bounds', 5000], abort: 'TimeoutError' };

let folder: string;
let bundle: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'runwide bundle '));
  bundle = join(folder, 'app.mjs');
  const runwide = await loadPlugin('esbuild');
  await build({
    entryPoints: [join(root, 'test/wasm/bundled-program.ts')],
    outfile: bundle,
    bundle: true,
    minify: true,
    keepNames: true,
    format: 'esm',
    alias: { runwide: join(root, 'packages/runtime/src/index.ts') },
    plugins: [runwide({ strict: true })],
  });
});

afterAll(() => rm(folder, { recursive: true }));

describe('in Node', () => {
  async function run(script: string, threads = '3'): Promise<string> {
    const source = `import * as app from ${JSON.stringify(pathToFileURL(bundle))}; ${script}`;
    const options = { env: { ...process.env, RUNWIDE_THREADS: threads }, timeout: 50_000 };
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ['--input-type=module', '-e', source],
      options,
    );
    expect(stderr).toBe('');
    return stdout;
  }

  test.each([
    ['3', /ran on [23] threads/],
    ['1', /back end\.$/],
  ])('with RUNWIDE_THREADS=%s, the process waits for the work and then ends', async (threads, reason) => {
    const printed = await run('app.exercise().then((outcome) => console.log(JSON.stringify(outcome)));', threads);
    expect(JSON.parse(printed)).toEqual({ ...OUTCOME, reason: expect.stringMatching(reason) });
  });

  test('a worker thread can use it, and be ended in the middle of work', async () => {
    const inner = `import(${JSON.stringify(pathToFileURL(bundle))}).then(async (app) => {
      const { isRight } = await app.exercise();
      app.hang();
      setTimeout(() => require('node:worker_threads').parentPort.postMessage(isRight), 200);
    });`;
    const outer = `import { Worker } from 'node:worker_threads';
      const worker = new Worker(${JSON.stringify(inner)}, { eval: true, execArgv: [] });
      worker.on('message', (isRight) => (console.log(isRight), worker.terminate()));`;
    expect(await run(outer)).toBe('true\n');
  });
});

describe.runIf(hasBrowser)('in Chromium', () => {
  const ISOLATED = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };
  let browser: Browser;

  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  test.each([
    ['a cross-origin isolated page uses its cores', ISOLATED, /ran on [23] threads/],
    ['any other page uses one thread, and says why', {}, /one thread, because the page is not cross-origin isolated/],
    [
      'a page that forbids workers does too',
      { ...ISOLATED, 'Content-Security-Policy': "worker-src 'none'" },
      /no worker would start/,
    ],
  ])('%s', async (_, headers, reason) => {
    const script = await readFile(bundle);
    const server = createServer(({ url }, response) => {
      const isScript = url === '/app.mjs';
      response.writeHead(200, { ...headers, 'Content-Type': isScript ? 'text/javascript' : 'text/html' });
      response.end(isScript ? script : '<!doctype html>');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const page = await browser.newPage();
    try {
      await page.addInitScript(`Object.defineProperty(navigator, 'hardwareConcurrency', { value: 3 })`);
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      const outcome = await page.evaluate(`import('/app.mjs').then((app) => app.exercise())`);
      expect(outcome).toEqual({ ...OUTCOME, reason: expect.stringMatching(reason) });
    } finally {
      await page.close();
      server.close();
    }
  });
});
