// Finds a WebGPU adapter for the tests, and fetches a software one on Linux where there is none.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { root } from './project.mjs';

const CHROMIUM = 'usr/lib/chromium';
const DRIVER = 'vk_swiftshader_icd.json';
const cached = join(root, '.cache/swiftshader');

/** The adapter's name under these variables, if there is one. Dawn reads them once, so this takes a process. */
function probe(environment) {
  const script = `
    globalThis.gpu = (await import('webgpu')).create([]);
    console.log((await gpu.requestAdapter())?.info.description ?? '');`;
  const options = { cwd: root, env: { ...process.env, ...environment }, encoding: 'utf8', timeout: 60_000 };
  const name = spawnSync(process.execPath, ['--input-type=module', '--eval', script], options).stdout?.trim();
  return name ? { name, environment } : undefined;
}

/** Chromium's folder holds SwiftShader, and a Vulkan loader for a system that has none. */
function probeSwiftShader(folder) {
  if (!existsSync(join(folder, DRIVER))) return undefined;
  return probe({
    VK_ICD_FILENAMES: join(folder, DRIVER),
    LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, folder].filter(Boolean).join(delimiter),
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir(),
  });
}

/** Unpacks SwiftShader from Debian's package. It needs no root, and changes nothing outside `.cache/`. */
function fetchSwiftShader() {
  const work = `${cached}-download`;
  const inWork = (command, ...args) => execFileSync(command, args, { cwd: work, stdio: ['ignore', 'ignore', 'pipe'] });
  const apt = ['-qq', '-o', `Dir::State::Lists=${work}/lists`, '-o', `Dir::Cache=${work}/cache`];
  for (const folder of ['lists/partial', 'cache', 'driver']) mkdirSync(join(work, folder), { recursive: true });
  try {
    inWork('apt-get', ...apt, 'update');
    inWork('apt-get', ...apt, 'download', 'chromium-common');
    inWork('dpkg', '--extract', ...readdirSync(work).filter((file) => file.endsWith('.deb')), 'package');
    for (const file of readdirSync(join(work, 'package', CHROMIUM)).filter((name) => /swiftshader|vulkan/.test(name))) {
      renameSync(join(work, 'package', CHROMIUM, file), join(work, 'driver', file));
    }
    renameSync(join(work, 'driver'), cached);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Gives `{ name, environment }`, with the variables that select the adapter, or `{ missing }` with the reason. */
export function findAdapter() {
  const present = probe({}) ?? probeSwiftShader(join('/', CHROMIUM));
  if (present) return present;
  if (process.platform !== 'linux') return { missing: 'this machine has no WebGPU adapter' };
  if (!existsSync(cached)) {
    console.log('No GPU found. Fetching SwiftShader, a software adapter, into .cache/ …');
    try {
      fetchSwiftShader();
    } catch (error) {
      return { missing: `there is no GPU, and SwiftShader could not be fetched: ${error.message.trim()}` };
    }
  }
  return probeSwiftShader(cached) ?? { missing: `there is no GPU, and the SwiftShader in ${cached} does not start` };
}
