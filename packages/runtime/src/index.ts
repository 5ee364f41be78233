export { KernelError } from './errors.js';
export { Kernel } from './kernel.js';
export { localArray } from './memory/local.js';
export { Range, type RangeLike } from './range.js';
export type {
  Backend,
  ExecuteOptions,
  Explanation,
  f32,
  f64,
  i32,
  KernelOptions,
  NumberArray,
  ProfileInfo,
  Report,
  u32,
} from './types.js';
