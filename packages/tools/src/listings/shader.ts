/** The call to write WGSL for. Its arrays are separate, and long enough for the indexes that follow from the ids. */
export interface ShaderOptions {
  /** One to three sizes. Default: about a million items, in the dimensions that the kernel uses. */
  range?: readonly number[];
  /** For a kernel that uses groups. Default: 256 items. */
  localSize?: readonly number[];
  /** By the name of a field or a captured variable: a number's value, or an array's length. Default: its initial value. */
  values?: Readonly<Record<string, number>>;
}

export interface ShaderBinding {
  /** Its number in group 0. */
  binding: number;
  name: string;
  /** `status` records faults and logs, `tables` holds constants, `scratch` partial results, and `parameters` scalars and lengths. */
  holds: 'array' | 'status' | 'tables' | 'scratch' | 'parameters';
  access: 'read' | 'read-write' | 'uniform';
}

export interface Shader {
  /** A WGSL module whose entry point is `main`. */
  code: string;
  workgroupSize: readonly [number, number, number];
  bindings: ShaderBinding[];
  /** Modules that run after it, to combine what it left in `scratch`. */
  followers?: Shader[];
}
