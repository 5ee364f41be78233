/** Next.js with Turbopack, its default, and the config that the docs give. */
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { hasBrowser, launchChromium } from '../support/browser.js';
import { checkout, SAMPLE } from './project.js';
import { INSTALL_TIME, installTools, tool, ToolProject } from './tools.js';

beforeAll(installTools, INSTALL_TIME);

const QUIET = { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: 'production' };
const [, CONFIG] = /```js\n(\/\/ next\.config\.mjs[^]*?)```/.exec(
  readFileSync(join(checkout, 'docs/builds.md'), 'utf8'),
)!;

const APP = {
  ...Object.fromEntries(Object.entries(SAMPLE).map(([name, text]) => [name, text.replace(/\.js'/g, "'")])),
  'documented.mjs': CONFIG,
  'next.config.mjs': `import config from './documented.mjs';
    export default { ...config, typescript: { ignoreBuildErrors: true }, experimental: { cpus: 1 } };`,
  'src/compute.ts': `import { setBias } from './bias';
    export async function compute() {
      setBias(100);
      const kernel = new (await import('./scale')).Scale(Float32Array.of(1, 2, 3));
      const { backend } = await kernel.execute(3, { backend: 'wasm' });
      const values = kernel.values.join();
      const fault = await kernel.execute(4, { backend: 'debug' }).catch((error) => error);
      return [backend, fault.file, fault.line, values].join(' ');
    }`,
  'app/layout.tsx': 'export default function Layout({ children }) { return <html><body>{children}</body></html>; }',
  'app/client.tsx': `'use client';
    import { useEffect, useState } from 'react';
    import { Kernel } from 'runwide';
    import { compute } from '../src/compute';
    class Square extends Kernel { out = new Int32Array(4); run() { this.out[this.getGlobalId()] = this.getGlobalId() ** 2; } }
    export function Client() {
      const [text, setText] = useState('');
      const square = new Square();
      useEffect(() => void square.execute(4, { backend: 'wasm' }).then(compute).then((result) => setText(square.out + ' ' + result)), []);
      return <p id="client">{text}</p>;
    }`,
  'app/page.tsx': `import { compute } from '../src/compute';
    import { Client } from './client';
    export const dynamic = 'force-dynamic';
    export default async function Page() { return <><p id="server">{await compute()}</p><Client /></>; }`,
};

function serve(project: ToolProject): Promise<string> {
  const args = [tool('next/dist/bin/next'), 'start', '--hostname', '127.0.0.1', '--port', '0'];
  const server = spawn(process.execPath, args, { cwd: project.root, env: { ...process.env, ...QUIET } });
  onTestFinished(() => void server.kill());
  return new Promise((resolve, reject) => {
    server.stdout.on('data', (text) => /http:\S+/.exec(`${text}`)?.forEach(resolve));
    server.on('exit', reject);
  });
}

test('kernels are compiled on the server and on the client', { timeout: 400_000 }, async () => {
  const project = new ToolProject(APP);
  await project.use('next', ['build'], QUIET);
  const address = await serve(project);
  const result = 'wasm src/scale.ts 7 102,104,106';
  expect(await (await fetch(address)).text()).toContain(`<p id="server">${result}</p>`);
  if (!hasBrowser) return;
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address);
  await expect.poll(() => page.innerText('#client'), { timeout: 60_000 }).toBe(`0,1,4,9 ${result}`);
});
