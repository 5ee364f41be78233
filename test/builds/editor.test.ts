import { fork } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { checkout, Project } from './project.js';

const KERNEL = `import { Kernel } from 'runwide';
import { stamp } from './stamp.js';
export class Mean extends Kernel {
  values = new Float32Array(8); result = new Float32Array(8);
  run() {
    let sum = 0, count = 0;
    for (const value of this.values) { sum += value; count++; }
    this.result[this.getGlobalId()] = sum / count + stamp();
  }
}`;

const compilerOptions = {
  module: 'nodenext',
  lib: ['esnext'],
  skipLibCheck: true,
  plugins: [{ name: 'runwide/editor' }],
};
const project = new Project({
  'tsconfig.json': JSON.stringify({ compilerOptions }),
  'mean.ts': KERNEL,
  'stamp.ts': 'export const stamp = () => 0;',
});
const file = project.path('mean.ts');

const flags = ['--useNodeIpc', '--disableAutomaticTypingAcquisition', '--pluginProbeLocations', project.root];
const server = fork(join(checkout, 'node_modules/typescript/lib/tsserver.js'), flags, { execArgv: [] });
afterAll(() => void server.kill());
let sent = 0;

function request(command: string, args: object): Promise<unknown> {
  const seq = ++sent;
  server.send({ type: 'request', seq, command, arguments: args });
  return new Promise((resolve) => {
    server.on('message', function listen(message: { request_seq?: number; body?: unknown }) {
      if (message.request_seq !== seq) return;
      server.off('message', listen);
      resolve(message.body);
    });
  });
}

/** Nothing is saved. */
async function diagnosticsWith(kernel: string, stamp = project.read('stamp.ts')) {
  const openFiles = [
    { file, fileContent: kernel },
    { file: project.path('stamp.ts'), fileContent: stamp },
  ];
  await request('updateOpen', { openFiles });
  return request('semanticDiagnosticsSync', { file });
}

test('it underlines a fault as it is typed, and clears it', async () => {
  expect(await diagnosticsWith(KERNEL.replace('count++', 'count += Date.now()'))).toMatchObject([
    {
      source: 'runwide',
      code: 105,
      category: 'error',
      start: { line: 7, offset: 63 },
      end: { offset: 71 },
      text: expect.stringContaining('Fix:'),
    },
  ]);
  expect(await diagnosticsWith(KERNEL)).toEqual([]);
});

test("a fault in another file's unsaved text is underlined at the call", async () => {
  expect(await diagnosticsWith(KERNEL, 'export const stamp = () => Date.now();')).toMatchObject([
    { code: 105, start: { line: 8, offset: 53 }, relatedInformation: [{ span: { file: project.path('stamp.ts') } }] },
  ]);
});

test("a hover gives a number's kind, beside TypeScript's own answer", async () => {
  await diagnosticsWith(KERNEL);
  const hover = (line: number, offset: number) => request('quickinfo', { file, line, offset });
  expect(await hover(6, 10)).toMatchObject({
    displayString: 'let sum: number',
    documentation: expect.stringContaining('f32'),
  });
  expect(await hover(8, 46)).toMatchObject({
    displayString: 'let count: number',
    documentation: expect.stringContaining('i32'),
  });
  expect(await hover(4, 4)).toMatchObject({ documentation: '' });
});
