/** Projects that use the heavy tools of `tools/`, which the root install leaves out. They need a package registry. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { checkout, Project } from './project.js';

const folder = join(checkout, 'test/builds/tools');
const scratch = join(folder, '.cache');

export const INSTALL_TIME = 600_000;
export const CLI = 'node_modules/runwide/dist/cli.js';

export const tool = (path: string) => join(folder, 'node_modules', path);

/** Test files run at the same time, so one installs and the others wait. */
export async function installTools() {
  const [lock, stamp] = [join(scratch, 'installing'), tool('.installed')];
  const wanted = readFileSync(join(folder, 'package-lock.json'), 'utf8');
  mkdirSync(scratch, { recursive: true });
  while (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    if (mkdirSync(lock, { recursive: true }) === undefined) {
      const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
      if (age > INSTALL_TIME / 2) rmSync(lock, { recursive: true, force: true });
      await setTimeout(500);
      continue;
    }
    try {
      execFileSync('npm', ['ci', '--silent', '--prefer-offline', '--no-audit', '--no-fund'], { cwd: folder });
      writeFileSync(stamp, wanted);
    } finally {
      rmSync(lock, { recursive: true });
    }
  }
}

export class ToolProject extends Project {
  /** It lies below the tools, which it so finds, and has a copy of the package: Turbopack follows no link out of its root. */
  constructor(files: Record<string, string>) {
    super({ 'tsconfig.json': '{}', ...files }, { linked: false, parent: scratch });
    const filter = (path: string) => !path.endsWith('standalone.js');
    for (const name of ['dist', 'package.json'])
      cpSync(join(checkout, name), this.path(`node_modules/runwide/${name}`), { recursive: true, filter });
    for (const name of Object.keys(JSON.parse(this.read('node_modules/runwide/package.json')).dependencies))
      this.link(`runwide/node_modules/${name}`, join(checkout, 'node_modules', name));
  }

  /** What one of the tools prints. It must succeed. */
  async use(name: string, args: string[], env?: Record<string, string>) {
    const { status, stdout, stderr } = await this.run(tool(`.bin/${name}`), args, env);
    expect(status, stdout + stderr).toBe(0);
    return stdout.trim();
  }
}
