/** Measures how far a back end's results are from JavaScript's, in steps: the distance between neighbouring numbers. */
import type { Backend } from 'runwide';
import { ELEMENTARY, type Formulas } from './formulas.js';
import type { Floats } from './operands.js';
import { needsPrecisePower, precisePower } from './reference.js';

const SMALLEST_NORMAL_FLOAT = 2 ** -126;

const scratch = new DataView(new ArrayBuffer(8));

/** Counts the numbers of the precision from one to the other. A wrong sign, on zero too, or a wrong NaN is infinitely far. */
export function stepsBetween(got: number, want: number, doubles: boolean): number {
  if (Object.is(got, want)) return 0;
  if (Number.isNaN(got) || Number.isNaN(want) || 1 / got < 0 !== 1 / want < 0) return Infinity;
  if (!doubles) {
    scratch.setFloat32(0, got);
    scratch.setFloat32(4, want);
    return Math.abs(scratch.getUint32(0) - scratch.getUint32(4));
  }
  scratch.setFloat64(0, got);
  const [high, low] = [scratch.getUint32(0), scratch.getUint32(4)];
  scratch.setFloat64(0, want);
  return Math.abs((high - scratch.getUint32(0)) * 2 ** 32 + (low - scratch.getUint32(4)));
}

const isSubnormal = (x: number) => x !== 0 && Math.abs(x) < SMALLEST_NORMAL_FLOAT;

export interface Worst {
  steps: number;
  x: number;
  y: number;
  got: number;
  want: number;
}

/** The largest error over these operands. A GPU may flush subnormal floats, so there they are left out. */
export async function worstError(Formula: Formulas[string], backend: Backend, [x, y]: Floats[]): Promise<Worst> {
  const doubles = x instanceof Float64Array;
  const flushes = backend === 'gpu' && !doubles;
  const out = x.slice();
  const kernel = new Formula(x, y, out);
  await kernel.execute(out.length, { backend });
  kernel.dispose();

  const binary = kernel.of.length > 1;
  const ownPower = doubles && Formula === ELEMENTARY.pow && (backend === 'gpu' || backend === 'wasm');
  let worst: Worst = { steps: -1, x: NaN, y: NaN, got: NaN, want: NaN };
  for (let i = 0; i < out.length; i++) {
    const exact = ownPower && needsPrecisePower(x[i], y[i]) ? precisePower(x[i], y[i]) : kernel.of(x[i], y[i]);
    const want = doubles ? exact : Math.fround(exact);
    const steps = stepsBetween(out[i], want, doubles);
    if (steps <= worst.steps) continue;
    const flushed = out[i] === 0 && Math.abs(want) < SMALLEST_NORMAL_FLOAT * (1 + 2 ** -21) && exact !== 0;
    if (flushes && (flushed || isSubnormal(x[i]) || (binary && isSubnormal(y[i])))) continue;
    worst = { steps, x: x[i], y: y[i], got: out[i], want };
  }
  return worst;
}
