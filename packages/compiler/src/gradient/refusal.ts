import type { Site } from '../ir/nodes.js';

/** Code that has no derivative. The message completes "… cannot be differentiated at file:line, because". */
export class Undifferentiable extends Error {
  constructor(
    message: string,
    readonly site: Site | undefined,
  ) {
    super(message);
  }
}
