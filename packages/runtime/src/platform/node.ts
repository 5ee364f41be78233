/**
 * The one way to reach Node. Nothing here is an import that a bundler can see, so a browser bundle
 * holds no Node module and needs no `external` setting.
 */
import type * as fs from 'node:fs';
import type * as module from 'node:module';
import type * as os from 'node:os';
import type * as path from 'node:path';
import type * as url from 'node:url';
import type * as v8 from 'node:v8';
import type * as vm from 'node:vm';
import type * as workerThreads from 'node:worker_threads';

interface NodeModules {
  fs: typeof fs;
  module: typeof module;
  os: typeof os;
  path: typeof path;
  url: typeof url;
  v8: typeof v8;
  vm: typeof vm;
  worker_threads: typeof workerThreads;
}

/** Node's `process`, or `undefined` in a browser, even one with a bundler's stand-in. */
export function nodeProcess(): NodeJS.Process | undefined {
  const { process } = globalThis as { process?: Partial<NodeJS.Process> };
  return process?.getBuiltinModule && (process as NodeJS.Process);
}

/** A built-in module, or `undefined` in a browser. */
export function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  return nodeProcess()?.getBuiltinModule(name) as NodeModules[Name] | undefined;
}

/** The host's own WebGPU, as a browser or Deno has. */
export function hostWebGpu(): GPU | undefined {
  return (globalThis as { navigator?: { gpu?: GPU } }).navigator?.gpu;
}

interface DenoGlobal {
  Deno?: { permissions: { querySync(permission: object): { state: string } } };
}

/** Deno would throw, or stop to ask, at what the program was not allowed. */
export function isPermitted(name: string, variable?: string): boolean {
  return ((globalThis as DenoGlobal).Deno?.permissions.querySync({ name, variable }).state ?? 'granted') === 'granted';
}

/** An environment variable. Empty or forbidden counts as unset. */
export function environment(name: string): string | undefined {
  return (isPermitted('env', name) && nodeProcess()?.env[name]) || undefined;
}
