import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { PNG } from 'pngjs';
import { build, preview, type PreviewServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { root } from '../../scripts/project.mjs';
import { hasBrowser, launchChromium } from '../support/browser.js';
import { Visitor } from './visitor.js';

vi.setConfig({ testTimeout: 240_000, hookTimeout: 240_000 });

const DESKTOP = { width: 1600, height: 900 };
const SCREENSHOTS = join(root, '.cache/screenshots');

/** The kernel's body is on line 6. */
const program = (body: string, rest = DRAWING) => `import { Kernel } from 'runwide';
class Ramp extends Kernel {
  pixels = new Uint8ClampedArray(4 * 64 * 64);
  run() {
    const i = this.getGlobalId();
    ${body}
  }
}
${rest}`;
const DRAWING = `export default async function () {
  const ramp = new Ramp();
  console.log('<b>drawn</b>', { sizes: Int32Array.of(64, 64) });
  await ramp.execute(64 * 64);
  return { width: 64, height: 64, pixels: ramp.pixels };
}`;
const RAMP = 'this.pixels.set([i % 64, 7, 9, 255], 4 * i);';
const ENDLESS = 'while (this.pixels[i] < 9) this.pixels[i] = 1;';
const TIME = /^(under )?[\d.]+ m?s/;

const soon = <T>(read: () => T) => expect.poll(read, { timeout: 60_000 });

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
  await mkdir(SCREENSHOTS, { recursive: true });
});
afterAll(() => server.close());

const address = (path = '') => server.resolvedUrls!.local[0] + path;

