import { describe, vi } from 'vitest';
import { backends } from '../support/index.js';
import { testEndlessLoops } from './endless.js';

vi.hoisted(() => (process.env.RUNWIDE_THREADS = '2'));

describe.each([...backends, 'auto'])('on %s', testEndlessLoops);
