/** The roots of unity, from two short tables: one for a whole length would cost as much to read as the data. */
import { put } from '../../memory/residency.js';
import type { FloatArray } from '../arguments.js';
import { type Complex, complexAt } from './complex.js';

const FINE_BITS = 12;
const FINE = 1 << FINE_BITS;
const TABLES_KEPT = 64;

export type FloatType = new (length: number) => FloatArray;

export interface Roots {
  /** The first `FINE` powers, and every `FINE`th. */
  readonly fine: FloatArray;
  readonly coarse: FloatArray;
  readonly isSplit: boolean;
}

/** The `power`th power of the root, for a power below the order. */
export function rootAt({ fine, coarse, isSplit }: Roots, power: number): Complex {
  const near = complexAt(fine, power & (FINE - 1));
  return isSplit ? near.times(complexAt(coarse, power >> FINE_BITS)) : near;
}

/** The cosine and sine of `part / whole` of a turn. Whole quarters are taken out first, so they are exact. */
function turn(part: number, whole: number): [number, number] {
  const quarters = Math.round((4 * part) / whole);
  const angle = (Math.PI * (4 * part - quarters * whole)) / (2 * whole);
  const cycle = [Math.cos(angle), -Math.sin(angle), -Math.cos(angle), Math.sin(angle)];
  return [cycle[quarters % 4], cycle[(quarters + 3) % 4]];
}

function powers(Type: FloatType, order: number, sign: number, count: number, step: number): FloatArray {
  const table = new Type(2 * count);
  for (let i = 0; i < count; i++) {
    const [cos, sin] = turn(i * step, order);
    table[2 * i] = cos;
    table[2 * i + 1] = sign * sin;
  }
  return put(table);
}

const kept = /* @__PURE__ */ new Map<number, Roots>();

/** Of e^(−2πi / order), or for an inverse transform of its conjugate. */
export function rootsOf(Type: FloatType, order: number, inverse: boolean): Roots {
  const key = 4 * order + 2 * Number(Type === Float32Array) + Number(inverse);
  const known = kept.get(key);
  if (known) return known;
  const sign = inverse ? 1 : -1;
  const roots = {
    fine: powers(Type, order, sign, Math.min(order, FINE), 1),
    coarse: powers(Type, order, sign, Math.ceil(order / FINE), FINE),
    isSplit: order > FINE,
  };
  kept.set(key, roots);
  // An unreachable resident array is freed, and calls that are still queued keep theirs.
  if (kept.size > TABLES_KEPT) kept.delete(kept.keys().next().value!);
  return roots;
}
