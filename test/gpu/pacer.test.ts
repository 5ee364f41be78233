import { expect, test } from 'vitest';
import { itemCount } from '../../packages/runtime/src/call/launch.js';
import { Pacer } from '../../packages/runtime/src/engines/gpu/plans/pacer.js';
import { Speed } from '../../packages/runtime/src/engines/gpu/plans/speed.js';

/** The time of each submit of one call, on a simulated device that runs `lanes` items at once in `itemMs`. */
function simulate({ items, lanes, itemMs, speed = new Speed(false), operations = 1e7 }) {
  const launch = { size: [items, 1, 1], localSize: [1, 1, 1], start: [0, 0, 0], end: [items, 1, 1], passes: 1 };
  const call = { launch, descriptor: { summary: { cost: {} } } };
  const times = [];
  let done = 0;
  for (const step of new Pacer({ call, operations, kernel: { speed } }).slices(launch, 0, 1, 1)) {
    const count = itemCount(step.launch);
    expect(step.launch.start[0]).toBe(done);
    done += count;
    times.push(Math.ceil(count / lanes) * itemMs);
    speed.learn(step, operations, times.at(-1), true);
  }
  expect(done).toBe(items);
  return times;
}

const sum = (times) => times.reduce((a, b) => a + b);

test('on a slow device, submits settle near a tenth of a second', () => {
  const times = simulate({ items: 2 ** 22, lanes: 2048, itemMs: 20 });
  expect(Math.max(...times)).toBeLessThanOrEqual(120);
  expect(sum(times)).toBeLessThan(1.3 * 2048 * 20);
});

test.each([5, 60, 80, 99, 110, 300])('items that take %i ms each still fill the device', (itemMs) => {
  const device = { items: 2 ** 24, lanes: 2 ** 18, itemMs, speed: new Speed(false) };
  for (const call of [0, 1]) {
    const times = simulate(device);
    expect(Math.max(...times), `call ${call}`).toBeLessThanOrEqual(Math.max(400, 2 * itemMs));
    expect(sum(times), `call ${call}`).toBeLessThan(1.5 * 64 * itemMs);
  }
});

test('passes that are too short to be timed still make short submits', () => {
  const [passes, passMs, operations, speed] = [50_000, 0.045, 10, new Speed(false)];
  const launch = { size: [1024, 1, 1], localSize: [1, 1, 1], start: [0, 0, 0], end: [1024, 1, 1], passes };
  const call = { launch, signal: new AbortController().signal, descriptor: { summary: { cost: {} } } };
  const times = [];
  for (const step of new Pacer({ call, operations, kernel: { speed } }).slices(launch, 0, passes, 4096)) {
    times.push(step.passes * passMs);
    speed.learn(step, operations, times.at(-1), true);
  }
  expect(sum(times)).toBeCloseTo(passes * passMs);
  expect(Math.max(...times)).toBeLessThanOrEqual(25);
});
