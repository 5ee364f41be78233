/** Installs the package as users do, in empty projects outside the checkout. It needs a package registry. */
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { snippetsOf } from '../docs/snippets.js';
import { hasGpu } from '../support/backends.js';
import { checkout, Project } from './project.js';
import { installTools, tool as heavyTool } from './tools.js';

const SLOW = 600_000;
const manifest = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const [example] = snippetsOf('README.md');
const tool = (path: string) => join(checkout, 'node_modules', path);

const INSTALLERS = {
  npm: ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund'],
  pnpm: ['npx', '--yes', manifest.packageManager, 'add', '--prefer-offline'],
};

const EVERY_ENTRY = `
  import { compile, type Diagnostic } from 'runwide/compiler';
  import { runwide, type PluginOptions } from 'runwide/esbuild';
  import * as ops from 'runwide/ops';
  export const diagnostics: readonly Diagnostic[] = compile('').diagnostics;
  export const plugin = runwide({ strict: true } satisfies PluginOptions);
  export const total: Promise<number> = ops.sum(new Float32Array(4));`;

async function succeed(project: Project, [command, ...args]: string[], env?: Record<string, string>) {
  const { status, stdout, stderr } = await project.run(command, args, env);
  expect(status, `${command} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function emptyProject(files?: Record<string, string>) {
  return new Project(files, { linked: false, name: 'runwide-user' });
}

/** Packs a copy without scripts, since `prepare` would rebuild the `dist/` that other tests are using. */
async function pack() {
  const copy = emptyProject({ 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  for (const name of ['dist', 'editor', 'docs', 'README.md', 'CHANGELOG.md', 'LICENSE'])
    cpSync(join(checkout, name), copy.path(name), { recursive: true });
  return copy.path((await succeed(copy, ['npm', 'pack', '--silent'])).trim());
}

/** A repository of the working tree, with nothing built. */
async function gitUrl() {
  const copy = emptyProject();
  const filter = (path: string) => !/(^|[\\/])(node_modules|dist|\.git|\.cache)$/.test(relative(checkout, path));
  cpSync(checkout, copy.root, { recursive: true, filter });
  await succeed(copy, ['git', 'init', '--quiet']);
  await succeed(copy, ['git', 'add', '--all']);
  await succeed(copy, [
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '--message',
    'Test',
  ]);
  const commit = await succeed(copy, ['git', 'rev-parse', 'HEAD']);
  return `git+${pathToFileURL(copy.root).href}#${commit.trim()}`;
}

const sources = { tarball: '', 'git URL': '' };
beforeAll(async () => {
  [sources.tarball, sources['git URL']] = await Promise.all([pack(), gitUrl()]);
}, SLOW);

test.concurrent.for([
  ['npm', 'tarball', 'nodenext'],
  ['pnpm', 'tarball', 'bundler'],
  ['npm', 'git URL', 'bundler'],
  ['pnpm', 'git URL', 'nodenext'],
] as const)(
  "%s installs the %s, and the README's example runs and type-checks with %s",
  { timeout: SLOW },
  async ([installer, source, resolution]) => {
    const module = resolution === 'bundler' ? 'preserve' : resolution;
    const compilerOptions = { strict: true, noEmit: true, target: 'es2022', module, moduleResolution: resolution };
    const project = emptyProject({
      'app.ts': example.code,
      'entries.ts': EVERY_ENTRY,
      'tsconfig.json': JSON.stringify({ compilerOptions }),
      'pnpm-workspace.yaml': `onlyBuiltDependencies: ['runwide@${sources['git URL']}']`,
    });
    await succeed(project, [...INSTALLERS[installer], sources[source]]);

    const printed = await succeed(project, [project.path('node_modules/.bin/runwide'), 'run', 'app.ts']);
    for (const line of example.prints) expect(printed).toContain(line);
    if (hasGpu)
      await succeed(project, [process.execPath, '--import', 'runwide/register', 'app.ts'], { RUNWIDE_BACKEND: 'gpu' });
    await succeed(project, [process.execPath, tool('typescript/bin/tsc'), '--skipDefaultLibCheck']);
  },
);

test.concurrent(
  'it installs without Dawn, with its docs, and with types for the oldest TypeScript',
  { timeout: SLOW },
  async () => {
    const compilerOptions = {
      strict: true,
      noEmit: true,
      target: 'es2022',
      module: 'node16',
      types: ['@webgpu/types'],
    };
    const project = emptyProject({
      'app.ts': example.code,
      'entries.ts': `import 'runwide/compiler'; import 'runwide/canvas'; import 'runwide/standalone'; import 'runwide/bun';`,
      'old.cts': `import { Kernel } from 'runwide'; import { sum } from 'runwide/ops'; export = [Kernel, sum];`,
      'tsconfig.json': JSON.stringify({ compilerOptions }),
    });
    await succeed(project, [...INSTALLERS.npm, '--omit=peer', sources.tarball]);
    const has = (path: string) => existsSync(project.path(`node_modules/${path}`));
    expect([has('webgpu'), has('runwide/docs/builds.md')]).toEqual([false, true]);
    const run = [project.path('node_modules/.bin/runwide'), 'run', 'app.ts'];
    expect(await succeed(project, run)).toContain(example.prints[0]);
    expect((await project.run(run[0], [...run.slice(1), '--backend', 'gpu'])).stderr).toContain('npm install webgpu');
    await installTools();
    project.link('@webgpu');
    await succeed(project, [process.execPath, heavyTool('oldest-typescript/bin/tsc'), '--skipDefaultLibCheck']);
  },
);

test.concurrent('publint has nothing to say', { timeout: SLOW }, async () => {
  expect(await succeed(emptyProject(), [tool('.bin/publint'), 'run', sources.tarball, '--strict'])).toContain(
    'All good',
  );
});

test.concurrent('the types are right for every entry point', { timeout: SLOW }, async () => {
  await succeed(emptyProject(), [tool('.bin/attw'), sources.tarball, '--profile', 'esm-only']);
});
