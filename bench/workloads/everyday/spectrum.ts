import * as ops from 'runwide/ops';
import { checkClose, total } from '../../harness/data.js';
import { floats, zeros, type Work } from './work.js';

/** Checks a few outputs of a forward transform against its definition. */
export function checkSpectrum(got: ArrayLike<number>, x: Float32Array): void {
  const n = x.length / 2;
  const typical = Math.sqrt(total(x.length, (i) => x[i] * x[i]));
  for (const r of [0, 1, Math.floor(n * 0.37), n - 1]) {
    const angle = (k: number): number => (-2 * Math.PI * ((k * r) % n)) / n;
    const want = total(n, (k) => x[2 * k] * Math.cos(angle(k)) - x[2 * k + 1] * Math.sin(angle(k)));
    checkClose(got[2 * r] / typical, want / typical, 1e-5, `output ${r} over a typical one`);
  }
}

export function libraryFft(small: boolean): Work {
  const x = floats(small ? 2 ** 10 : 2 ** 23, 1, -1, 1);
  const out = zeros(x.length);
  return { out, call: (options) => ops.fft(x, { ...options, out }), check: (got) => checkSpectrum(got, x) };
}
