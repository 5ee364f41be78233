/**
 * Makes naive IR read as if written by hand. It runs at each specialisation, so each step is one walk.
 * Results never change: floats keep their NaNs and signed zeros, and faults keep their order.
 */
import { assign, variable } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import type { Block, IrFunction, IrKernel } from '../ir/nodes.js';
import { countLoops } from './count-loops.js';
import { removeDeadCode } from './dead-code.js';
import { inlineTemporaries } from './inline.js';
import { propagate } from './propagate.js';
import type { Settings } from './shared.js';
import { restructure } from './structure.js';

const STEPS = [inlineTemporaries, propagate, removeDeadCode, restructure, countLoops];

/** Each step opens chances for the others. Real kernels settle in three or four rounds. */
const MOST_ROUNDS = 10;

const KERNEL: Settings = { keepNames: false, selectBudget: 6 };
/** Library code runs in SIMD lanes, where a branch costs more than both of its sides. */
const LIBRARY: Settings = { keepNames: false, selectBudget: 32 };

function run(block: Block, settings: Settings): Block {
  let body = checkpoint(block);
  for (let turn = 0, idle = 0; idle < STEPS.length && turn < MOST_ROUNDS * STEPS.length; turn++) {
    const next = STEPS[turn % STEPS.length](body, settings);
    idle = next === body ? idle + 1 : 0;
    body = idle > 0 ? body : checkpoint(next);
  }
  return body;
}

/** With `keepNames`, the source's variables stay, with their declarations and assignments, for a debugger to show. */
export function simplify(kernel: IrKernel, { keepNames = false }: { keepNames?: boolean } = {}): IrKernel {
  return { ...kernel, body: run(kernel.body, { ...KERNEL, keepNames }) };
}

/** The block may use and assign outer variables. What it declares must not be used after it. */
export function simplifyBlock(block: Block): Block {
  return run(block, KERNEL);
}

export function simplifyFunction(fn: IrFunction): IrFunction {
  const body = run([...fn.body, assign(variable('result', fn.result.type, true), fn.result)], LIBRARY);
  const last = body.at(-1);
  if (last?.kind !== 'assign') throw new Error(`${fn.name} never returns`);
  return { ...fn, body: body.slice(0, -1), result: last.value };
}
