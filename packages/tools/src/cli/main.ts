#!/usr/bin/env node
/** The `runwide` command. It exits with 0 for success, 1 for a failure and 2 for a wrong command line. */
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { BuildError } from '../project/build-error.js';
import type { BuildOptions } from './build.js';
import type { CheckOptions } from './check.js';
import type { EmitOptions } from './emit.js';
import type { RunOptions } from './run.js';
import { UsageError } from './usage.js';

function parseSizes(text: string): number[] {
  const sizes = text.split(/[,x]/).map((size) => (/^\d+$/.test(size) ? Number(size) : 0));
  if (sizes.length <= 3 && sizes.every((size) => size >= 1 && size < 2 ** 31)) return sizes;
  throw new InvalidArgumentError('Give one to three whole numbers from 1 up, such as 1024,1024.');
}

function parseValue(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, name, value] = /^(.+)=(\S+)$/.exec(text) ?? [];
  if (Number.isFinite(Number(value))) return { ...earlier, [name]: Number(value) };
  throw new InvalidArgumentError('Give a name and a number, such as n=512.');
}

function parseTolerance(text: string): number {
  if (text.trim() !== '' && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 up, such as 1e-6.');
}

const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

const program = new Command('runwide')
  .description('Runs, checks and shows kernels that are written in plain TypeScript.')
  .version(version)
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));

program
  .command('run')
  .description('run a TypeScript or JavaScript program, and compile its kernels')
  .argument('<file>')
  .argument('[arguments...]', 'for the program; put -- before any that start with a dash')
  .addOption(
    new Option('--backend <name>', 'where calls run, unless they name a back end').choices([
      'auto',
      'gpu',
      'wasm',
      'js',
      'debug',
    ]),
  )
  .option('--profile', 'print where the time went, at the end')
  .option('--explain', 'print what each kernel should cost on each back end, and why')
  .option('--verify', "run sampled items through the kernels' source too, and fail if the results differ")
  .addOption(
    new Option('--tolerance <ratio>', 'the relative difference that --verify allows (default: 0.0001)')
      .argParser(parseTolerance)
      .implies({ verify: true }),
  )
  .option('--trace <file>', "write a timeline for Perfetto or Chrome's trace viewer")
  .action(async (file: string, args: string[], options: RunOptions) =>
    (await import('./run.js')).run(file, args, options),
  );

program
  .command('build')
  .description('write JavaScript as tsc would, with the kernels compiled')
  .argument('<paths...>', 'files and folders; what they import is built too')
  .requiredOption('--outdir <folder>', 'where to write')
  .option('--project <file>', 'the tsconfig.json to follow, if not the nearest')
  .addOption(
    new Option('--format <name>', 'in place of what tsconfig.json and package.json say').choices(['esm', 'cjs']),
  )
  .option('--sourcemap', 'write source maps, even if tsconfig.json does not ask for them')
  .option('--strict', 'fail if a kernel cannot be converted')
  .action(async (paths: string[], options: BuildOptions) => (await import('./build.js')).build(paths, options));

program
  .command('check')
  .description('print every diagnostic, and fail if a kernel cannot be converted')
  .argument('[paths...]', 'files and folders', ['.'])
  .option('--strict', 'fail on warnings too')
  .option('--json', 'print JSON')
  .action(async (paths: string[], options: CheckOptions) => (await import('./check.js')).check(paths, options));

program
  .command('emit')
  .description("print the WGSL of a file's kernels with its bindings, or their IR")
  .argument('<file>')
  .option('--kernel <name>', 'only this class')
  .addOption(new Option('--ir', "print the compiler's typed form instead").conflicts(['range', 'localSize', 'set']))
  .option('--range <sizes>', 'the range to compile for, such as 1024,1024', parseSizes)
  .option('--local-size <sizes>', 'the group size, for a kernel that uses groups', parseSizes)
  .option('--set <name=number>', "a number field's value or an array's length; may be repeated", parseValue)
  .option('--json', 'print JSON')
  .action(async (file: string, options: EmitOptions) => (await import('./emit.js')).emit(file, options));

program
  .command('doctor')
  .description('show the adapters, their limits and the measured rates, and what to install')
  .option('--json', 'print JSON')
  .action(async (options: { json?: boolean }) => (await import('./doctor.js')).doctor(options));

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UsageError || error instanceof BuildError ? `error: ${error.message}` : error);
  process.exit(error instanceof UsageError ? 2 : 1);
}
