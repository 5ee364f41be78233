import fc from 'fast-check';
import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import * as host from '../../packages/compiler/src/analysis/bounds/host.js';
import { evaluateFormulas } from '../../packages/format/src/formula.js';
import { expectToMatchJavaScript } from '../support/index.js';

const floorDiv = (a: bigint, b: bigint) => (b < 1n ? a : (a - (((a % b) + b) % b)) / b);
const OPERATIONS = {
  add: (a: bigint, b: bigint) => a + b,
  sub: (a: bigint, b: bigint) => a - b,
  mul: (a: bigint, b: bigint) => a * b,
  min: (a: bigint, b: bigint) => (a < b ? a : b),
  max: (a: bigint, b: bigint) => (a < b ? b : a),
  floorDiv,
};
const NAMES = Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[];
const WORD = fc.constantFrom(0, 1, -1, 3, -7, 2 ** 31 - 1, -(2 ** 31), 2 ** 30);

test('a formula gives its exact value or NaN, however great its parts', () => {
  const step = fc.tuple(fc.constantFrom(...NAMES), fc.nat(), fc.nat());
  const words = fc.array(WORD, { minLength: 4, maxLength: 4 });
  const property = fc.property(words, fc.array(step, { minLength: 8, maxLength: 12 }), (values, steps) => {
    const inputs = new host.Host();
    const formulas = values.map((value, i) => (i < 2 ? inputs.scalar(i, [-(2 ** 31), 2 ** 31 - 1]) : value));
    const exact = values.map(BigInt);
    for (const [name, ...operands] of steps) {
      const [a, b] = operands.map((each) => each % formulas.length);
      formulas.push(host[name](formulas[a], formulas[b]));
      exact.push(OPERATIONS[name](exact[a], exact[b]));
    }
    const { steps: program, indexOf } = host.toSteps(formulas);
    const results = evaluateFormulas(program, values, host.TYPICAL_LAUNCH);
    formulas.forEach((formula, i) => {
      const result = results[indexOf(formula)];
      if (!Number.isNaN(result)) expect(BigInt(result)).toBe(exact[i]);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

class Remainders extends Kernel {
  a = Int32Array.from({ length: 400 }, (_, i) => ((i * 7) % 9) - 8);
  b = Int8Array.from(this.a);
  floats = new Float32Array(8);
  sums = new Float32Array(8);
  size = 8;
  count = 37;

  run() {
    const x = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.count; k++) {
      sum += Math.abs(this.a[k * this.size + x] - this.b[x]);
      this.floats[x] += (this.a[k + 1] + k) % 4;
      sum += this.b[k * this.size + x] + k;
    }
    this.sums[x] = sum;
  }
}

test('a bound that is too great to be exact proves nothing about a sign', () =>
  expectToMatchJavaScript(() => new Remainders(), 8));
