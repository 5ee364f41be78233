/**
 * What calls need only where there are resident arrays, or arrays from `alloc`. Whatever makes such an array
 * installs it, so a program that makes none does not load it.
 */
import type { SUPPORT } from './install.js';

export let residentSupport: typeof SUPPORT | undefined;

export function setResidentSupport(support: typeof SUPPORT): void {
  residentSupport = support;
}
