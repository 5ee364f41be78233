/** Programs at the limits of the rewrites that make a derivative cheaper. */
import { Kernel } from 'runwide';
import { gradient } from 'runwide/gradient';
import { describe, expect, it } from 'vitest';
import { mismatches, referenceOf, type Floats, type Program } from './differences.js';

/** The log has an entry for every store of both loops, and the second loads after it stores. */
class Recurrence extends Kernel {
  constructor(
    readonly factors: Floats,
    readonly out: Floats,
    readonly length: number,
  ) {
    super();
  }

  endOf(_item: number) {
    return this.length;
  }

  run() {
    const i = this.getGlobalId();
    const [row, factor, end] = [new Float64Array(16), this.factors[i], this.endOf(i)];
    for (let j = 0; j < end; j++) row[j] = Math.cos(row[j + 1] + factor);
    let total = 0;
    for (let j = 0; j < end; j++) {
      row[j + 2] = Math.sin(row[j] * factor);
      total += row[j + 1] * factor;
    }
    this.out[i] = total + row[end];
  }
}

/** Only a kernel can find the size of its log. */
class UnevenRecurrence extends Recurrence {
  override endOf(item: number) {
    return this.length + (item & 1);
  }
}

describe.each(['js', 'wasm'] as const)('a recurrence after a sweep, on %s', (backend) => {
  it.each([Recurrence, UnevenRecurrence])('stays within its log: %o', async (Class) => {
    for (const length of [6, 12]) {
      const program: Program = ({ random, zeros }) => {
        const [factors, out] = [random(9), zeros(9)];
        return { out, inputs: [factors], calls: (run) => run(new Class(factors, out, length), 9) };
      };
      expect(await mismatches(program, await referenceOf(program), backend, Float64Array)).toEqual([]);
    }
  });
});

const [WIDTH, HEIGHT] = [64, 2 ** 15];

class Inflow extends Kernel {
  constructor(
    readonly cells: Float32Array,
    readonly sources: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  sourceOf(_row: number) {
    return this.sources[0];
  }

  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    let value = this.cells[y * WIDTH + x];
    if (x === 0) value += 0.1 * this.sourceOf(y);
    this.out[y * WIDTH + x] = value;
  }
}

class AlternatingInflow extends Inflow {
  override sourceOf(row: number) {
    return this.sources[row & 1];
  }
}

describe('a float32 parameter that a whole edge reads', () => {
  it.each([Inflow, AlternatingInflow])('keeps the digits of its slope on wasm: %o', async (Class) => {
    const [cells, out, weights] = [0, 0, 1].map((value) => new Float32Array(WIDTH * HEIGHT).fill(value));
    const sources = new Float32Array(2);
    const calls = () => void new Class(cells, sources, out).execute([WIDTH, HEIGHT], { backend: 'wasm' });
    const [, slopes] = await gradient(out, [cells, sources], calls, { weights });
    expect((slopes[0] + slopes[1]) / (0.1 * HEIGHT)).toBeCloseTo(1, 6);
  });
});
