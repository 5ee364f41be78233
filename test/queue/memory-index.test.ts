import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { MemoryIndex, touches } from '../../packages/runtime/src/queue/memory-index.js';

test('the index finds just the items that touch, as they come and go', () => {
  const buffers = [new ArrayBuffer(2048), new ArrayBuffer(2048, { maxByteLength: 4096 })];
  const lists = [[1], [1]];
  const view = fc
    .tuple(fc.constantFrom(...buffers), fc.nat(1024), fc.oneof(fc.nat(9), fc.nat(1024)))
    .map(([buffer, start, length]) => new Uint8Array(buffer, start, length));
  const memory = fc.oneof({ arbitrary: view, weight: 9 }, { arbitrary: fc.constantFrom(...lists), weight: 1 });
  const property = fc.property(fc.array(fc.tuple(memory, fc.nat(3)), { minLength: 150, maxLength: 200 }), (steps) => {
    const index = new MemoryIndex<{ memory: object; id: number }>();
    const model = [];
    steps.forEach(([memory, dice], id) => {
      const found = [...index.touching(memory)].map((item) => item.id).sort((a, b) => a - b);
      expect(found).toEqual(model.filter((item) => touches(item.memory, memory)).map((item) => item.id));
      index.add(model[model.push({ memory, id }) - 1]);
      if (dice === 0) index.delete(model.splice(id % model.length, 1)[0]);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('it looks only at neighbours among many views of one buffer', () => {
  const all = new Int32Array(4000);
  const index = new MemoryIndex();
  const look = vi.fn((i) => all.subarray(4 * i, 4 * i + 4));
  for (let i = 0; i < 1000; i++) index.add(Object.defineProperty({}, 'memory', { get: () => look(i) }));
  look.mockClear();
  expect([...index.touching(all.subarray(2001, 2006))]).toHaveLength(2);
  expect(look.mock.calls.length).toBeLessThan(10);
});
