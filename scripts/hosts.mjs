// The other runtimes that the tests run on. As a command, it installs them from conda-forge into .cache/, with micromamba.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { root, run } from './project.mjs';

const PACKAGES = ['deno=2.8', 'firefox=157', 'mesa-lavapipe=26', 'nodejs=26'];
const prefix = join(root, '.cache/hosts');

const present = (...paths) => paths.find((path) => existsSync(path));
const onPath = (name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
const program = (name) => present(join(prefix, 'bin', name), ...onPath(name));

/** Each is `undefined` if it is missing. */
export const hosts = {
  deno: program('deno'),
  firefox: program('firefox'),
  newestNode: present(join(prefix, 'bin/node')),
  /** The driver for WebGPU in Deno and Firefox. */
  lavapipe: present(...['x86_64', 'aarch64'].map((cpu) => join(prefix, `share/vulkan/icd.d/lvp_icd.${cpu}.json`))),
};

export const missingHosts = Object.keys(hosts).filter((name) => !hosts[name]);

if (process.argv[1] === fileURLToPath(import.meta.url) && missingHosts.length > 0) {
  const channel = ['--channel', 'conda-forge', '--override-channels'];
  process.exitCode = run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...PACKAGES]);
}
