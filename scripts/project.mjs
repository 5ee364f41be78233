// What the project's commands share. It must run before anything is installed, so it imports only Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a command in the root, and gives its exit code. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) throw error;
  return status ?? 1;
}

export function runNode(args, options) {
  return run(process.execPath, args, options);
}

function isInstalled() {
  // pnpm keeps a lockfile of what it has installed, which may also list packages that are no longer wanted.
  const record = join(root, 'node_modules/.pnpm/lock.yaml');
  if (!existsSync(record)) return false;
  const entriesOf = (path) =>
    readFileSync(path, 'utf8')
      .trim()
      .split(/\r?\n\r?\n/);
  const installed = new Set(entriesOf(record));
  return entriesOf(join(root, 'pnpm-lock.yaml')).every((entry) => installed.has(entry));
}

/** Installs the dependencies unless they are current, and builds `dist/`. Exits if either fails. */
export function installAndBuild() {
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  // An install builds too, through the `prepare` script. On Windows only a shell can start `npx`.
  const status = isInstalled()
    ? runNode(['scripts/build.mjs'])
    : run(`npx --yes ${packageManager} install --frozen-lockfile`, [], { shell: true });
  if (status !== 0) process.exit(status);
}
