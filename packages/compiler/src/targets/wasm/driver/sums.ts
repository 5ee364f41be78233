/**
 * The threads' copies of sums of floats. Each thread clears its own, and all share in adding them up. For one thread to do
 * either would take as long as a short call does, since the copies lie in the others' caches.
 */
import { CACHE_LINE, CELL_BYTES, JOB, SLOT, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import type { Code, WasmFunction } from '../encode/binary.js';
import { FunctionWriter } from '../encode/function-writer.js';
import { access, float, i32, ins } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';

/** Their indexes. */
export interface SumFunctions {
  /** `(frame, job)`: clears a thread's copies, unless it has. */
  readonly open: number;
  /** `(job, from, to)`: gives the first frame the totals, for the slice that belongs to some units. */
  readonly addUp: number;
}

const VECTORS_OF_LINE = [0, 16, 32, 48];
const NOTHING = ins('f64x2.splat', float('f64', -0));
const HAS_SUMS = SLOT.hasSums * SLOT_BYTES;

const hasSums = (frame: Code): Code => ins('f64.ne', access('f64.load', frame, HAS_SUMS), float('f64', 0));
const cellOf = (job: Code, name: keyof typeof JOB): Code => access('i32.load', job, JOB[name] * CELL_BYTES);

function count(fn: FunctionWriter, from: Code, to: Code, step: Code, write: (at: Code) => void): void {
  const [at, end] = [fn.hold('i32', from), fn.hold('i32', to)];
  fn.block((done) => {
    fn.loop((start) => {
      fn.branch(done, ins('i32.ge_u', at.get, end.get));
      write(at.get);
      fn.set(at, ins('i32.add', at.get, step));
      fn.branch(start);
    });
  });
}

function writeOpen(): WasmFunction {
  const fn = new FunctionWriter(['i32', 'i32']);
  const [frame, job] = fn.parameters.map(({ get }) => get);
  fn.when(ins('i32.eqz', hasSums(frame)), () => {
    count(fn, cellOf(job, 'sumsStart'), cellOf(job, 'sumsEnd'), i32(CACHE_LINE), (line) =>
      fn.emit(VECTORS_OF_LINE.map((offset) => access('v128.store', ins('i32.add', frame, line), offset, NOTHING))),
    );
    fn.emit(access('f64.store', frame, HAS_SUMS, float('f64', 1)));
  });
  return fn.finish();
}

function writeAddUp(): WasmFunction {
  const fn = new FunctionWriter(['i32', 'i32', 'i32']);
  const [job, from, to] = fn.parameters.map(({ get }) => get);
  const [start, first, stride] = (['sumsStart', 'frames', 'frameStride'] as const).map(
    (name) => fn.hold('i32', cellOf(job, name)).get,
  );
  const frameCount = access('i32.atomic.load', job, JOB.frameCount * CELL_BYTES);
  const end = fn.hold('i32', ins('i32.add', first, ins('i32.mul', frameCount, stride))).get;
  const wide = (code: Code): Code => ins('i64.extend_i32_u', code);
  const lineOf = (unit: Code): Code => {
    const bytes = ins('i64.mul', wide(ins('i32.sub', cellOf(job, 'sumsEnd'), start)), wide(unit));
    const before = ins('i32.wrap_i64', ins('i64.div_u', bytes, wide(cellOf(job, 'units'))));
    return ins('i32.add', start, ins('i32.and', before, i32(-CACHE_LINE)));
  };
  count(fn, lineOf(from), lineOf(to), i32(CACHE_LINE), (line) => {
    const totals = VECTORS_OF_LINE.map((offset) => ({ offset, total: fn.hold('v128', NOTHING) }));
    count(fn, first, end, stride, (frame) =>
      fn.when(hasSums(frame), () => {
        for (const { offset, total } of totals)
          fn.set(total, ins('f64x2.add', total.get, access('v128.load', ins('i32.add', frame, line), offset)));
      }),
    );
    for (const { offset, total } of totals)
      fn.emit(access('v128.store', ins('i32.add', first, line), offset, total.get));
  });
  return { ...fn.finish(), exportAs: 'addUp' };
}

export function writeSumFunctions(module: ModuleWriter): SumFunctions {
  return { open: module.add(writeOpen()), addUp: module.add(writeAddUp()) };
}
