/** Firefox and Deno compile WGSL with naga, so every module that a test emits must pass it as well as Dawn. */
import { afterEach, vi } from 'vitest';
import type * as Wgsl from '../../packages/compiler/src/targets/wgsl/index.js';

const emitted = vi.hoisted(() => new Set<string>());

vi.mock('../../packages/compiler/src/targets/wgsl/index.js', async (importOriginal): Promise<typeof Wgsl> => {
  const original = await importOriginal<typeof Wgsl>();
  return {
    ...original,
    async compileWgsl(kernel, request) {
      const program = await original.compileWgsl(kernel, request);
      emitted.add(program.code);
      return program;
    },
  };
});

afterEach(async () => {
  const modules = [...emitted];
  emitted.clear();
  for (const code of modules) {
    const { parseWgsl, validate, NagaError } = await import('naga-wasm');
    try {
      // naga has the subgroup functions, but not yet the directive, and so offers no such feature.
      validate(parseWgsl(code.replace('enable subgroups;', '')));
    } catch (cause) {
      throw cause instanceof NagaError
        ? new Error(`naga refuses this WGSL: ${cause.formatted}\n${code}`, { cause })
        : cause;
    }
  }
});
