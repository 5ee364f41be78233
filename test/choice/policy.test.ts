import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Policy } from '../../packages/runtime/src/choice/policy.js';

const SETUP = { js: 0, wasm: 50, gpu: 400 };

/** Plays calls on a simulated machine. `guess` is what the model says until a processor has run. */
function play(truth, guess, calls, noise = () => 1) {
  const policy = new Policy();
  const known = {};
  const unpaid = { ...SETUP };
  return Array.from({ length: calls }, (_, call) => {
    const quotes = Object.keys(SETUP).map((processor) => {
      const steady = known[processor] ?? guess[processor];
      return {
        processor,
        steady,
        bestCase: steady / 3,
        unpaid: unpaid[processor],
        moveTime: 0,
        isMeasured: processor in known,
      };
    });
    const { quote, warm } = policy.decide(quotes);
    const { processor } = quote;
    unpaid[processor] = 0;
    if (warm) unpaid[warm] = 0;
    known[processor] = truth(call)[processor] * noise(call);
    policy.ran(processor, 1, known[processor]);
    return processor;
  });
}

const changes = (choices) => choices.filter((choice, i) => i > 0 && choice !== choices[i - 1]).length;

test('one call pays for set-up only if it earns it back', () => {
  const first = (times) => play(() => times, times, 1)[0];
  expect(first({ js: 30, wasm: 3, gpu: 1 })).toBe('js');
  expect(first({ js: 300, wasm: 30, gpu: 1 })).toBe('wasm');
  expect(first({ js: 30_000, wasm: 3000, gpu: 10 })).toBe('gpu');
});

test('repeated calls move to the fastest processor, once they have lost enough to pay for it', () => {
  const times = { js: 30, wasm: 5, gpu: 1 };
  expect(new Set(play(() => times, times, 100).slice(75))).toEqual(new Set(['gpu']));
});

test('long calls are not tried on js where it is expected to be far slower', () => {
  const policy = new Policy();
  const quote = (processor, steady, bestCase) => ({
    processor,
    steady,
    bestCase,
    unpaid: 0,
    moveTime: 0,
    isMeasured: true,
  });
  for (let call = 0; call < 200; call++) {
    expect(policy.decide([quote('js', 1200, 50), quote('wasm', 150, 100)]).quote.processor).toBe('wasm');
    policy.ran('wasm', 1, 150);
  }
});

test('a processor that cannot win is never tried', () => {
  const times = { js: 0.01, wasm: 0.05, gpu: 0.12 };
  expect(new Set(play(() => times, times, 20_000))).toEqual(new Set(['js']));
});

