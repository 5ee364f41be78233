/**
 * `Math` on doubles, for a target that has them. The leading terms are carried in pairs: an engine's own
 * functions may be two steps off, which leaves these little room.
 */
export * from './double/exponential.js';
export * from './double/logarithm.js';
export * from './double/power.js';
export * from './double/trigonometry.js';
