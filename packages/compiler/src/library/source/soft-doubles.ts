/**
 * IEEE 754 doubles for WGSL, bit for bit, from integer operations. Pairs of floats would be quicker, but
 * they have less range and precision, and drivers reassociate them away.
 */
export * from './soft/add.js';
export * from './soft/compare.js';
export * from './soft/divide.js';
export * from './soft/multiply.js';
export * from './soft/rounding.js';
