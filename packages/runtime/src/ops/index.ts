/** `runwide/ops`: standard operations, written as ordinary kernels. */
export type { OperationOptions, OutputOptions } from './arguments.js';
export * from './elementwise/arithmetic.js';
export { axpy, copy, fill, scal } from './elementwise/in-place.js';
export * from './elementwise/math.js';
export { fft, type FftOptions } from './fft/fft.js';
export { histogram, type HistogramOptions } from './histogram.js';
export { gemm, type GemmOptions } from './matrix/gemm.js';
export { gemv, type GemvOptions } from './matrix/gemv.js';
export type { Matrix } from './matrix/matrix.js';
export { transpose } from './matrix/transpose.js';
export { dot, max, min, nrm2, sum } from './reduce/fold.js';
export { argmax, argmin, iamax, iamin } from './reduce/search.js';
export { compact } from './scan/compact.js';
export { scan, type ScanOptions } from './scan/scan.js';
export { sort, type SortOptions } from './sort/sort.js';
export { topK, type TopK, type TopKOptions } from './sort/top-k.js';
