/** `runwide/canvas`: pictures into and out of resident arrays. */
export { draw } from './draw.js';
export { pixelsOf } from './pixels-of.js';
export type { Pixels } from './pixels.js';
