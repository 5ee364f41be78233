import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Contest } from '../../packages/runtime/src/choice/contest.js';

const SETUP = { js: 0, wasm: 50, gpu: 400 };

/** Plays calls on a simulated machine. `guess` is what the model says until a processor has run. */
function play(truth, guess, calls, noise = () => 1) {
  const contest = new Contest();
  const known = {};
  const unpaid = { ...SETUP };
  return Array.from({ length: calls }, (_, call) => {
    const quotes = Object.keys(SETUP).map((processor) => {
      const steady = known[processor] ?? guess[processor];
      return { processor, steady, bestCase: steady / 3, unpaid: unpaid[processor], moveTime: 0 };
    });
    const { quote, warm } = contest.decide(quotes);
    const { processor } = quote;
    unpaid[processor] = 0;
    if (warm) unpaid[warm] = 0;
    known[processor] = truth(call)[processor] * noise(call);
    contest.ran(processor, 1, known[processor]);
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

test('repeated calls move to the fastest processor soon', () => {
  const times = { js: 30, wasm: 5, gpu: 1 };
  expect(new Set(play(() => times, times, 100).slice(20))).toEqual(new Set(['gpu']));
});

test('long calls are not tried on js where it is expected to be far slower', () => {
  const contest = new Contest();
  const quote = (processor, steady, bestCase) => ({ processor, steady, bestCase, unpaid: 0, moveTime: 0 });
  for (let call = 0; call < 200; call++) {
    expect(contest.decide([quote('js', 1200, 50), quote('wasm', 150, 100)]).quote.processor).toBe('wasm');
    contest.ran('wasm', 1, 150);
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
    const choices = play(() => times, guess, 3000);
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

test('a rival that must compile again is tried only once the calls have earned that', () => {
  const callsBeforeTrial = (recompile) => {
    const contest = new Contest();
    const quote = (processor, steady, extra) => ({
      processor,
      steady,
      bestCase: steady,
      unpaid: 0,
      moveTime: 0,
      ...extra,
    });
    contest.decide([quote('wasm', 1)]);
    for (let calls = 1; ; calls++) {
      contest.ran('wasm', 1, 1);
      if (contest.decide([quote('wasm', 1), quote('gpu', 0.4, { recompile })]).isTrial) return calls;
    }
  };
  expect(callsBeforeTrial(0)).toBe(1);
  expect(callsBeforeTrial(240)).toBeCloseTo(50, -1);
});

test('a rival that keeps conceding gets three trials, however good its quote', () => {
  const contest = new Contest();
  const quote = (processor, steady) => ({ processor, steady, bestCase: steady, unpaid: 0, moveTime: 0 });
  contest.decide([quote('gpu', 1)]);
  let trials = 0;
  for (let call = 0; call < 2000; call++) {
    contest.ran('gpu', 1, 1);
    trials += Number(contest.decide([quote('gpu', 1), quote('js', 0.1)]).isTrial);
    contest.concede('js');
  }
  expect(trials).toBe(3);
});
