/** What the engine needs only for resident arrays. It loads before any call of a program that has some. */
import type * as Support from './for-residents.js';

export let deviceResidents: typeof Support | undefined;

export async function loadDeviceResidents(): Promise<typeof Support> {
  return (deviceResidents ??= await import('./for-residents.js'));
}
