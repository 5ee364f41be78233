/** Which files are a project's own source. */
import { readdirSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'pathe';
import { isComponent } from '../embed/components.js';
import { disk } from './disk.js';

export const SOURCE_FILE = /\.[cm]?[jt]sx?$/;

export const FOREIGN_FOLDER = /^(\..*|node_modules)$/;
const OUTPUT_FOLDER = /^(dist|build|out|coverage)$/;

/** A script, or a component that holds scripts. */
export function isProjectSource(path: string): boolean {
  return (SOURCE_FILE.test(path) || isComponent(path)) && !/[\\/]node_modules[\\/]|\.d\.[cm]?ts$|^\0/.test(path);
}

/** For a host that cannot load components. */
export function isProjectScript(path: string): boolean {
  return isProjectSource(path) && !isComponent(path);
}

/** The real paths of the sources below a folder, without hidden folders, packages and a package's output. */
export function sourcesIn(folder: string): string[] {
  const isPackage = disk.fileExists(join(folder, 'package.json'));
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return isProjectSource(path) && disk.fileExists(path) ? [disk.realpath(path)] : [];
    const isSkipped = FOREIGN_FOLDER.test(entry.name) || (isPackage && OUTPUT_FOLDER.test(entry.name));
    return isSkipped ? [] : sourcesIn(path);
  });
}

/** The sources that a pattern may name: all in the folder of its fixed start, which for `./lib/k*.ts` is `./lib/k`. */
export function sourcesFrom(base: string, start: string): string[] {
  const folder = dirname(resolve(base, `${start}*`));
  return disk.directoryExists(folder) ? sourcesIn(folder) : [];
}

/** The name that esbuild and Bun give a script's loader, such as `ts` for `.mts`. */
export function loaderOf(path: string): string {
  return extname(path).replace(/^\.[cm]?/, '');
}
