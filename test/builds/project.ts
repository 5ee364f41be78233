/** Users' projects in temporary folders. They use `dist/`, so build it first. */
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { afterAll } from 'vitest';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

export class Project {
  readonly root: string;

  /** The default name has a space and a letter outside ASCII. */
  constructor(files: Record<string, string> = {}, { linked = true, name = 'mön projet', parent = tmpdir() } = {}) {
    this.root = realpathSync(mkdtempSync(join(parent, `${name}-`)));
    folders.push(this.root);
    this.write({ 'package.json': '{ "type": "module" }', ...files });
    if (linked) this.link('runwide', checkout);
  }

  path(name: string) {
    return join(this.root, name);
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), text);
    }
  }

  edit(name: string, from: string, to: string) {
    this.write({ [name]: this.read(name).replace(from, to) });
  }

  link(name: string, target = join(checkout, 'node_modules', name)) {
    mkdirSync(dirname(this.path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(target, this.path(`node_modules/${name}`), 'junction');
  }

  run(command: string, args: string[], env: Record<string, string> = {}): Promise<Outcome> {
    // A program that sees Vitest's variable would give advice for Vitest.
    const options = { cwd: this.root, env: { ...process.env, VITEST: '', ...env }, maxBuffer: 2 ** 26 };
    return new Promise((resolve) => {
      execFile(command, args, options, (error, stdout, stderr) =>
        resolve({
          status: error ? Number(error.code ?? 1) : 0,
          // Some tools colour their output wherever CI is set, even into a pipe.
          stdout: stripVTControlCharacters(stdout),
          stderr: stripVTControlCharacters(stderr),
        }),
      );
    });
  }

  node(...args: string[]) {
    return this.run(process.execPath, args);
  }

  /** What a script prints. It throws if the script fails. */
  async output(...args: string[]) {
    const { status, stdout, stderr } = await this.node(...args);
    if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}:\n${stdout}${stderr}`);
    return stdout.trim();
  }
}

/** A published entry point, as users get it. */
export function published<Module>(name: string): Promise<Module> {
  return import(/* @vite-ignore */ pathToFileURL(join(checkout, `dist/${name}.js`)).href);
}

export async function pluginFor(bundler: 'esbuild' | 'vite' | 'rollup' | 'webpack', options?: { strict?: boolean }) {
  return (await published<{ runwide(options?: object): never }>(bundler)).runwide(options);
}

/**
 * A kernel whose types only its source shows, with a helper two imports away and a variable that is
 * private to a module which the program loads first. `debug` rejects a kernel that is not compiled.
 */
export const SAMPLE = {
  'src/main.ts': `
    import { setBias } from './bias.js';
    import { Scale } from './scale.js';
    setBias(100);
    const kernel = new Scale(Float32Array.of(1, 2, 3));
    void kernel
      .execute(3, { backend: 'debug' })
      .then(() => console.log(kernel.values.join()))
      .then(() => kernel.execute(4, { backend: 'wasm' }))
      .catch((error) => console.log(error.code, error.file, error.line));`,
  'src/scale.ts': `import { Kernel } from 'runwide';
    import { biased } from './bias.js';
    export class Scale extends Kernel {
      constructor(readonly values: Float32Array) { super(); }
      run(): void {
        const i = this.getGlobalId();
        this.values[i] = biased(this.values[i]);
      }
    }`,
  'src/bias.ts': `import { times } from './factor.js';
    let bias = 0;
    export function setBias(value: number): void { bias = value; }
    export function biased(x: number): number { return times(x) + bias; }`,
  'src/factor.ts': 'export const times = (x: number): number => x * 2;',
};

export const SAMPLE_OUTPUT = '102,104,106\nout-of-bounds src/scale.ts 7';

/** The sample, with its kernel behind an import that is not a plain path. Its helper's module loads first. */
export function sampleImporting(specifier: string) {
  const main = SAMPLE['src/main.ts'].replace(
    /import \{ Scale.*/,
    `const name = 'scale'; const { Scale } = await import(${specifier});`,
  );
  return { ...SAMPLE, 'src/main.ts': main, 'package.json': '{ "type": "module", "imports": { "#*": "./src/*.js" } }' };
}

export const REFUSED = `import { Kernel } from 'runwide';
export class Clock extends Kernel {
  out = new Float64Array(1);
  run() { /* é */ this.out[0] = Date.now(); }
}
const kernel = new Clock();
void kernel.execute(1).then(({ backend, reason }) => console.log(kernel.out[0] > 0, backend, reason));`;
