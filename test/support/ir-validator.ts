/** Validates the IR that each pass hands on, in every test that compiles a kernel from the sources. */
import { vi } from 'vitest';
import type * as Checkpoint from '../../packages/compiler/src/ir/checkpoint.js';

vi.mock('../../packages/compiler/src/ir/checkpoint.js', async (): Promise<typeof Checkpoint> => {
  const { validateBlock } = await import('../../packages/compiler/src/ir/validate.js');
  return {
    checkpoint(body) {
      validateBlock(body);
      return body;
    },
  };
});
