/**
 * `Math` on doubles, for WGSL. It works in extended numbers of about 78 good bits and rounds once, so the textbook
 * formulas serve. That takes a small part of the instructions that soft doubles would, and a driver inlines them all.
 */
export * from './extended/exponential.js';
export * from './extended/trigonometry.js';
