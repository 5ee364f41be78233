import { Profile } from 'runwide';
import { expect, test } from 'vitest';
import { ramp, Step } from '../queue/kernels.js';

const steps = (at) => [
  { type: 'upload', label: 'a', start: at, end: at + 2, bytes: 4e6 },
  { type: 'upload', label: '"b"\n', start: at + 1, end: at + 3, bytes: 1e6 },
  { type: 'execute', label: 'Add', start: at + 3, end: at + 3.5 },
];
const report = (at) => ({ backend: 'gpu', reason: 'Named.', profile: steps(at) });

test('totals add up across calls', () => {
  const { totals } = new Profile(report(0)).add(report(10));
  expect(totals[0]).toEqual({ type: 'upload', label: 'a', backend: 'gpu', count: 2, milliseconds: 4, bytes: 8e6 });
  expect(totals).toHaveLength(3);
});

test('the table gives times, shares and rates, and counts overlapping steps once', () => {
  const text = String(new Profile(report(0), report(10)));
  expect(text).toMatch(/upload +a +gpu +2 +4 ms +44% +8 MB +2 GB\/s/);
  expect(text).toMatch(/2 calls in 7 ms \(9 ms of steps, which overlap\)/);
});

test('it points out many tiny copies', () => {
  const tiny = Array.from({ length: 2000 }, (_, i) => ({
    type: 'upload',
    label: 'x',
    start: i,
    end: i + 0.01,
    bytes: 4,
  }));
  expect(String(new Profile(tiny))).toMatch(/2,000 tiny copies took 20 ms/);
});

test('the trace is JSON in microseconds, with overlapping steps on separate tracks', () => {
  const events = JSON.parse(new Profile(report(1)).toTrace()).traceEvents.filter(({ ph }) => ph === 'X');
  expect(events.map(({ name, ts, dur }) => [name, ts, dur])).toEqual([
    ['a', 1000, 2000],
    ['"b"\n', 2000, 2000],
    ['Add', 4000, 500],
  ]);
  expect(new Set(events.map(({ tid }) => tid)).size).toBe(3);
});

test('it takes real reports and getProfileInfo alike', async () => {
  const kernel = new Step(ramp(4));
  const profile = new Profile(await kernel.execute(4), kernel.getProfileInfo());
  expect(profile.totals.map(({ label, backend }) => [label, backend])).toEqual([
    ['Step', 'js'],
    ['Step', undefined],
  ]);
});
