/** Lays out the scratch arrays that a kernel and its followers share. */
import type { WgslProgram } from '../../../../format/src/contracts/wgsl.js';
import { fixedLengthOf } from '../../ir/build.js';
import type { IrArray, IrKernel } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { visitAccesses } from '../../ir/walk.js';

const VECTOR_BYTES = 16;

export interface ScratchLayout {
  /** In bytes. */
  readonly offsets: ReadonlyMap<IrArray, number>;
  readonly size: WgslProgram['scratch'];
}

/** Those that start as zeros come first, so that one clear serves them all. */
export function layOutScratch(kernels: readonly IrKernel[]): ScratchLayout {
  const arrays = new Set<IrArray>();
  for (const { body } of kernels) {
    visitAccesses(
      body,
      ({ array }) => void (array.space === 'global' && array.input === undefined && arrays.add(array)),
    );
  }
  const offsets = new Map<IrArray, number>();
  let [bytes, zeroedBytes] = [0, 0];
  for (const array of [...arrays].sort((a, b) => Number(!!a.scratch) - Number(!!b.scratch))) {
    offsets.set(array, bytes);
    bytes += Math.ceil((fixedLengthOf(array) * ELEMENT_BYTES[array.element] || 1) / VECTOR_BYTES) * VECTOR_BYTES;
    if (!array.scratch) zeroedBytes = bytes;
  }
  return { offsets, size: bytes > 0 ? { bytes, zeroedBytes } : undefined };
}