test('whatever the model gets wrong, the choice ends near the best, in few changes', () => {
  const each = (min, max) => {
    const one = fc.double({ min, max, noNaN: true }).map((power) => 2 ** power);
    return fc.record({ js: one, wasm: one, gpu: one });
  };
  const property = fc.property(each(-1, 5), each(-3, 1.2), (times, error) => {
    const guess = Object.fromEntries(Object.entries(times).map(([name, time]) => [name, time * error[name]]));
    const choices = play(() => times, guess, Math.max(3000, 10_000 / Math.min(...Object.values(times))));
    expect(times[choices.at(-1)]).toBeLessThanOrEqual(1.15 * Math.min(...Object.values(times)));
    expect(changes(choices)).toBeLessThanOrEqual(16);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('noise between equals does not make it flap', () => {
  const times = { js: 5, wasm: 5, gpu: 5 };
  const choices = play(
    () => times,
    times,
    10_000,
    (call) => 1 + 0.15 * Math.sin(call * call),
  );
  expect(changes(choices.slice(1000))).toBe(0);
});

test('a processor that turns slow loses its place', () => {
  const before = { js: 20, wasm: 4, gpu: 2 };
  const choices = play((call) => (call < 1000 ? before : { ...before, gpu: 40 }), before, 1100);
  expect([choices[999], choices.at(-1)]).toEqual(['gpu', 'wasm']);
});

test('one that is slow only for a while gets its place back, each time', () => {
  const times = { js: 6, wasm: 4, gpu: 50 };
  const choices = play(
    (call) => (call % 1000 > 500 && call % 1000 < 520 ? { ...times, wasm: 16 } : times),
    times,
    6000,
  );
  expect(choices.filter((_, call) => call % 1000 === 510)).toEqual(Array(6).fill('js'));
  expect(choices.filter((_, call) => call % 1000 === 999)).toEqual(Array(6).fill('wasm'));
});

test('a rival is set up so that the calls have by then taken 1.35 times as long as they could have', () => {
  const policy = new Policy();
  const quote = (processor, steady, unpaid) => ({ processor, steady, bestCase: steady, unpaid, moveTime: 0 });
  let calls = 0;
  for (; !policy.decide([quote('js', 1, 0), quote('wasm', 0.2, 240)]).warm; calls++) policy.ran('js', 1, 1);
  // It is ready 240 calls later.
  expect((calls + 240) / (240 + 0.2 * (calls + 240))).toBeCloseTo(1.35, 2);
});

test('time that the threads would save as well does not open the GPU', () => {
  const policy = new Policy();
  const quote = (processor, steady, unpaid) => ({ processor, steady, bestCase: steady, unpaid, moveTime: 0 });
  const warmed = new Set();
  for (let call = 0; call < 1000; call++) {
    warmed.add(policy.decide([quote('js', 1, 0), quote('wasm', 0.1, 150), quote('gpu', 0.09, 400)]).warm);
    policy.ran('js', 1, 1);
  }
  expect(warmed).toEqual(new Set([undefined, 'wasm']));
});

test('trials that lose cost a twentieth of the time at most', () => {
  const policy = new Policy();
  const quote = (processor, steady) => ({ processor, steady, bestCase: 0, unpaid: 0, moveTime: 0, isMeasured: true });
  let [worked, lost] = [0, 0];
  for (let call = 0; call < 20_000; call++) {
    const { processor, steady } = policy.decide([quote('gpu', 1), quote('js', 30)]).quote;
    policy.ran(processor, 1, steady);
    [worked, lost] = [worked + 1, lost + steady - 1];
    expect(lost).toBeLessThanOrEqual(worked / 20);
  }
  expect(lost).toBeGreaterThan(0);
});

test('a rival that slices keep rejecting gets three trials, however good its quote', () => {
  const policy = new Policy();
  const quote = (processor, steady) => ({ processor, steady, bestCase: steady, unpaid: 0, moveTime: 0 });
  policy.decide([quote('gpu', 1)]);
  let trials = 0;
  for (let call = 0; call < 2000; call++) {
    policy.ran('gpu', 1, 1);
    trials += Number(!!policy.decide([quote('gpu', 1), quote('js', 0.1)]).isTrial);
    policy.moved('gpu');
  }
  expect(trials).toBe(3);
});

test('threads that start slow get their time, and the calls that paid for them do not open the GPU too', () => {
  const policy = new Policy();
  const quote = (processor, steady, unpaid) => ({
    processor,
    steady,
    bestCase: steady,
    unpaid,
    moveTime: 0,
    holdsCalls: processor === 'gpu',
  });
  for (let call = 0; call < 350; call++) {
    policy.decide([quote('js', 1, 0), quote('wasm', 0.1, 150), quote('gpu', 0.15, 380)]);
    policy.ran('js', 1, 1);
  }
  policy.moved('wasm');
  for (let call = 0; call < 100; call++) {
    const time = call < 30 ? 1.2 : 0.1;
    const verdict = policy.decide([quote('js', 1, 0), quote('wasm', time, 0), quote('gpu', 0.15, 380)]);
    expect([verdict.quote.processor, verdict.warm]).toEqual(['wasm', undefined]);
    policy.ran('wasm', 1, time);
  }
});

test('a slow first call does not drive a kernel off the processor that suits it', () => {
  const policy = new Policy();
  const quote = (processor, steady) => ({ processor, steady, bestCase: steady, unpaid: 0, moveTime: 0 });
  policy.decide([quote('js', 3), quote('wasm', 1)]);
  policy.ran('wasm', 1, 5);
  expect(policy.decide([quote('js', 3), quote('wasm', 5)]).quote.processor).toBe('wasm');
});

test('nor does one that is far slower than any rival', () => {
  const policy = new Policy();
  const quote = (processor, steady) => ({ processor, steady, bestCase: steady, unpaid: 0, moveTime: 0 });
  policy.decide([quote('js', 5), quote('wasm', 0.2)]);
  const choices = [1, 2].map(() => {
    policy.ran('wasm', 1, 80);
    return policy.decide([quote('js', 5), quote('wasm', 80)]).quote.processor;
  });
  expect(choices).toEqual(['wasm', 'js']);
});

test('a rival that is only a little slower pays for its long trials, which are far apart', () => {
  const policy = new Policy();
  const quote = (processor, steady) => ({ processor, steady, bestCase: 0, unpaid: 0, moveTime: 0, isMeasured: true });
  const starts = [];
  for (let call = 0; call < 2000; call++) {
    const { quote: chosen, isFresh } = policy.decide([quote('gpu', 1), quote('js', 1.2)]);
    if (isFresh) starts.push(call);
    policy.ran(chosen.processor, 1, chosen.steady);
  }
  // The first loses 8 ms, which takes 160 calls to earn. The last waits for code that improves with time.
  expect(starts[1] - starts[0]).toBeGreaterThan(160);
  expect(starts[2] - starts[1]).toBeGreaterThan(100);
});
