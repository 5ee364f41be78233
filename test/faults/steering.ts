import { definitionOf } from '../../packages/runtime/src/call/descriptors.js';
import { historyOf } from '../../packages/runtime/src/choice/history.js';
import { setCalibrated } from '../../packages/runtime/src/choice/rates.js';

/** Makes `auto` believe that one processor is far faster than the others, and forget what it saw of these kernels. */
export function steerTo(favourite, ...kernels) {
  for (const processor of ['js', 'wasm', 'gpu']) {
    const time = processor === favourite ? 1e-9 : 1000;
    const rates = { call: time, memory: time, operation: time };
    setCalibrated(processor, { ...rates, setup: 0, compile: 0, copy: 1e-9 });
  }
  for (const kernel of kernels) {
    const history = historyOf(definitionOf(kernel).descriptor);
    history.situations.clear();
    history.decisions.clear();
  }
}
