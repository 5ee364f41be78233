/** The rest of this folder needs the compiler, and loads when a call first needs it. */
import type { RuntimeCall } from '../call/call.js';
import { isIndependent } from './independent.js';

type Sharing = typeof import('./index.js');

let sharing: Sharing | undefined;

export function loadedSharing(): Sharing | undefined {
  return sharing;
}

export async function loadSharing(): Promise<Sharing> {
  return (sharing ??= await import('./index.js'));
}

export interface Foreseen {
  readonly call: RuntimeCall;
  /** A sentence. */
  readonly inOrder?: string;
}

export async function foresee(call: RuntimeCall): Promise<Foreseen> {
  return isIndependent(call) ? { call } : (await loadSharing()).foresee(call);
}
