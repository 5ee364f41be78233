/** Parameters are printed as a uniform buffer, the last binding. Where a device has room, they move to immediates. */
import type { Layout, WgslProgram } from './wgsl.js';

export function uniformDeclaration({ bindings, hasStoredParameters }: Layout): string {
  return `@group(0) @binding(${bindings.length - 1}) var<${hasStoredParameters ? 'storage' : 'uniform'}>`;
}

export function withImmediates(program: WgslProgram, room: number): WgslProgram {
  const { code, layout } = program;
  if (layout.parameterBytes === 0 || layout.parameterBytes > room) return program;
  return {
    ...program,
    code: code.replace(`\n${uniformDeclaration(layout)}`, '\nvar<immediate>'),
    layout: { ...layout, bindings: layout.bindings.slice(0, -1) },
  };
}
