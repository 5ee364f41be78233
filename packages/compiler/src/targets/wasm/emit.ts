/** The WebAssembly emitter: a kernel, laid out by `layout/`, to a module and what the host must know of it. */
import { reportedValues } from '../../ir/reports.js';
import { RECORD } from '../../../../format/src/contracts/frame.js';
import type { WasmProgram, MemoryType, WasmReport } from '../../../../format/src/contracts/wasm.js';
import { visitStmts } from '../../ir/walk.js';
import { writeBoxFunctions } from './driver/items.js';
import { writeScheduler } from './driver/scheduler.js';
import { writeSumFunctions } from './driver/sums.js';
import { writeTrialsFunction } from './driver/trials.js';
import { writeUnitsFunction } from './driver/units.js';
import { encodeModule } from './encode/binary.js';
import { ModuleWriter, type Report } from './encode/module-writer.js';
import type { Layout } from './layout/layout.js';

function describeReport(report: Report): WasmReport {
  if (report.kind === 'check') {
    return { kind: 'check', fault: report.fault, site: report.at, values: reportedValues(report).length };
  }
  const parts = report.parts.map((part) => (typeof part === 'string' ? part : { type: part.type }));
  return { kind: 'log', level: report.level, parts };
}

/** `inputs` is the number of the kernel's inputs. */
export function emitWasm(layout: Layout, inputs: number, memory: MemoryType): WasmProgram {
  const { versions, axes, unit, rowLength, localSize, separable, favourite } = layout;
  let logRecordLength = 0;
  visitStmts(versions[0].body, (stmt) => {
    if (stmt.kind === 'log') logRecordLength = Math.max(logRecordLength, RECORD.values + reportedValues(stmt).length);
  });
  const module = new ModuleWriter(inputs, logRecordLength);
  const boxes = writeBoxFunctions(module, layout);
  const unitsWith = (box: number): number => module.add(writeUnitsFunction(module, box, layout));
  const inGangs = unitsWith(boxes[0]);
  const runUnits = favourite ? module.add(writeTrialsFunction(module, inGangs, unitsWith(boxes.at(-1)!))) : inGangs;
  const sums = separable.size > 0 ? writeSumFunctions(module) : undefined;
  module.add(writeScheduler(module, runUnits, favourite !== undefined, sums));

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
    computed: module.computed,
    scratchBytes,
    reports: reports.map(describeReport),
    logRecordLength,
  };
}
