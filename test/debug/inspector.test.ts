import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runwide } from '../../packages/tools/src/plugins/esbuild.js';
import { markers } from './support.js';

const near = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const line = markers(new URL('stepped.ts', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'runwide-'));
const bundle = join(folder, 'stepped.mjs');

beforeAll(async () => {
  await build({
    entryPoints: [near('stepped.ts')],
    outfile: bundle,
    bundle: true,
    format: 'esm',
    platform: 'node',
    sourcemap: true,
    external: ['webgpu'],
    alias: { runwide: near('../../packages/runtime/src/index.ts') },
    plugins: [runwide()],
  });
});

afterAll(() => rmSync(folder, { recursive: true }));

function pauses(
  backend: string,
  watched: string,
  goOn: string,
  ...breakpoints: string[]
): { line: number; value: unknown }[] {
  const args = [near('inspect.mjs'), bundle, watched, goOn, ...breakpoints.map((marker) => `${line(marker)}`)];
  return JSON.parse(
    execFileSync(process.execPath, args, { env: { ...process.env, RUNWIDE_BACKEND: backend }, encoding: 'utf8' }),
  );
}

test('a breakpoint stops each item, with the variables of the source', () => {
  expect(pauses('debug', '[i, total, this.values[2 * i]]', 'resume', 'store')).toEqual([
    { line: line('store'), value: [0, 5.5, 1] },
    { line: line('stop'), value: [1, 25.5, 3] },
    { line: line('store'), value: [1, 25.5, 3] },
  ]);
});

test('a breakpoint in a helper sees its parameters', () => {
  const stops = pauses('debug', 'value', 'resume', 'square').filter((pause) => pause.line === line('square'));
  expect(stops.map(({ value }) => value)).toEqual([1, 2, 3, 4]);
});

test('stepping follows the source', () => {
  const order = ['first', 'start', 'square', 'add', 'square', 'add', 'store'].map(line);
  const visited = pauses('debug', '0', 'stepOver', 'first').map((pause) => pause.line);
  expect(visited.reduce((next, each) => next + Number(each === order[next]), 0)).toBe(order.length);
});

test('a debugger statement stops only the debug back end', () => {
  expect(pauses('js', '0', 'resume')).toEqual([]);
});
