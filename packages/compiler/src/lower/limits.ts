/** Far above real kernels. Past them a build refuses at once, rather than run for minutes. */
export const LIMITS = {
  /** Values and statements, once every call is inlined. */
  size: 200_000,
  callDepth: 64,
  /** Recursive calls inside one another, unless the options say otherwise, and the most that they may say. */
  recursionDepth: 64,
  greatestRecursionDepth: 4096,
  /** The elements of a list that `push` grows, unless the options say otherwise. */
  listLength: 64,
  /** Blocks, branches and loops inside one another, across inlined calls. */
  nesting: 200,
  privateArrayLength: 65_536,
  /** A private array of arrays or objects, where a computed index tests each element. */
  objectArrayLength: 64,
} as const;
