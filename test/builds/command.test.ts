import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ProgressBar } from '../../packages/tools/src/cli/progress-bar.js';
import { hasGpu } from '../support/backends.js';
import { checkout, Project, REFUSED, SAMPLE, SAMPLE_OUTPUT, sampleImporting } from './project.js';

const CLI = join(checkout, 'dist/cli.js');

const SUM = `import { Kernel } from 'runwide';
export class Sum extends Kernel {
  total = new Float32Array(1);
  run() { this.total[0] = this.total[0] / 2 + this.getGlobalId(); }
}`;

describe('runwide/register', () => {
  test('runs TypeScript with no bundler', async () => {
    expect(await new Project(SAMPLE).output('--import', 'runwide/register', 'src/main.ts')).toBe(SAMPLE_OUTPUT);
  });

  test.each(["'#scale'", '`./${name}.ts`'])('finds the kernel behind import(%s) in time', async (specifier) => {
    const project = new Project(sampleImporting(specifier));
    expect(await project.output('--import', 'runwide/register', 'src/main.ts')).toBe(SAMPLE_OUTPUT);
  });

  test('says what to change when a kernel is found too late', async () => {
    const project = new Project(sampleImporting("['.', name].join('/')"));
    const { stderr } = await project.node('--import', 'runwide/register', 'src/main.ts');
    expect(stderr).toMatch(/src.scale.ts needs `bias`, which is private to src.bias.ts.*export the variable/);
  });

  test('imports JSON, and says that CommonJS is not compiled', async () => {
    const project = new Project({
      'data.json': '[7]',
      'old.cjs': "if (false) { const { Kernel } = require('runwide'); class Old extends Kernel { run() {} } }",
      'main.ts': "import data from './data.json'; import './old.cjs'; console.log(data[0]);",
    });
    const { stdout, stderr } = await project.node('--import', 'runwide/register', 'main.ts');
    expect(stdout).toBe('7\n');
    expect(stderr).toContain('old.cjs is CommonJS');
  });

  test('follows aliases, prints warnings and maps stack traces', async () => {
    const project = new Project({
      'package.json': '{}',
      'tsconfig.json': '{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } }',
      'lib/clock.ts': `${REFUSED}\nenum Unused { A }\nexport function fail(): never {\n  throw new Error('on purpose');\n}`,
      'main.ts': "import { fail } from '~/clock'; fail();",
    });
    const { status, stderr } = await project.node('--import', 'runwide/register', 'main.ts');
    expect(status).toBe(1);
    expect(stderr).toContain('lib/clock.ts:4:33: warning RW105');
    expect(stderr).toMatch(/at fail \(.*clock\.ts:10:9\)/);
  });
});

describe('runwide run', () => {
  test('passes on arguments and the exit code, and reports on stderr', async () => {
    const main = `import { Scale } from './scale.js';
      const { backend } = await new Scale(new Float32Array(64)).execute(64);
      console.log(backend, process.argv.slice(2).join());
      process.exit(7);`;
    const project = new Project({ ...SAMPLE, 'src/main.ts': main }, { linked: false });
    const options = ['--backend', 'wasm', '--profile', '--explain', '--trace', 'a trace.json'];
    const { status, stdout, stderr } = await project.node(CLI, 'run', 'src/main.ts', 'one', ...options, '--', '--two');
    expect({ status, stdout }).toEqual({ status: 7, stdout: 'wasm one,--two\n' });
    expect(stderr).toMatch(/Scale, 64 items[^]*execute +Scale +wasm/);
    expect(JSON.parse(project.read('a trace.json')).traceEvents).toContainEqual(
      expect.objectContaining({ name: 'Scale', cat: 'execute' }),
    );
  });

  test('fails a program whose results are past the tolerance', async () => {
    const project = new Project({
      'main.ts': `import { Kernel } from 'runwide';
        class Cancel extends Kernel {
          x = Float32Array.of(1e4, 0.01); out = new Float32Array(1);
          run() { this.out[0] = this.x[0] + this.x[1] - this.x[0]; }
        }
        await new Cancel().execute(1);`,
    });
    const strict = await project.node(CLI, 'run', 'main.ts', '--verify');
    expect([strict.status, strict.stderr]).toEqual([1, expect.stringMatching(/Cancel\.out +js +1 +0\.023 [^]*Failed/)]);
    const loose = await project.node(CLI, 'run', 'main.ts', '--tolerance', '0.1');
    expect([loose.status, loose.stderr]).toEqual([0, expect.stringMatching(/Verified/)]);
  });

  test('names the place of a syntax error', async () => {
    const { status, stderr } = await new Project({ 'main.ts': '\nconst x: = 1;' }).node(CLI, 'run', 'main.ts');
    expect(status).toBe(1);
    expect(stderr).toMatch(/main\.ts:2:9/);
  });

  test('shows a bar only for long work, and erases it', () => {
    let text = '';
    const bar = new ProgressBar({ columns: 80, write: (part) => (text += part) });
    bar.update('Blur', 0, 100, 0);
    bar.update('Blur', 10, 100, 100);
    expect(text).toBe('');
    bar.update('Blur', 25, 100, 1000);
    expect(text).toMatch(/Blur █{6}░{18} 25% 3 s left$/);
    bar.update('Blur', 100, 100, 4000);
    expect(text.endsWith('\r\x1b[K')).toBe(true);
  });
});

