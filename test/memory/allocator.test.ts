import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Allocator } from '../../packages/runtime/src/memory/allocator.js';

test('blocks are aligned, inside the space and disjoint, and large ones merge again', () => {
  const request = fc.record({ bytes: fc.integer({ min: 1, max: 20_000 }), frees: fc.option(fc.nat()) });
  const property = fc.property(fc.array(request, { maxLength: 60 }), (requests) => {
    const allocator = new Allocator(64, 200_000, 64);
    const live = [];
    for (const { bytes, frees } of requests) {
      if (frees !== null && frees % 2 === 0 && live.length > 0)
        allocator.free(...live.splice(frees % live.length, 1)[0]);
      const address = allocator.allocate(bytes);
      if (address === undefined) continue;
      expect(address % 64 === 0 && address >= 64 && address + bytes <= 200_000).toBe(true);
      expect(live.every(([other, size]) => other + size <= address || address + bytes <= other)).toBe(true);
      live.push([address, bytes]);
    }
    for (const block of live) allocator.free(...block);
    expect(allocator.used).toBe(0);
    if (requests.every(({ bytes }) => bytes > 4096)) expect(allocator.allocate(199_000)).toBe(64);
  });
  fc.assert(property, { seed: 1 });
});
