import { createInstance } from '../wgsl/device.js';

let installed: Promise<void> | undefined;

/** Gives Node the `navigator.gpu` that the peers look for: Dawn, with its default settings. */
export function installNavigator(): Promise<void> {
  return (installed ??= createInstance().then((gpu) => {
    Object.defineProperty(globalThis, 'navigator', { value: { gpu, userAgent: '' }, configurable: true });
  }));
}
