import { checkpoint } from '../ir/checkpoint.js';
import type { Block } from '../ir/nodes.js';
import { removeDeadCode } from '../simplify/dead-code.js';
import { simplifyBlock } from '../simplify/index.js';

/** Dead doubles go first. The simplifier would otherwise reuse them for the copies that are computed only in doubt. */
export function tidy(body: Block): Block {
  return simplifyBlock(removeDeadCode(checkpoint(body)));
}
