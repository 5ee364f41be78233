import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { build, preview, type PreviewServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { root } from '../../scripts/project.mjs';
import { hasBrowser, launchChromium } from '../support/browser.js';

vi.setConfig({ testTimeout: 240_000, hookTimeout: 240_000 });

const PROGRAM = `import { Kernel } from 'runwide';
class Ramp extends Kernel {
  pixels = new Uint8ClampedArray(4 * 64 * 64);
  run() {
    const i = this.getGlobalId();
    BODY
  }
}
export default async function () {
  const ramp = new Ramp();
  await ramp.execute(64 * 64);
  console.log('<b>drawn</b>', { sizes: Int32Array.of(64, 64) });
  return { width: 64, height: 64, pixels: ramp.pixels };
}`;
const RAMP = 'this.pixels.set([i % 64, 7, 9, 255], 4 * i);';

let server: PreviewServer;

beforeAll(async () => {
  const outDir = join(root, '.cache/playground');
  const config = {
    configFile: join(root, 'playground/vite.config.js'),
    logLevel: 'error',
    build: { outDir, emptyOutDir: true },
  } as const;
  await build(config);
  server = await preview({ ...config, preview: { port: 0 } });
  await mkdir(join(root, '.cache/screenshots'), { recursive: true });
});
afterAll(() => server.close());

const idle = (page: Page) => page.waitForSelector('body[aria-busy="false"]');

async function click(page: Page, button: string) {
  await page.click(button);
  await idle(page);
}

async function write(page: Page, body: string) {
  await page.click('#source .cm-content');
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(PROGRAM.replace('BODY', body));
}

const pixelsOf = (page: Page) =>
  page.$eval('#picture', (canvas: HTMLCanvasElement) => [
    ...new Uint32Array(canvas.getContext('2d')!.getImageData(0, 0, canvas.width, 64).data.buffer),
  ]);

describe.runIf(hasBrowser).each([
  ['with WebGPU', true],
  ['without WebGPU', false],
])('%s', (title, webgpu) => {
  let browser: Browser;
  let page: Page;
  const errors: Error[] = [];

  beforeAll(async () => {
    browser = await launchChromium({ webgpu });
    page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    page.setDefaultTimeout(200_000);
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(server.resolvedUrls!.local[0]);
    await idle(page);
  });
  afterAll(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });

  test('opens on a picture, its WGSL, its timeline and a verdict', async () => {
    expect(new Set(await pixelsOf(page)).size).toBeGreaterThan(100);
    await page.waitForSelector('#wgsl .cm-line:nth-child(9)');
    expect(await page.textContent('#timeline')).toContain('execute');
    expect(await page.textContent('#verdict')).toMatch(/^Mandelbrot, .* is the fastest/);
    expect(await page.textContent('#idle-passes')).toContain('reduce: there are no atomics');
    await page.screenshot({ path: join(root, '.cache/screenshots', `${title}.png`) });
  });

  test.runIf(!webgpu)('runs every example of the gallery', async () => {
    const names = await page.locator('nav a').allTextContents();
    expect(names.length).toBeGreaterThan(6);
    for (const name of names.toReversed()) {
      await page.click(`nav a:text-is("${name}")`);
      await page.waitForSelector(`nav a[aria-current]:text-is("${name}")`);
      await idle(page);
      expect(await page.textContent('#reason'), name).toMatch(/^(js|wasm)/);
      expect(await page.textContent('#problems'), name).toBe('');
    }
  });

  test('marks a problem as one types, and runs the mended program', async () => {
    await write(page, `const label = 'item ' + i; this.pixels[i] = label.length;`);
    await page.waitForSelector('.cm-lintRange-error');
    expect(await page.textContent('#problems')).toMatch(/^RW\d+, line 6/);

    await write(page, RAMP);
    await page.waitForSelector('#status:text-is("No problems")');
    await click(page, '#run');
    expect((await pixelsOf(page)).slice(0, 2)).toEqual([0xff090700, 0xff090701]);
    expect(await page.textContent('#output')).toBe('<b>drawn</b> { sizes: [64, 64] }');
  });

  test('races the back ends, and gives a verdict', async () => {
    await write(page, RAMP);
    await click(page, '#race');
    expect(await page.textContent('#basis')).toContain('measured');
    const [js, wasm, gpu] = await page.locator('#lanes .row').allTextContents();
    expect(js).toMatch(/^js[\d.]+ m?s/);
    expect(wasm).toMatch(/^wasm[\d.]+ m?s/);
    expect(gpu).toMatch(webgpu ? /^gpu[\d.]+ m?s/ : /adapter|WebGPU/);
    expect(await page.textContent('#verdict')).toContain('js');
  });

  test('names the line of a fault, stops an endless loop, and keeps edits over a reload', async () => {
    await write(page, 'this.pixels[5 * i] = 1;');
    await click(page, '#run');
    expect(await page.textContent('#reason')).toMatch(/^error.*kernel\.ts:6/);

    await write(page, 'while (this.pixels[i] < 9) this.pixels[i] = 1;');
    await page.click('#run');
    await click(page, '#run:text-is("Stop")');
    await write(page, RAMP);
    await page.reload();
    await idle(page);
    expect(await pixelsOf(page)).toContain(0xff090701);
  });
});