describe('runwide check', () => {
  test('finds every diagnostic outside packages and output', async () => {
    const project = new Project({ ...SAMPLE, 'a/clock.ts': REFUSED, 'b/build/sum.js': SUM, 'dist/clock.js': REFUSED });
    const { status, stdout } = await project.node(CLI, 'check', '--json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      kernels: 3,
      errors: 1,
      warnings: 1,
      diagnostics: [
        { code: 'RW105', kernel: 'Clock', location: { file: 'a/clock.ts', line: 4 } },
        { code: 'RW401', severity: 'warning' },
      ],
    });
  });

  test('passes on a warning, unless it is strict', async () => {
    const project = new Project({ 'sum.ts': SUM });
    expect(await project.output(CLI, 'check', 'sum.ts')).toMatch(/warning RW401[^]*1 kernel, 0 errors, 1 warning$/);
    expect((await project.node(CLI, 'check', '--strict')).status).toBe(1);
  });
});

describe('runwide emit', () => {
  test('prints WGSL with its bindings, for the values given', async () => {
    const text = await new Project(SAMPLE).output(
      CLI,
      'emit',
      'src/scale.ts',
      '--set',
      'bias=12345',
      '--range',
      '1000',
    );
    expect(text).toMatch(/@binding\(0\) +read-write +values[^]*@compute[^]*12345/);
  });

  test('prints the IR, and fails for a kernel that has none', async () => {
    const project = new Project({ 'both.ts': `${SUM}\n${REFUSED.replace(/import.*/, '')}` });
    const { status, stdout, stderr } = await project.node(CLI, 'emit', 'both.ts', '--ir', '--json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toEqual([{ name: 'Sum', ir: expect.stringContaining('total[0]') }]);
    expect(stderr).toContain('RW105');
  });
});

describe('runwide doctor', () => {
  test.runIf(hasGpu)('lists the adapter and measures each back end', async () => {
    const { adapters, rates } = JSON.parse(await new Project().output(CLI, 'doctor', '--json'));
    expect(adapters[0].limits.maxBufferSize).toBeGreaterThanOrEqual(2 ** 28);
    for (const backend of ['js', 'wasm', 'gpu']) expect(rates[backend].operationsPerSecond).toBeGreaterThan(0);
  });

  test.runIf(process.platform === 'linux')('says what to install where there is no GPU', async () => {
    const project = new Project();
    const { status, stdout } = await project.run(process.execPath, [CLI, 'doctor'], {
      VK_ICD_FILENAMES: project.path('none.json'),
    });
    expect(status).toBe(0);
    expect(stdout).toMatch(/wasm .*FLOP\/s[^]*no GPU adapter[^]*libvulkan1/);
  });
});

test.each([
  [['--help'], 0, /run[^]*check[^]*emit[^]*doctor/],
  [['frobnicate'], 2, /unknown command/],
  [['run', 'missing.ts'], 2, /missing\.ts does not exist/],
  [['run', 'package.json'], 2, /not a TypeScript or JavaScript file/],
  [['run', 'sum.ts', '--backend', 'cuda'], 2, /auto, gpu, wasm, js, debug/],
  [['run', 'sum.ts', '--trace', 'no/folder.json'], 2, /trace cannot be written/],
  [['run', 'sum.ts', '--trace', 'sum.ts'], 2, /would replace the source file/],
  [['emit', 'sum.ts', '--range', '99999,99999'], 2, /past the limit/],
  [['emit', 'sum.ts', '--set', 'total=-3'], 2, /`total` takes a length, not -3/],
  [['emit', 'sum.ts', '--ir', '--range', '8'], 2, /cannot be used with/],
  [['emit', 'sum.ts', '--range', '0'], 2, /whole numbers from 1/],
  [['emit', 'sum.ts', '--kernel', 'Product'], 2, /no kernel named Product. It has: Sum/],
])('runwide %s exits with %i', async (args, status, message) => {
  const outcome = await new Project({ 'sum.ts': SUM }).node(CLI, ...args);
  expect(outcome.stdout + outcome.stderr).toMatch(message);
  expect(outcome.status).toBe(status);
});
