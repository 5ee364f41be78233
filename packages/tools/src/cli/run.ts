/** `runwide run`. The program runs in this process, so its signals, streams and exit code are its own. */
import { accessSync, constants, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { dirname, resolve } from 'pathe';
import { Profile } from 'runwide';
import { observeCalls } from '../../../runtime/src/profile/observers.js';
import { disk } from '../project/disk.js';
import { installHooks } from '../plugins/install-hooks.js';
import { SOURCE_FILE } from '../project/sources.js';
import { ProgressBar } from './progress-bar.js';
import { sourcePath, UsageError } from './usage.js';
import { Verdict } from './verdict.js';

export interface RunOptions {
  backend?: string;
  profile?: boolean;
  explain?: boolean;
  trace?: string;
  verify?: boolean;
  tolerance?: number;
}

const DEFAULT_TOLERANCE = 1e-4;

/** Refuses now, rather than after a long run. */
function writablePath(name: string): string {
  const path = resolve(name);
  if (disk.directoryExists(path)) throw new UsageError(`The trace cannot be written to ${name}: it is a folder.`);
  if (SOURCE_FILE.test(path))
    throw new UsageError(`The trace would replace the source file ${name}. Name a .json file.`);
  try {
    accessSync(disk.fileExists(path) ? path : dirname(path), constants.W_OK);
    return path;
  } catch (error) {
    throw new UsageError(`The trace cannot be written to ${name}: ${(error as Error).message}`);
  }
}

/** All of it goes to stderr, which leaves stdout to the program. */
function watchCalls(options: RunOptions): void {
  const tracePath = options.trace === undefined ? undefined : writablePath(options.trace);
  const profile = options.profile || tracePath ? new Profile() : undefined;
  const bar = process.stderr.isTTY ? new ProgressBar(process.stderr) : undefined;
  const verdict = options.verify ? new Verdict(options.tolerance ?? DEFAULT_TOLERANCE) : undefined;
  if (!profile && !bar && !options.explain && !verdict) return;
  observeCalls({
    onProgress: bar && ((kernel, done, total) => bar.update(kernel, done, total)),
    onExplanation: options.explain ? (_, explanation) => console.error(`${String(explanation)}\n`) : undefined,
    onVerification: verdict && ((kernel, verification) => verdict.add(kernel, verification)),
    onReport(_, report) {
      bar?.clear();
      profile?.add(report);
    },
  });
  process.once('exit', (code) => {
    bar?.clear();
    if (options.profile) console.error(`\n${String(profile)}`);
    if (tracePath) writeFileSync(tracePath, profile!.toTrace());
    if (verdict) console.error(`\n${String(verdict)}`);
    if (verdict?.failures.length && code === 0) process.exitCode = 1;
  });
}

export async function run(file: string, args: readonly string[], options: RunOptions): Promise<void> {
  const path = sourcePath(file);
  watchCalls(options);
  if (options.backend) process.env.RUNWIDE_BACKEND = options.backend;
  process.argv.splice(1, Infinity, path, ...args);
  await installHooks();
  await import(pathToFileURL(path).href);
}
