import { vi } from 'vitest';
import type { planThreads } from '../../packages/runtime/src/engines/wasm/thread-plan.js';

// Work that is too small for it gets a second thread all the same.
process.env.RUNWIDE_THREADS = '2';
vi.mock('../../packages/runtime/src/engines/wasm/thread-plan.js', async (original) => {
  const actual = await original<{ planThreads: typeof planThreads }>();
  return { ...actual, planThreads: (...args) => ({ ...actual.planThreads(...args), workers: 2, helps: false }) };
});
