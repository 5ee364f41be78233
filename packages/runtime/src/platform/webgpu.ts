import { KernelError } from '../errors.js';
import { hostWebGpu, nodeModule, nodeProcess } from './node.js';

interface Dawn {
  create(flags: string[]): GPU;
}

/** Node aborts if one of these is collected while its device is in use. */
const keptInstances = new Set<GPU>();

/** The name is a parameter so that bundlers leave the import alone. */
function importUnbundled(name: string): Promise<Dawn> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<Dawn>;
}

/** pnpm shows `webgpu` only to runwide, so an application's bundle must look for it from there. */
function dawnBesideRunwide(process: NodeJS.Process): string | undefined {
  const modules = nodeModule('module')!;
  try {
    const entry = process.argv[1] ?? `${process.cwd()}/`;
    const runwide = modules.createRequire(entry).resolve('runwide/package.json');
    return nodeModule('url')!.pathToFileURL(modules.createRequire(runwide).resolve('webgpu')).href;
  } catch {
    return undefined;
  }
}

async function importDawn(process: NodeJS.Process): Promise<Dawn> {
  try {
    return await importUnbundled('webgpu');
  } catch (error) {
    const beside = (error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND' && dawnBesideRunwide(process);
    if (beside) return importUnbundled(beside);
    throw error;
  }
}

/**
 * The host's WebGPU, or else a new instance of Dawn with these flags. Rejects with `unavailable`.
 * It defines no globals, so `GPUBufferUsage` and its like may not exist.
 */
export async function openWebGpu(dawnFlags: readonly string[] = []): Promise<{ gpu: GPU; isDawn: boolean }> {
  const builtIn = hostWebGpu();
  if (builtIn) return { gpu: builtIn, isDawn: false };
  const process = nodeProcess();
  if (!process) throw new KernelError('unavailable', 'This browser or page has no WebGPU.');
  try {
    const gpu = (await importDawn(process)).create([...dawnFlags]);
    keptInstances.add(gpu);
    return { gpu, isDawn: true };
  } catch (cause) {
    const { code, message: text } = cause as NodeJS.ErrnoException;
    const detail =
      code === 'ERR_MODULE_NOT_FOUND' ? 'it is not installed. Run `npm install webgpu@0.6.2`.' : text.split('\n')[0];
    const message = `Dawn (the "webgpu" package) did not load on ${process.platform}-${process.arch}: ${detail}`;
    throw new KernelError('unavailable', message, { cause });
  }
}

/** Deno does not call a software driver a fallback adapter, so its name must tell. */
export function isSoftware({ isFallbackAdapter, description = '' }: Partial<GPUAdapterInfo>): boolean {
  return !!isFallbackAdapter || /llvmpipe|lavapipe|basic render driver/i.test(description);
}
