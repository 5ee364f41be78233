/** Compiles ahead of a call the very code that `runOn` would run. */
import type { Backend } from '../types.js';
import type { Call, Engine } from './engine.js';
import { loadEngine } from './index.js';

export async function prepareOn(backend: Backend, ...[call, waiter]: Parameters<Engine['prepare']>): Promise<void> {
  const engine = await loadEngine(backend);
  const prepare = (own: Call): Promise<void> => engine.prepare(own, waiter);
  const prepareChecked = backend === 'gpu' || backend === 'wasm' ? call.sharing?.prepareChecked : undefined;
  return prepareChecked ? prepareChecked(call, prepare) : prepare(call);
}
