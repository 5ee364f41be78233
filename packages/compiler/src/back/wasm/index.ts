/** The WebAssembly emitter: a kernel, laid out by `passes/wasm`, to a module and what the host must know of it. */
import { visitStmts } from '../../ir/walk.js';
import type { Layout } from '../../passes/wasm/layout.js';
import { encodeModule, type MemoryType } from './binary.js';
import { RECORD } from './frame.js';
import { writeBoxFunctions } from './items.js';
import { ModuleWriter, type Report } from './module-writer.js';
import { reportedValues } from './reports.js';
import { writeScheduler } from './scheduler.js';
import { writeTrialsFunction } from './trials.js';
import { writeUnitsFunction } from './units.js';

export interface WasmProgram extends Pick<
  Layout,
  'axes' | 'unit' | 'rowLength' | 'localSize' | 'separable' | 'favourite'
> {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** What each frame must hold from `constantsOffset` on. */
  readonly constants: Uint8Array;
  readonly constantsOffset: number;
  readonly scratchBytes: number;
  /** The statements that records name. */
  readonly reports: readonly Report[];
  /** The doubles in each record of the log, or 0 if nothing logs. */
  readonly logRecordLength: number;
}

/** `inputs` is the number of the kernel's inputs. */
export function emitWasm(layout: Layout, inputs: number, memory: MemoryType): WasmProgram {
  const { ranks, axes, unit, rowLength, localSize, separable, favourite } = layout;
  let logRecordLength = 0;
  visitStmts(ranks[0].body, (stmt) => {
    if (stmt.kind === 'log') logRecordLength = Math.max(logRecordLength, RECORD.values + reportedValues(stmt).length);
  });
  const module = new ModuleWriter(inputs, logRecordLength);
  const boxes = writeBoxFunctions(module, layout);
  const unitsWith = (box: number): number => module.add(writeUnitsFunction(module, box, unit));
  const inGangs = unitsWith(boxes[0]);
  const runUnits = favourite ? module.add(writeTrialsFunction(module, inGangs, unitsWith(boxes.at(-1)!))) : inGangs;
  module.add(writeScheduler(module, runUnits, favourite !== undefined));

  const { functions, constantsOffset, scratchBytes, reports } = module;
  const [bytes, constants] = [encodeModule(functions, memory), Uint8Array.from(module.constants)];
  const geometry = { axes, unit, rowLength, localSize };
  return {
    bytes,
    ...geometry,
    separable,
    favourite,
    constants,
    constantsOffset,
    scratchBytes,
    reports,
    logRecordLength,
  };
}
