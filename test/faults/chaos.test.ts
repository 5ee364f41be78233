/** Random calls on every back end, with faults, aborts and lost devices among them, against a plain model. */
import { alloc, get, put, release } from 'runwide';
import { expect, test, vi } from 'vitest';
import { Policy } from '../../packages/runtime/src/choice/policy.js';
import { loseAfter, useWatchedDevice } from '../gpu/device.js';
import { Copy, ramp, Step, step } from '../queue/kernels.js';
import { hasGpu } from '../support/index.js';
import { generator } from '../support/random.js';

vi.mock('../../packages/runtime/src/choice/small.js', async (original) => ({
  ...(await original()),
  isSmall: () => false,
}));
vi.stubEnv('RUNWIDE_CACHE', 'off');

/** One that shares a slab, one with a buffer of its own, and one that must be streamed. */
const LENGTHS = [64, 2048, 20_000];
const LIMITS = { maxStorageBufferBindingSize: 65536 };
const SEEDS = [1, 2, 3, 4];

/** `model` is what kernels should see, which means nothing while it `isSpoiled`. */
function slotOf(array, isResident) {
  return { array: isResident ? put(array) : array, isResident, model: array.slice(), isSpoiled: false };
}

/** Each starts something, and says what it reads and writes, and what its success does to the model. */
function actionOf(slots, draw, backend) {
  const [to, from] = [slots[draw(slots.length)], slots[draw(slots.length)]];
  const length = Math.min(to.array.length, from.array.length);
  const kind = draw(12);
  if (kind === 0 && to.isResident) {
    const seen = get(to.array).then((array) => array.slice());
    const apply = (contents) => to.isSpoiled || expect(contents).toEqual(to.model);
    return { promise: seen, reads: to, apply };
  }
  if (kind <= 4 && to !== from) {
    const shift = draw(8) === 0 ? from.array.length : 0;
    const apply = () => {
      expect(shift).toBe(0);
      to.model.set(from.model.subarray(0, length));
      to.isSpoiled = from.isSpoiled || (to.isSpoiled && length < to.array.length);
    };
    const promise = new Copy(from.array, to.array, shift).execute(length, { backend });
    return { promise, reads: from, writes: to, apply, backend };
  }
  const [salt, passes, signal] = [draw(100), 1 + draw(3), draw(30) === 0 ? AbortSignal.abort() : undefined];
  const apply = () => Array.from({ length: passes }, () => step(to.model.subarray(0, length), salt));
  const promise = new Step(to.array, salt).execute(length, { backend, passes, signal });
  return { promise, reads: to, writes: to, apply, backend };
}

async function playRound(slots, draw) {
  const backends = [['auto'], ['gpu'], ['auto', 'gpu'], ['auto', 'gpu', 'wasm', 'js']][draw(4)];
  const actions = Array.from({ length: 1 + draw(12) }, () => actionOf(slots, draw, backends[draw(backends.length)]));
  const outcomes = await Promise.allSettled(actions.map(({ promise }) => promise));
  const failed = new Set();
  outcomes.forEach(({ value, reason }, i) => {
    const { reads, writes, apply, backend } = actions[i];
    if (!reason) {
      expect(failed.has(reads)).toBe(false);
      return apply(value);
    }
    expect(reason.name === 'AbortError' || ['out-of-bounds', 'device-lost'].includes(reason.code), reason.stack).toBe(
      true,
    );
    const isOwnLoss = reason.code === 'device-lost' && !failed.has(reads);
    if (isOwnLoss && backend !== 'gpu' && !reads.isResident && !writes.isResident) throw reason;
    if (writes) failed.add(Object.assign(writes, { isSpoiled: true }));
  });
}

/** Compares some arrays with the model, and refills those that are spoiled or lost. */
async function audit(slots, draw) {
  for (const slot of slots) {
    if (draw(2) === 0) continue;
    const error = await get(slot.array).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error) expect(error).toMatchObject({ code: 'device-lost', array: expect.any(String) });
    else if (!slot.isSpoiled) expect(slot.array.findIndex((value, i) => value !== slot.model[i])).toBe(-1);
    if (!error && !slot.isSpoiled) continue;
    slot.array.set(slot.model);
    slot.isSpoiled = false;
    if (slot.isResident) put(slot.array);
  }
}

test.runIf(hasGpu).each(SEEDS)('whatever fails, a value is right or its call rejects (seed %i)', async (seed) => {
  const next = generator(seed);
  const draw = (count) => Math.floor(next() * count);
  vi.spyOn(Policy.prototype, 'decide').mockImplementation((quotes) => ({
    quote: draw(5) > 0 ? quotes.at(-1) : quotes[draw(quotes.length)],
    isTrial: true,
  }));
  const slots = [
    ...LENGTHS.flatMap((length) => [true, true, false].map((isResident) => slotOf(ramp(length), isResident))),
    slotOf(alloc(Int32Array, 2048), false),
  ];
  for (let device = 0; device < 3; device++) {
    const watched = await useWatchedDevice({ asHardware: true, limits: LIMITS });
    loseAfter(watched, draw(25));
    for (let round = 0; round < 8; round++) {
      await playRound(slots, draw);
      await audit(slots, draw);
    }
  }
  for (const { array } of slots) release(array);
});
