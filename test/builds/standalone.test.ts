/** `runwide/standalone`, as one file with nothing beside it. */
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hasBrowser, launchChromium } from '../support/browser.js';
import { checkout, Project } from './project.js';

const FILE = join(checkout, 'dist/standalone.js');

const TEXT = `import { Kernel, type f64 } from 'runwide';
import { sum } from 'runwide/ops';
let runs = 0;
class Third extends Kernel {
  out = new Float64Array(4);
  run(): void {
    const third: f64 = this.getGlobalId() / 3;
    this.out[this.getGlobalId()] = third;
  }
}
export async function thirds(backend: 'gpu' | 'wasm') {
  const kernel = new Third();
  const report = await kernel.execute(4, { backend });
  const total = await sum(kernel.out);
  const fault = await kernel.execute(5, { backend }).catch((error) => error);
  return ["from 'runwide'", ++runs, report.backend, total.toFixed(12), fault.file, fault.line].join();
}`;

const script = (address: string, backend: string) => `(async () => {
  const { load } = await import('${address}');
  const results = [];
  for (let i = 0; i < 2; i++) results.push(await (await load(${JSON.stringify(TEXT)}, { fileName: 'third.ts' })).thirds('${backend}'));
  const thrown = await load('type A = 1; throw new Error()').catch((error) => error.stack);
  return [...results, await load('const x: = 1').catch(String), thrown];
})()`;

function expected(backend: string) {
  const result = `from 'runwide',1,${backend},2.000000000000,third.ts,8`;
  return [
    result,
    result,
    expect.stringMatching(/^SyntaxError: kernel.ts:1:10/),
    expect.stringContaining('kernel.compiled.js:'),
  ];
}

test.runIf(hasBrowser)(
  'a page imports it from a static host of another origin, and runs a text on the GPU',
  async () => {
    const server = createServer(({ url }, response) => {
      const isScript = url === '/runwide.js';
      response.writeHead(200, {
        'Content-Type': isScript ? 'text/javascript' : 'text/html',
        'Access-Control-Allow-Origin': '*',
      });
      response.end(isScript ? readFileSync(FILE) : '');
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const browser = await launchChromium({ webgpu: true });
    onTestFinished(() => browser.close().then(() => void server.close()));
    const { port } = server.address() as AddressInfo;
    const page = await browser.newPage();
    await page.goto(`http://localhost:${port}/`);
    expect(await page.evaluate(script(`http://127.0.0.1:${port}/runwide.js`, 'gpu'))).toEqual(expected('gpu'));
  },
);

test('Node imports it too', async () => {
  const project = new Project(
    { 'main.js': `console.log(JSON.stringify(await ${script('./runwide.js', 'wasm')}));` },
    { linked: false },
  );
  copyFileSync(FILE, project.path('runwide.js'));
  expect(JSON.parse(await project.output('main.js'))).toEqual(expected('wasm'));
});
