/** How a call would run, for those that prepare or explain it. */
import type { RuntimeCall } from '../call/call.js';
import { isIndependent } from './independent.js';
import { loadSharing } from './load.js';

export interface Foreseen {
  readonly call: RuntimeCall;
  /** A sentence. */
  readonly inOrder?: string;
}

export async function foresee(call: RuntimeCall): Promise<Foreseen> {
  return isIndependent(call) ? { call } : (await loadSharing()).foresee(call);
}
