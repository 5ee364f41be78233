/** Kernels whose items keep a table of their own. */
import { Kernel } from 'runwide';
import { randomFloats } from '../support/random.js';

export const ITEMS = 70;
const letters = (count: number) => Uint8Array.from(randomFloats(count), (x) => 4 * x);

export class EditDistance extends Kernel {
  out: Int32Array;
  text: Uint8Array;
  constructor(readonly n = 10) {
    super();
    [this.out, this.text] = [new Int32Array(ITEMS), letters(2 * n * ITEMS)];
  }
  run() {
    const { n, text } = this;
    const p = this.getGlobalId();
    const row = new Int32Array(n + 1);
    for (let j = 0; j <= n; j++) row[j] = j;
    for (let i = 1; i <= n; i++) {
      let corner = row[0];
      row[0] = i;
      for (let j = 1; j <= n; j++) {
        const above = row[j];
        const cost = text[2 * p * n + i - 1] === text[(2 * p + 1) * n + j - 1] ? 0 : 1;
        row[j] = Math.min(above + 1, row[j - 1] + 1, corner + cost);
        corner = above;
      }
    }
    this.out[p] = row[n];
  }
}

/** The words' lengths are data, and the row holds bytes. */
export class CommonLetters extends Kernel {
  out = new Int32Array(ITEMS);
  text = letters(48 * ITEMS);
  lengths = Int32Array.from(randomFloats(2 * ITEMS), (x) => 25 * x);
  run() {
    const p = this.getGlobalId();
    const [m, n] = [this.lengths[2 * p], this.lengths[2 * p + 1]];
    const row = new Uint8Array(25);
    for (let i = 0; i < m; i++) {
      let corner = 0;
      for (let j = 1; j <= n; j++) {
        const above = row[j];
        row[j] = this.text[48 * p + i] === this.text[48 * p + 23 + j] ? corner + 40 : Math.max(above, row[j - 1]);
        corner = above;
      }
    }
    this.out[p] = row[n];
  }
}

/** Dynamic time warping, with two rows that trade places. */
export class Warp extends Kernel {
  out = new Float32Array(ITEMS);
  series = Float32Array.from(letters(12 * (ITEMS + 1)));
  run() {
    const p = this.getGlobalId();
    let previous = new Float32Array(13);
    let current = new Float32Array(13);
    for (let j = 1; j <= 12; j++) previous[j] = Infinity;
    for (let i = 0; i < 12; i++) {
      current[0] = Infinity;
      for (let j = 1; j <= 12; j++) {
        const cost = Math.abs(this.series[12 * (p + 1) + i] - this.series[j - 1]);
        current[j] = cost + Math.min(previous[j], previous[j - 1], current[j - 1]);
      }
      [previous, current] = [current, previous];
    }
    this.out[p] = previous[12];
  }
}

export class Median extends Kernel {
  out = new Float32Array(ITEMS);
  values = randomFloats(ITEMS + 9);
  run() {
    const p = this.getGlobalId();
    const window = new Float32Array(9);
    for (let i = 0; i < 9; i++) {
      const value = this.values[p + i];
      let j = i;
      while (j > 0 && window[j - 1] > value) {
        window[j] = window[j - 1];
        j--;
      }
      window[j] = value;
    }
    this.out[p] = window[4];
  }
}

/** Gaussian elimination with pivoting. */
export class Solve extends Kernel {
  out = new Float32Array(ITEMS);
  systems = randomFloats(20 * ITEMS).map((x, i) => x + ((i % 20) % 6 === 1 ? 4 : 0) + (i % 20 === 15 ? 4 : 0));
  run() {
    const p = this.getGlobalId();
    const a = new Float32Array(20);
    for (let k = 0; k < 20; k++) a[k] = this.systems[20 * p + k];
    for (let c = 0; c < 4; c++) {
      let pivot = c;
      let best = Math.abs(a[5 * c + c]);
      for (let r = c + 1; r < 4; r++) {
        if (Math.abs(a[5 * r + c]) > best) [pivot, best] = [r, Math.abs(a[5 * r + c])];
      }
      for (let k = c; k < 5; k++) [a[5 * c + k], a[5 * pivot + k]] = [a[5 * pivot + k], a[5 * c + k]];
      for (let r = c + 1; r < 4; r++) {
        const factor = a[5 * r + c] / a[5 * c + c];
        for (let k = c; k < 5; k++) a[5 * r + k] -= factor * a[5 * c + k];
      }
    }
    this.out[p] = a[19] / a[18];
  }
}
