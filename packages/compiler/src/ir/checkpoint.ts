import type { Block } from './nodes.js';

/** Every pass hands on its result through this. Tests replace it with the validator, and a minifier removes it. */
export function checkpoint(body: Block): Block {
  return body;
}
