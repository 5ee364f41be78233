import type { Backend } from 'runwide';

const ALL: readonly Backend[] = ['js', 'debug', 'wasm', 'gpu'];

/**
 * The back ends to test: all, unless `RUNWIDE_TEST_BACKENDS=js,gpu` names some. `npm test` leaves
 * out `gpu` only where it finds no adapter, and says so; otherwise a missing adapter fails the tests.
 */
export const backends: readonly Backend[] = (process.env.RUNWIDE_TEST_BACKENDS?.split(',') as Backend[]) ?? ALL;

/** For `describe.runIf(hasGpu)`, around tests that need an adapter. */
export const hasGpu = backends.includes('gpu');
