/** How the costs of building and of first calls grow with a kernel's size. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { row, type Contender, type Row, type RowResults, type Suite, type Target } from '../harness/suite.js';
import { LARGE_KERNELS } from '../workloads/large-kernels.js';

type Stage = 'build' | 'wasm' | 'shader' | 'gpu';

/** Prints the milliseconds of each stage, and whether the back ends gave the source's own results. */
const SCRIPT = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { compile } from 'runwide/compiler';
  const times = {};
  const timed = async (stage, work) => {
    const start = performance.now();
    const result = await work();
    times[stage] = performance.now() - start;
    return result;
  };
  const stages = process.argv.slice(2);
  const { code, kernels } = await timed('build', () => compile(readFileSync('kernel.ts', 'utf8')));
  writeFileSync('kernel.mjs', code);
  const { Large } = await import('./kernel.mjs');
  const plain = new Large();
  for (let i = 0; i < plain.out.length; i++) Object.assign(plain, { getGlobalId: () => i }).run();
  let isRight = true;
  for (const backend of ['wasm', 'gpu'].filter((each) => stages.includes(each))) {
    const kernel = new Large();
    await timed(backend, () => kernel.execute(kernel.out.length, { backend }));
    isRight &&= kernel.out.every((value, i) => Math.abs(value - plain.out[i]) <= 1e-4 * Math.abs(plain.out[i]));
  }
  if (stages.includes('shader')) await timed('shader', () => kernels[0].wgsl());
  console.log(JSON.stringify({ times, isRight }));`;

function building(name: string, size: number, stages: readonly Stage[]): Contender<undefined, boolean> {
  return () => {
    const cwd = mkdtempSync(join(tmpdir(), 'runwide-growth-'));
    writeFileSync(join(cwd, 'kernel.ts'), LARGE_KERNELS[name](size));
    writeFileSync(join(cwd, 'main.mjs'), SCRIPT);
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(process.env.RUNWIDE_CHECKOUT!, join(cwd, 'node_modules/runwide'), 'junction');
    const options = { cwd, env: { ...process.env, RUNWIDE_CACHE: 'off' }, encoding: 'utf8' } as const;
    let outcome = { times: {}, isRight: false };
    return {
      once: true,
      run: () => (outcome = JSON.parse(execFileSync(process.execPath, ['main.mjs', ...stages], options))),
      figures: () => outcome.times,
      result: () => outcome.isRight,
      dispose: () => rmSync(cwd, { recursive: true }),
    };
  };
}

/** The second case may take `atMost` times as long as the first, at each stage. */
function comparison(name: string, cases: readonly [string, number][], stages: readonly Stage[], atMost: number): Row {
  const [first, second] = cases.map(([kernel, size]) => (kernel === name ? `size ${size}` : kernel));
  const targets = stages.map((stage): Target<RowResults> => {
    const timeOf = (results: RowResults, contender: string): number => results[contender]?.figures[stage] ?? NaN;
    const value = (results: RowResults): number => timeOf(results, second) / timeOf(results, first);
    return { label: `${stage}: time of ${second} over ${first}`, value, atMost };
  });
  return row({
    name,
    targets,
    contenders: { [first]: building(...cases[0], stages), [second]: building(...cases[1], stages) },
    data: () => undefined,
    check(isRight: boolean) {
      if (!isRight) throw new Error('A back end differs from the source.');
    },
  });
}

export default {
  title: 'Large kernels',
  note: 'Each time is a whole Node process that compiles one generated kernel, and makes its first calls with no cache.',
  seconds: 150,
  needsCheckout: true,
  rows(small) {
    const scale = small ? 0.02 : 1;
    const growing = (name: string, size: number, stages: readonly Stage[], atMost: number): Row =>
      comparison(
        name,
        [size / 4, size].map((each) => [name, Math.ceil(each * scale)]),
        stages,
        atMost,
      );
    const code = Object.keys(LARGE_KERNELS).filter((name) => !/table|nested/.test(name));
    const nests = (size: number): Row =>
      comparison(
        `loops round a helper of ${size} lines`,
        ['nested counted loops', 'nested for…of'].map((name) => [name, size]),
        ['wasm', 'gpu'],
        1.5,
      );
    return [
      ...code.map((name) => growing(name, name === 'ifs' ? 3000 : 1200, ['build', 'wasm', 'shader'], 5)),
      ...['constant table', 'local table'].map((name) => growing(name, 5000, ['build', 'gpu'], 2)),
      ...(small ? [10] : [10, 60]).map(nests),
    ];
  },
} satisfies Suite;
