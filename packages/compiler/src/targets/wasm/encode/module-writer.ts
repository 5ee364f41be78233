/** What the functions of one module share: each other, constants, scratch space and reporting statements. */
import { alignUp, inputSlot, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import type { Computation } from '../../../../../format/src/contracts/computed.js';
import { LARGEST_GANG, type WasmProgram } from '../../../../../format/src/contracts/wasm.js';
import type { IrArray, StmtOf } from '../../../ir/nodes.js';
import { wordCount } from '../../../ir/words.js';
import { NOW, type WasmFunction } from './binary.js';

export type Report = StmtOf<'check' | 'log'>;

const VECTOR_BYTES = 16;

export class ModuleWriter {
  readonly functions: WasmFunction[] = [];
  readonly reports: Report[] = [];
  /** The offset in a frame of the first constant. */
  readonly constantsOffset: number;
  readonly constants: number[] = [];
  readonly computed: WasmProgram['computed'][number][] = [];
  scratchBytes = 0;
  readonly #constantOffsets = new Map<string | IrArray | Computation, number>();
  readonly #spills: number[] = [];

  /** `logRecordLength` counts the doubles in each record of the log. */
  constructor(
    inputs: number,
    readonly logRecordLength: number,
  ) {
    this.constantsOffset = alignUp(inputSlot(inputs, 0) * SLOT_BYTES, VECTOR_BYTES);
  }

  /** The slots and the constants so far. */
  get frameBytes(): number {
    return this.constantsOffset + this.constants.length;
  }

  /** Gives the function's index. */
  add(fn: WasmFunction): number {
    return NOW + this.functions.push(fn);
  }

  /** The offset in a frame of some constant data, which is stored once for each key. */
  constant(key: string | IrArray | Computation, contents: () => ArrayBufferView): number {
    let offset = this.#constantOffsets.get(key);
    if (offset === undefined) {
      offset = this.frameBytes;
      this.#constantOffsets.set(key, offset);
      for (const byte of new Uint8Array(contents().buffer)) this.constants.push(byte);
      while (this.constants.length % VECTOR_BYTES !== 0) this.constants.push(0);
    }
    return offset;
  }

  /** As `constant`, for a table that the host computes for each call. */
  computedConstant(computation: Computation): number {
    if (!this.#constantOffsets.has(computation)) this.computed.push([this.frameBytes, computation]);
    return this.constant(computation, () => new Uint32Array(wordCount(computation.entries, computation.element)));
  }

  /** The offset in the scratch space of a new block of whole vectors. */
  reserve(bytes: number): number {
    const offset = this.scratchBytes;
    this.scratchBytes += alignUp(bytes, VECTOR_BYTES);
    return offset;
  }

  /** The offset in the scratch space of room for one field of a record, for all the items of a gang. */
  spill(field: number): number {
    return (this.#spills[field] ??= this.reserve(LARGEST_GANG * SLOT_BYTES));
  }

  /** The number by which a record names a statement. */
  numberOf(report: Report): number {
    return this.reports.indexOf(report) + 1 || this.reports.push(report);
  }
}
