/** Exponentials, logarithms, hyperbolic functions, powers and roots of floats. */
export * from './float/exponential.js';
export * from './float/logarithm.js';
export * from './float/power.js';
