import { describe, vi } from 'vitest';
import { backends } from '../support/index.js';
import { testEndlessLoops } from './endless.js';

vi.hoisted(() => (process.env.RUNWIDE_THREADS = '1'));

describe.each([...backends.filter((backend) => backend === 'wasm'), 'auto'])(
  'on %s, with one thread',
  testEndlessLoops,
);
