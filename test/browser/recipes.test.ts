// Runs the snippets of docs/browser.md, the renderer's snippet of docs/api.md, and the three.js example.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { snippetsOf } from '../docs/snippets.js';
import { hasBrowser } from '../support/browser.js';
import { openPage, serve } from './site.js';

const textOf = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');

/** Each is named for the function that it exports. */
const recipes = [
  ...snippetsOf('docs/browser.md'),
  ...snippetsOf('docs/api.md').filter(({ code }) => /GPUCanvas/.test(code)),
].map(({ code, extension }) => [`recipes/${/export .*function (\w+)/.exec(code)?.[1] ?? 'worker'}.${extension}`, code]);
const files = {
  ...Object.fromEntries(recipes),
  'page.tsx': textOf('recipes.page.tsx'),
  'canvases.ts': textOf('canvases.ts'),
  'particles.ts': textOf('../../examples/three/particles.ts'),
};
const origin = serve(files, ['page.tsx', 'recipes/worker.ts'], ['react', 'react-dom', 'three']);

test('the page uses every recipe', () => {
  expect(recipes.filter(([name]) => !files['page.tsx'].includes(name.replace(/tsx?$/, 'js')))).toEqual([]);
});

describe.runIf(hasBrowser).each(['gpu', 'auto'])('on %s', (backend) => {
  const hasWebGpu = backend === 'gpu';
  const inPage = openPage(() => `${origin()}/isolated`, hasWebGpu);
  beforeAll(() => inPage('useBackend', backend));

  test('a video is mirrored', async () => {
    expect(await inPage('mirroredHues')).toEqual(['b', 'r']);
  });

  test('a file comes back as its negative', async () => {
    expect(await inPage('negativeDistance')).toBe(0);
  });

  test('the React component animates under StrictMode, follows its props, and stops when unmounted', async () => {
    expect(await inPage('underStrictMode')).toEqual({ sides: [16, 16, 40], callsAfterUnmount: 0 });
  });

  test("a worker draws on the page's canvas", async () => {
    expect(await inPage('inWorker')).toEqual([19, 9, 128, 255]);
  });

  test.runIf(hasWebGpu)('a renderer drops no frame, wherever the step runs', async () => {
    expect(await inPage('columnsDrawn')).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test.runIf(hasWebGpu)('three.js sees what a kernel writes, and its particles move with no copy', async () => {
    expect(await inPage('adoptedAttribute')).toEqual([1.125, 2, 3, 4]);
    expect(await inPage('particles')).toEqual({ copies: [], haveMoved: true, changes: [true, true, true] });
  });
});
