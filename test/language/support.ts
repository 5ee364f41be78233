import { Kernel } from 'runwide';
import { expect } from 'vitest';
import { backends, expectClose, expectToMatchJavaScript, runAsJavaScript } from '../support/index.js';

export const ITEMS = 12;

/** A kernel that stores one number for each item. */
export abstract class PerItem extends Kernel {
  out = new Float32Array(ITEMS);
  ints = Int32Array.of(5, -3, 0, 17, 8, -21, 1, 2, 100, -1, 7, 64);
  floats = Float32Array.of(0.5, -1.25, 0, 3.75, 8, -0.125, 1, 2.5, 100.5, -7, 0.25, 6);

  abstract value(i: number): number;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.value(i) + 0;
  }
}

/** Expects every back end to leave the kernel's fields as plain JavaScript does. */
export function matches(Class: new () => Kernel, tolerance = 0) {
  return expectToMatchJavaScript(() => new Class(), ITEMS, { tolerance });
}

/** Expects the call to be refused where it would be compiled, and elsewhere to leave the fields as plain JavaScript does. */
export async function runsPlainly(create: () => Kernel, reason: RegExp, items = ITEMS) {
  const want = runAsJavaScript(create(), items);
  for (const backend of [...backends, 'auto' as const]) {
    const kernel = create();
    const call = kernel.execute(items, { backend });
    if (backend === 'js' || backend === 'auto') {
      const said = (await call).reason;
      // What only converting would spoil does not matter to lists as they are.
      if (backend === 'js' || !said.includes('as they are')) expect(said).toMatch(reason);
      expectClose(kernel, want, 0, `on ${backend}, this`);
    } else {
      await expect(call).rejects.toMatchObject({ code: 'unsupported', message: expect.stringMatching(reason) });
    }
  }
}

/** Expects every back end to reject with an error like this. */
export async function rejects(create: () => Kernel, error: object, items = ITEMS) {
  for (const backend of backends)
    await expect(create().execute(items, { backend }), backend).rejects.toMatchObject(error);
}
