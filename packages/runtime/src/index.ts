export { KernelError } from './errors.js';
export { Kernel } from './kernel.js';
export { alloc } from './memory/alloc.js';
export { adopt, gpuBufferOf, useDevice, type DeviceLocation } from './memory/interop.js';
export { localArray } from './memory/local.js';
export { get, put, release } from './memory/residency.js';
export { Profile } from './profile/profile.js';
/** For descriptors alone. */
export { findUnmet as __findUnmet } from './call/unmet.js';
export { runInPlace as __runInPlace } from './plan/lists.js';
export { Range, type RangeLike } from './call/range.js';
export type {
  Backend,
  ExecuteOptions,
  Explanation,
  f32,
  f64,
  i32,
  KernelOptions,
  NumberArray,
  PrepareOptions,
  ProfileInfo,
  Report,
  TypedArray,
  u32,
} from './types.js';
