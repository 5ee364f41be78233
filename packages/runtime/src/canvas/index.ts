/** `runwide/canvas`: pictures into and out of resident arrays. */
export type { Pixels } from './pixels.js';