/** A browser for the tests of a group. It gives a function that opens a tab. */
function useBrowser(webgpu: boolean) {
  let browser: Browser;
  let context: BrowserContext;
  const errors: Error[] = [];
  beforeAll(async () => {
    browser = await launchChromium({ webgpu });
    context = await browser.newContext({ viewport: DESKTOP, permissions: ['clipboard-read', 'clipboard-write'] });
    context.setDefaultTimeout(120_000);
  });
  afterAll(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  return async (url?: string, blocked?: RegExp) => {
    const page = await context.newPage();
    page.on('pageerror', (error) => errors.push(error));
    if (blocked) await page.route(blocked, (route) => route.abort());
    await page.goto(url ?? address());
    return new Visitor(page);
  };
}

async function lanesOf(visitor: Visitor) {
  const rows = await visitor.texts('#lanes .row');
  const [js, wasm, gpu] = rows.map((row) => row.replace(/^(js|wasm|gpu)/, ''));
  return { js, wasm, gpu };
}

async function expectMovement(visitor: Visitor) {
  const first = await visitor.pixels();
  await soon(() => visitor.pixels()).not.toEqual(first);
}

describe.runIf(hasBrowser)('without WebGPU', () => {
  const openTab = useBrowser(false);
  let visitor: Visitor;
  beforeAll(async () => {
    visitor = await openTab();
    await visitor.idle();
  });

  test('opens on a picture, its WGSL, its timeline and a verdict', async () => {
    expect(new Set(await visitor.pixels()).size).toBeGreaterThan(100);
    await visitor.page.waitForSelector('#wgsl .cm-line:nth-child(9)');
    expect(await visitor.text('#timeline')).toContain('execute');
    expect(await visitor.text('#reason')).toMatch(/^(js|wasm)+The calls took [\d.]+ m?s/);
    expect(await visitor.text('#verdict')).toMatch(/^Mandelbrot, .* is the fastest/);
    expect(await visitor.text('#verdict-basis')).toContain('predicted');
    expect(await visitor.text('#idle-passes')).toContain('Passes that did not fire');
    expect(await visitor.page.getByRole('textbox', { name: 'TypeScript source' }).count()).toBe(1);
    await visitor.page.screenshot({ path: join(SCREENSHOTS, 'playground.png') });
  });

  test('links to pages of the manual that exist', async () => {
    const links = await visitor.page.$$eval('#links a', (all: HTMLAnchorElement[]) => all.map(({ href }) => href));
    expect(links.length).toBeGreaterThan(2);
    for (const link of links) {
      const [page, { hash }] = [await (await fetch(link)).text(), new URL(link)];
      expect(page.includes(hash ? `id="${hash.slice(1)}"` : '>Playground</a>'), link).toBe(true);
    }
  });

  test('runs every example of the gallery, and keeps the focus on its link', async () => {
    const names = await visitor.texts('#gallery a');
    expect(names.length).toBeGreaterThan(7);
    for (const name of names.slice(1)) {
      await visitor.choose(name);
      expect(await visitor.text('#reason'), name).toMatch(/^(js|wasm)/);
      expect(await visitor.text('#problems'), name).toBe('');
      expect(await visitor.text(':focus')).toBe(name);
      if (['N-body', 'Life', 'Live filter'].includes(name)) await expectMovement(visitor);
    }
  });

  test('filters the image or the video that the visitor picks', async () => {
    const { page } = visitor;
    const video = await visitor.recordVideo('#00f');
    await visitor.choose('Live filter');
    const image = new PNG({ width: 40, height: 30 });
    image.data.fill(Buffer.of(200, 100, 40, 255));
    await page.setInputFiles('#media', { name: 'phöto.png', mimeType: 'image/png', buffer: PNG.sync.write(image) });
    // A flat colour has no edges, so the filter only dims it.
    await soon(async () => [...new Set(await visitor.pixels())]).toEqual([0xff2864c8, 0xff060f1e]);

    await page.setInputFiles('#media', video);
    await soon(async () => (await visitor.pixels()).length).toBe(96);
    expect(((await visitor.pixels())[0] >> 16) & 255).toBeGreaterThan(200);

    await page.setInputFiles('#media', { name: 'notes.png', mimeType: 'image/png', buffer: Buffer.from('text') });
    await soon(() => visitor.text('#reason')).toContain('cannot read notes.png');
  });

  test('marks a problem as one types, runs the mended program, and clears its results at an edit', async () => {
    await visitor.write(program(`const label = 'item ' + i; this.pixels[i] = label.length;`));
    await visitor.page.waitForSelector('.cm-lintRange-error');
    expect(await visitor.text('#problems')).toMatch(/^RW\d+, line 6/);

    await visitor.run(program(RAMP));
    expect(await visitor.text('#status')).toBe('No problems');
    expect((await visitor.pixels()).slice(0, 2)).toEqual([0xff090700, 0xff090701]);
    expect(await visitor.text('#output')).toBe('<b>drawn</b> { sizes: [64, 64] }');

    await visitor.write('// Something else');
    expect(await visitor.results()).toBe('');
    expect(await visitor.page.isVisible('#picture')).toBe(false);
  });

  test('every run starts afresh, and counts calls that nobody awaited', async () => {
    await visitor.write(
      program(
        RAMP,
        `let count = 0;
        void new Ramp().execute(8).then(() => new Ramp().execute(8, { backend: 'wasm' }));
        export default () => console.log(++count, (globalThis.runs = (globalThis.runs ?? 0) + 1));`,
      ),
    );
    for (let run = 0; run < 2; run++) {
      await visitor.click('#run');
      expect(await visitor.text('#output')).toBe('1 1');
      expect((await visitor.texts('#reason .badge')).sort()).toEqual(['js', 'wasm']);
    }
  });

  test('shows all that a program prints, beside its error, each with its line', async () => {
    await visitor.run(`interface Unused {
      stripped: number;
    }
    console.warn('careful with %d', 2.5, new Map([[1, 2]]));
    console.assert(1 > 2, 'no');
    console.error('bad');
    void Promise.reject(new Error('lost'));
    addEventListener('unhandledrejection', () => JSON.parse('{'));
    await new Promise((resolve) => addEventListener('error', resolve));
    (null as any).field;`);
    expect(await visitor.text('#reason')).toMatch(/^errorTypeError: .*null.* line 10$/);
    await soon(() => visitor.texts('#output div')).toEqual([
      'careful with 2 Map { 1 => 2 } line 4',
      'Assertion failed: no line 5',
      'bad line 6',
      'A promise that nobody awaited was rejected: lost line 7',
      expect.stringMatching(/^Uncaught: .*JSON.* line 8$/),
    ]);
    await visitor.page.click('#reason button');
    expect(await visitor.text('#source .cm-activeLine')).toContain('.field');
  });

  test.each([
    ['a fault', program('this.pixels[5 * i] = 1;'), /kernel\.ts:6.* line 6$/],
    ['a bad range', program(RAMP, 'await new Ramp().execute(-1);'), /range.* line 9$/],
    ['a missing GPU', program(RAMP, "\nawait new Ramp().execute(1, { backend: 'gpu' });"), /WebGPU.* line 10$/],
    ['bad syntax', 'type A = 1;\nconst b = ;', /expected.* line 2$/],
    ['a name that is declared twice', 'type A = 1;\nlet b;\nlet b;', /already been declared.* line 3$/],
    ['a missing module', "type A = 1;\nimport 'three';", /no module "three".* line 2$/],
    ['a missing export', "type A = 1;\nimport { sum } from 'runwide';\nsum();", /'runwide' .*'sum'.* line 2$/],
  ])('names the line of %s', async (_, source, message) => {
    await visitor.run(source);
    expect(await visitor.text('#reason')).toMatch(message);
  });

  test('races a call at the top level without its compilation, and the verdict names the winner', async () => {
    const heavy = `let word = i; for (let k = 0; k < 4000; k++) word = Math.imul(word ^ (word >>> 7), 77); this.pixels[i] = word & 255;`;
    const rest = `const { profile } = await new Ramp().execute(16384);
      // A race fails if it times a run that compiles the kernel again.
      const compiles = profile.some(({ type, label }) => type === 'compile' && label === 'Ramp');
      if (compiles && (globalThis.compilations = (globalThis.compilations ?? 0) + 1) > 3) throw new Error('again');`;
    await visitor.run(program(heavy, rest), '#race');
    const { js, wasm, gpu } = await lanesOf(visitor);
    expect([js, wasm, gpu]).toEqual([
      expect.stringMatching(TIME),
      expect.stringMatching(TIME),
      expect.stringMatching(/no WebGPU/),
    ]);
    const verdict = wasm.endsWith('faster') ? /^wasm is the fastest/ : wasm.endsWith('slower') ? /^js is/ : /level/;
    expect(await visitor.text('#verdict')).toMatch(verdict);
    expect(await visitor.text('#verdict-basis')).toContain('measured');
    await visitor.page.screenshot({ path: join(SCREENSHOTS, 'race.png') });
  });

  test('races operations, and says when there is nothing to race', async () => {
    await visitor.run(
      `import { sum } from 'runwide/ops'; console.log(await sum(new Int32Array(1e6).fill(2)));`,
      '#race',
    );
    expect(await visitor.text('#output')).toBe('2000000');
    const measured = expect.stringMatching(/^(?!0\.00)[\d.]+ m?s/);
    expect(await lanesOf(visitor)).toEqual({ js: measured, wasm: measured, gpu: expect.stringMatching(/no WebGPU/) });

    await visitor.run('console.log(1);', '#race');
    expect(await visitor.text('#basis')).toContain('nothing to race');
    expect(await lanesOf(visitor)).toEqual({ js: '', wasm: '', gpu: '' });
  });

  test('Stop ends an endless loop, and a race, and leaves no old result', async () => {
    const { page } = visitor;
    await visitor.write(program(ENDLESS));
    await page.click('#run');
    await page.waitForSelector('#output div');
    await visitor.click('#run:text-is("Stop")');
    expect(await visitor.results()).toBe('<b>drawn</b> { sizes: [64, 64] }Stopped.');

    await visitor.write(program(RAMP, `if ((await new Ramp().execute(8)).backend === 'wasm') for (;;);`));
    await page.click('#race');
    await page.waitForSelector('#lanes .row:nth-child(2) :text("running…")');
    await visitor.click('#run:text-is("Stop")');
    expect(await visitor.results()).toBe('Stopped.');
  });

  test('at 320 px nothing is clipped, and an error comes into view', async () => {
    const { page } = visitor;
    await page.setViewportSize({ width: 320, height: 568 });
    await visitor.run(program(RAMP));
    await page.click('#share');
    await page.waitForSelector('#link');
    const clipped = await page.$$eval('header *, nav *, .bar *, .strip *, .row *', (nodes) =>
      nodes.flatMap((node) => {
        const { left, right, width } = node.getBoundingClientRect();
        const frame = (node.closest('.panel') ?? document.body).getBoundingClientRect();
        const isCut = node.matches('h2, button') && node.scrollWidth > node.clientWidth;
        return width > 0 && (isCut || left < frame.left || right > Math.min(frame.right, innerWidth))
          ? node.outerHTML
          : [];
      }),
    );
    expect(clipped).toEqual([]);
    await page.screenshot({ path: join(SCREENSHOTS, 'narrow.png'), fullPage: true });

    await visitor.write(program('this.pixels[5 * i] = 1;'));
    await page.locator('#source').evaluate((node) => node.scrollIntoView());
    await page.keyboard.press('ControlOrMeta+Enter');
    await visitor.idle();
    const { y, height } = (await page.locator('#reason:has(.error)').boundingBox())!;
    expect([y >= 0, y + height <= 568]).toEqual([true, true]);
    await page.screenshot({ path: join(SCREENSHOTS, 'narrow error.png') });
    await page.setViewportSize(DESKTOP);
  });

  test('a link carries the code, which waits for Run and finds no draft', async () => {
    const { page } = visitor;
    await page.goto(address('#live-filter'));
    const source = `// Grüße 🙂 <b>
      const stores = [globalThis.localStorage, globalThis.sessionStorage, globalThis.document];
      console.log(stores.filter(Boolean), await indexedDB.databases(), await caches.keys());`;
    await visitor.write(source);
    await page.click('#share');
    await page.waitForSelector('#copied:text-is("Link copied")');
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await soon(() => page.url()).toBe(link);
    await visitor.write('// My own draft');
    await soon(() => page.url()).toBe(address('#live-filter'));

    await page.goto(link);
    await page.waitForSelector('#note:has-text("came with the link")');
    expect([await visitor.firstLine(), await visitor.results()]).toEqual(['// Grüße 🙂 <b>', '']);
    await visitor.click('#run');
    expect(await visitor.text('#output')).toBe('[] [] []');
    await visitor.write('// An edit to the shared code');

    await page.goto(link.slice(0, -9));
    await soon(() => visitor.text('#reason')).toContain('damaged');
    await visitor.choose('Live filter');
    expect([await visitor.firstLine(), await visitor.results()]).toEqual(['// My own draft', '']);
  });

  // Drafts need no compiler, and these tabs open sooner without it.
  const COMPILER = /assets\/compiler-/;

  test('two tabs keep their own edits, and an undo can be undone after a reload', async () => {
    const first = await openTab(address('#life'), COMPILER);
    await first.write('// first');
    const second = await openTab(address('#life'), COMPILER);
    await soon(() => second.firstLine()).toBe('// first');
    await second.write('// second');
    await first.write('// first, again');
    for (const [tab, line] of [
      [first, '// first, again'],
      [second, '// second'],
    ] as const) {
      await tab.page.reload();
      await soon(() => tab.firstLine()).toBe(line);
    }

    await second.page.click('#reset:text-is("Undo my edits")');
    await second.page.reload();
    await soon(() => second.firstLine()).toContain("Conway's Life");
    await second.page.click('#reset:text-is("Restore my edits")');
    expect(await second.firstLine()).toBe('// second');

    await first.page.close();
    expect(await second.texts('#drafts option')).toHaveLength(3);
    await second.page.selectOption('#drafts', { index: 1 });
    expect(await second.firstLine()).toBe('// first, again');
    await second.page.close();
  });

  test.each([
    [COMPILER, '#status', 'The compiler did not load'],
    [/assets\/(index|main)-.*\.js/, '#status', 'The page did not load'],
    [/assets\/runner-/, '#reason', 'The runtime did not load'],
  ])('says so if %s does not load', async (script, selector, message) => {
    const tab = await openTab(address('#k-means'), script);
    await soon(() => tab.text(selector)).toContain(message);
    await tab.page.close();
  });
});

describe.runIf(hasBrowser)('with WebGPU', () => {
  const openTab = useBrowser(true);
  let visitor: Visitor;
  // A damaged link runs nothing.
  beforeAll(async () => void (visitor = await openTab(address('#code='))));

  test('races all three back ends', async () => {
    await visitor.run(program(RAMP), '#race');
    const timed = expect.stringMatching(TIME);
    expect(await lanesOf(visitor)).toEqual({ js: timed, wasm: timed, gpu: timed });
  });

  const ANIMATION = `import { put } from 'runwide';
    import { draw } from 'runwide/canvas';
    export function animate(canvas) {
      const ramp = new Ramp();
      const picture = { data: put(ramp.pixels), width: 64, height: 64 };
      return () => {
        void ramp.execute(4 * 64 * 64, { backend: 'gpu' });
        return draw(canvas, picture);
      };
    }`;

  test('animates from the GPU, until Stop', async () => {
    await visitor.run(program('this.pixels[i] = i % 4 === 3 ? 255 : (this.pixels[i] + 1) & 255;', ANIMATION));
    expect(await visitor.text('#reason')).toMatch(/^gpu/);
    await expectMovement(visitor);
    await soon(() => visitor.text('#reason')).toContain('frames a second');
    await visitor.click('#run:text-is("Stop")');
    expect(await visitor.results()).toBe('Stopped.');
  });

  test('the three.js page copies nothing', async () => {
    const tab = await openTab(address('three.html?count=20000'));
    await soon(() => tab.text('#status')).toContain('Bytes copied: 0.');
    await tab.page.close();
  });

  test('Stop ends a loop on the GPU, which then runs the next program', async () => {
    const onGpu = (size: number) => `const ramp = new Ramp();
      await ramp.compile({ backend: 'gpu' });
      const call = ramp.execute(${size}, { backend: 'gpu' });
      setTimeout(console.log, 1500, 'under way');
      await call;`;
    await visitor.write(program(ENDLESS, onGpu(16384)));
    await visitor.page.click('#run');
    await visitor.page.waitForSelector('#output div');
    await visitor.click('#run:text-is("Stop")');
    await visitor.run(program(RAMP, onGpu(64)));
    expect(await visitor.text('#reason')).toMatch(/^gpuThe calls took/);
  });
});
