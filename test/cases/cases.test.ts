/**
 * Runs every case on every back end. A case is an exported async function that takes `ExecuteOptions` and
 * asserts, or an exported Kernel class with a field `out` and the statics of `Case`.
 */
import { Kernel, type Backend, type RangeLike } from 'runwide';
import { beforeAll, describe, expect, test } from 'vitest';
import { useWatchedDevice } from '../gpu/device.js';
import { backends, expectClose, hasGpu, runAsJavaScript } from '../support/index.js';
import * as buffers from './buffers.js';
import * as conflicts from './conflicts.js';
import * as control from './control.js';
import * as converging from './converging.js';
import * as doubles from './doubles.js';
import * as groups from './groups.js';
import * as hosts from './hosts.js';
import * as math from './math.js';
import * as numbers from './numbers.js';
import * as ordinaryNumbers from './ordinary-numbers.js';
import * as precision from './precision.js';
import * as ordinary from './ordinary.js';
import * as resident from './resident.js';
import * as totals from './totals.js';
import * as values from './values.js';

interface Case {
  new (): Kernel & { out: ArrayLike<number> };
  /** What `out` must hold. `plain` is what the items give as plain JavaScript, in order. */
  want?: number[] | 'plain';
  /** Relative above 1, and absolute below. */
  tolerance?: number;
  /** Default: the length of `out`. */
  range?: RangeLike;
  passes?: number;
  /** An error code. It is required if there is no `want`, and accepted in its place otherwise. */
  fault?: string;
}

async function runKernel(Class: Case, backend: Backend | 'auto') {
  const { tolerance, fault, passes } = Class;
  const kernel = new Class();
  const range = Class.range ?? kernel.out.length;
  const want = Class.want === 'plain' ? runAsJavaScript(new Class(), range as number, passes).out : Class.want;
  const outcome = await kernel.execute(range, { backend, passes }).catch((error) => error);
  if (outcome instanceof Error || !want) {
    if (!fault) throw outcome;
    expect(outcome).toMatchObject({ code: fault, line: expect.any(Number) });
    return;
  }
  if (backend !== 'auto') expect(outcome.backend).toBe(backend);
  expectClose(kernel.out, want, tolerance, 'out');
}

function describeCases(backend: Backend | 'auto') {
  describe.each(
    Object.entries({
      buffers,
      conflicts,
      control,
      converging,
      doubles,
      groups,
      hosts,
      math,
      numbers,
      ordinary,
      ordinaryNumbers,
      precision,
      resident,
      totals,
      values,
    }),
  )('%s', (_, cases) => {
    test.each(Object.entries(cases))('%s', (_, each) =>
      each.prototype instanceof Kernel ? runKernel(each, backend) : each({ backend }),
    );
  });
}

describe.each([...backends, 'auto' as const])('%s', describeCases);

describe.runIf(hasGpu)('gpu, at default limits and with no optional features', () => {
  beforeAll(async () => void (await useWatchedDevice()));
  describeCases('gpu');
});
