/** Exports that clear and add up the threads' copies of a sum of floats. The host's own loops would take several times as long. */
import { CACHE_LINE } from '../../../../../format/src/contracts/frame.js';
import type { Code, WasmFunction } from '../encode/binary.js';
import { FunctionWriter } from '../encode/function-writer.js';
import { access, float, i32, ins } from '../encode/instructions.js';

const VECTOR_BYTES = 16;

/** `(to, bytes, from)`, for whole cache lines of doubles. `valueOf` gets the loads of a vector from each copy. */
function overLines(exportAs: string, valueOf: (to: Code, from: Code) => Code): WasmFunction {
  const fn = new FunctionWriter(['i32', 'i32', 'i32']);
  const [to, bytes, from] = fn.parameters;
  const done = fn.hold('i32', i32(0));
  fn.block((end) => {
    fn.loop((start) => {
      fn.branch(end, ins('i32.ge_u', done.get, bytes.get));
      const [target, source] = [to, from].map(({ get }) => ins('i32.add', get, done.get));
      for (let offset = 0; offset < CACHE_LINE; offset += VECTOR_BYTES) {
        const value = valueOf(access('v128.load', target, offset), access('v128.load', source, offset));
        fn.emit(access('v128.store', target, offset, value));
      }
      fn.set(done, ins('i32.add', done.get, i32(CACHE_LINE)));
      fn.branch(start);
    });
  });
  return { ...fn.finish(), exportAs };
}

export function writeSumFunctions(): WasmFunction[] {
  return [
    overLines('clearSums', () => ins('f64x2.splat', float('f64', -0))),
    overLines('addSums', (to, from) => ins('f64x2.add', to, from)),
  ];
}
