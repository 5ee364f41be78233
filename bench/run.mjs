// Installs the peers if need be, bundles the chosen suites into one folder, and runs it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { benchmarkCommand } from './harness/options.js';

const bench = fileURLToPath(new URL('.', import.meta.url));
const root = join(bench, '..');
const command = benchmarkCommand()
  .option('--build <folder>', 'only build: `node FOLDER/main.js` then needs nothing but the `webgpu` package')
  .option('--publish <folder>', 'only keep the results in this folder, and fill in docs/performance.md')
  .option('--print', 'only print the published tables')
  .parse();

function installPeers() {
  const cwd = join(bench, 'peers');
  if (existsSync(join(cwd, 'node_modules'))) return;
  const install = 'npm ci --ignore-scripts --omit=optional --omit=peer';
  if (spawnSync(install, { cwd, shell: true, stdio: ['ignore', 2, 2] }).status !== 0) {
    command.error(`Could not install the peers: \`${install}\` failed in ${cwd}.`);
  }
}

async function chosenSuites() {
  const files = (await readdir(join(bench, 'suites'))).filter((file) => file.endsWith('.ts'));
  const names = files.map((file) => basename(file, '.ts'));
  const unknown = command.args.find((name) => !names.includes(name));
  if (unknown) command.error(`There is no suite "${unknown}". The suites are: ${names.join(', ')}.`);
  return command.args.length > 0 ? command.args : names;
}

/** The suites import the runtime as it is published, since a first call's time depends on how that is cut into files. */
async function installRuntime(outdir) {
  const installed = join(outdir, 'node_modules/runwide');
  await rm(installed, { recursive: true, force: true });
  await mkdir(join(installed, 'dist'), { recursive: true });
  await copyFile(join(root, 'package.json'), join(installed, 'package.json'));
  const isRuntime = (name) => /^(index|canvas|ops|gradient|link|runtime-.*)\.js$|^compiler-\w+\.cjs$/.test(name);
  for (const name of (await readdir(join(root, 'dist'))).filter(isRuntime))
    await copyFile(join(root, 'dist', name), join(installed, 'dist', name));
}

async function bundle(suites, outdir) {
  const { runwide } = await import('runwide/esbuild');
  const { typegpuPlugin } = await import('./peers/typegpu-plugin.js');
  for (const stale of ['suites', 'chunks']) await rm(join(outdir, stale), { recursive: true, force: true });
  await mkdir(outdir, { recursive: true });
  await writeFile(join(outdir, 'package.json'), '{ "type": "module" }\n');
  await installRuntime(outdir);
  await build({
    entryPoints: {
      main: join(bench, 'harness/main.ts'),
      'contender-process': join(bench, 'harness/contender-process.ts'),
      ...Object.fromEntries(suites.map((name) => [`suites/${name}`, join(bench, `suites/${name}.ts`)])),
    },
    outdir,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    external: ['webgpu', 'gl', 'runwide'],
    loader: { '.py': 'text' },
    // The CommonJS packages in the bundle require Node's modules.
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    plugins: [typegpuPlugin, runwide({ strict: true })],
  });
}

async function loadPublisher() {
  const outfile = join(root, '.cache/publish.mjs');
  const entryPoints = [join(bench, 'harness/publish.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  return import(pathToFileURL(outfile).href);
}

async function publishResults(folder) {
  const { publish } = await loadPublisher();
  const names = existsSync(folder) ? await publish(root, folder) : [];
  if (names.length === 0) command.error(`There are no results in ${folder}.`);
  console.log(`Published ${names.join(', ')}.`);
}

async function buildAndRun({ build: buildOnly }) {
  const folder = resolve(buildOnly ?? join(root, '.cache/bench'));
  const suites = await chosenSuites();
  installPeers();
  await bundle(suites, folder);
  if (buildOnly) return;
  const main = [join(folder, 'main.js'), ...process.argv.slice(2)];
  const env = { ...process.env, RUNWIDE_CHECKOUT: root };
  process.exitCode = spawnSync(process.execPath, main, { stdio: 'inherit', env }).status ?? 1;
}

const options = command.opts();
if (options.print) console.log(await (await loadPublisher()).publishedTables(root, await chosenSuites()));
else if (options.publish) await publishResults(options.publish);
else await buildAndRun(options);
