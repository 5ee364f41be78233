/** Bundles modules as a user's build would, and serves them to Chromium from localhost. */
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { build } from 'esbuild';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { pluginFor, Project } from '../builds/project.js';
import { launchChromium } from '../support/browser.js';

const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/** Gives the origin. `/` is an empty page, `/isolated` an isolated one, and `/NAME.js` the bundle of each entry. */
export function serve(files: Record<string, string>, entryPoints: string[], packages: string[] = []) {
  const project = new Project(files);
  for (const name of packages) project.link(name);
  const server = createServer(({ url }, response) => {
    if (url!.endsWith('.js')) {
      const headers = { 'content-type': 'text/javascript', ...ISOLATION };
      response.writeHead(200, headers).end(readFileSync(project.path(`out${url}`)));
    } else if (url === '/dot.svg') {
      const svg =
        '<svg xmlns="http://www.w3.org/2000/svg" width="2" height="1"><path d="M0 0h1v1H0" fill="red"/></svg>';
      response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(svg);
    } else {
      response.writeHead(200, { 'content-type': 'text/html', ...(url === '/isolated' && ISOLATION) }).end('<body>');
    }
  });
  beforeAll(async () => {
    await build({
      absWorkingDir: project.root,
      entryPoints,
      outdir: 'out',
      bundle: true,
      splitting: true,
      format: 'esm',
      jsx: 'automatic',
      plugins: [await pluginFor('esbuild', { strict: true })],
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  });
  afterAll(() => void server.close());
  return () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** One page for the tests of a group. It gives a function that calls an export of `page.js` there. */
export function openPage(url: () => string, webgpu: boolean) {
  let browser: Browser;
  let page: Page;
  const complaints: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium({ webgpu });
    page = await browser.newPage();
    page.on('pageerror', (error) => complaints.push(error.message));
    // WebGPU reports work that it has dropped as warnings.
    page.on(
      'console',
      (message) => /While (calling|validating)/.test(message.text()) && complaints.push(message.text()),
    );
    await page.goto(url());
  });
  afterAll(async () => {
    await browser.close();
    expect(complaints).toEqual([]);
  });
  return (name: string, ...args: unknown[]): Promise<unknown> =>
    page.evaluate(`import('/page.js').then((page) => page.${name}(...${JSON.stringify(args)}))`);
}
