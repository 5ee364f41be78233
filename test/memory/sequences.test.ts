import fc from 'fast-check';
import { get, put, release } from 'runwide';
import { expect, test } from 'vitest';
import { ramp, Step, step } from '../queue/kernels.js';
import { backends } from '../support/index.js';

const LENGTH = 12;

/** What `put`, `get`, `release` and a kernel mean, when each finishes before the next begins. */
class Model {
  own = ramp(LENGTH);
  copy = new Int32Array(LENGTH);
  parts: [start: number, end: number][] = [];

  touching(start, end) {
    return this.parts.filter((part) => part[0] < end && start < part[1]);
  }

  put(start, end) {
    const joined = [start, end, ...this.touching(start, end).flat()];
    this.release(Math.min(...joined), Math.max(...joined));
    this.parts.push([Math.min(...joined), Math.max(...joined)]);
    this.copy.set(this.own.subarray(start, end), start);
  }

  get(start, end) {
    for (const part of this.touching(start, end)) {
      const from = Math.max(start, part[0]);
      this.own.set(this.copy.subarray(from, Math.min(end, part[1])), from);
    }
  }

  /** Gives false if the view covers only part of a resident. */
  release(start, end) {
    const touched = this.touching(start, end);
    if (touched.some((part) => part[0] < start || part[1] > end)) return false;
    this.parts = this.parts.filter((part) => !touched.includes(part));
    return true;
  }

  /** Gives false if the view is resident only in part. */
  execute(start, end) {
    const [part] = this.touching(start, end);
    if (part && (part[0] > start || part[1] < end)) return false;
    step((part ? this.copy : this.own).subarray(start, end));
    return true;
  }
}

const action = fc.record({
  verb: fc.constantFrom('put', 'put', 'get', 'release', 'execute', 'execute', 'execute', 'settle'),
  view: fc.constantFrom([0, LENGTH], [0, LENGTH], [0, 5], [3, 8], [4, 5], [7, LENGTH]),
  backend: fc.constantFrom(...backends.filter((backend) => backend !== 'debug'), 'auto'),
});

test('any sequence of calls on views of one array, awaited or not, takes effect in order', async () => {
  const property = fc.asyncProperty(fc.array(action, { minLength: 5, maxLength: 30 }), async (actions) => {
    const [array, model] = [ramp(LENGTH), new Model()];
    const pending = [];
    for (const { verb, view, backend } of actions) {
      const part = array.subarray(...view);
      if (verb === 'settle') {
        await Promise.all(pending);
        expect(array).toEqual(model.own);
        array[view[0]] = ++model.own[view[0]];
      } else if (verb === 'execute') {
        const call = new Step(part).execute(part.length, { backend });
        if (model.execute(...view)) pending.push(call);
        else await expect(call).rejects.toMatchObject({ code: 'bad-field' });
      } else if (verb === 'release') {
        if (model.release(...view)) release(part);
        else expect(() => release(part)).toThrow(/part of a resident array/);
      } else {
        pending.push({ put, get }[verb](part));
        model[verb](...view);
      }
    }
    await Promise.all([...pending, get(array)]);
    model.get(0, LENGTH);
    expect(array).toEqual(model.own);
    release(array);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
