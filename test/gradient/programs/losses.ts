/** Losses as people write them, and the edges of the rewrites that make their derivatives quick. */
import type { Program } from '../differences.js';
import { Grid, over } from './indexes.js';

class CrossEntropy extends Grid {
  labels = Int32Array.of(3, 0, 19, 7);
  run() {
    const { a } = this;
    const row = 20 * this.getGlobalId();
    let [top, sum] = [-Infinity, 0];
    for (let j = 0; j < 20; j++) top = Math.max(top, a[row + j]);
    for (let j = 0; j < 20; j++) sum += Math.exp(a[row + j] - top);
    this.out[0] += top * this.b[0] + Math.log(sum) - a[row + this.labels[this.getGlobalId()]];
  }
}

class Clusters extends Grid {
  run() {
    const { a, b, depth } = this;
    const i = this.getGlobalId();
    let [nearest, farthest, which] = [a[i] + 5, -Infinity, 0];
    for (let k = 0; k < b.length / depth; k++) {
      if (k === i) continue;
      let squares = 0;
      for (let d = 0; d < depth; d++) squares += (a[i * depth + d] - b[k * depth + d]) ** 2;
      farthest = Math.max(squares, farthest);
      if (squares < nearest) [nearest, which] = [squares, k];
    }
    this.out[i] = nearest * farthest + b[which];
  }
}

class LastAbove extends Grid {
  run() {
    const i = this.getGlobalId();
    let [last, least] = [this.b[i], 0.5];
    for (let k = 29; k >= i; k -= 2) {
      const value = this.a[k] * this.b[i];
      last = value > 0.3 ? value * this.a[i] : last;
      if (value < -0.6) break;
      least = Math.min(least, value);
    }
    this.out[i] = last * least;
  }
}

class Potential extends Grid {
  run() {
    const { a: at, b: mass } = this;
    const i = this.getGlobalId();
    const x = Math.sin(at[2 * i]);
    let energy = mass[i];
    for (let j = 0; j < mass.length; j++) {
      if (j === i) continue;
      const [dx, dy] = [at[2 * j] - x, at[2 * j + 1] - at[2 * i + 1]];
      const square = dx * dx + dy * dy + 0.1;
      if (square < 1) energy -= (mass[i] * mass[j]) / Math.sqrt(square);
      else energy += 0.1 * dx;
    }
    this.out[i] = Math.sin(0.1 * energy);
  }
}

/** The slope of a point's distance from itself is NaN without care. */
class OwnDistance extends Grid {
  run() {
    const i = this.getGlobalId();
    const { a } = this;
    let sum = 0;
    for (let j = 0; j < a.length; j++) sum += Math.sqrt((a[j] - a[i]) ** 2);
    this.out[0] += sum * this.b[i];
  }
}

class TakenBack extends Grid {
  run() {
    const i = this.getGlobalId();
    const x = this.b[i];
    let sum = 0;
    for (let j = 0; j < this.a.length; j++) {
      const before = sum;
      sum += x * this.a[j];
      if (this.a[j] > 0.5) sum = before + Math.sin(x * this.a[j]);
    }
    this.out[i] = sum;
  }
}

class Channels extends Grid {
  run() {
    const { width, height } = this;
    const [x, y, filter] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    let sum = 0;
    for (let c = 0; c < 5; c++) {
      for (let dy = -1; dy <= 1; dy++) {
        for (let dx = -1; dx <= 1; dx++) {
          if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height)
            sum += this.a[(c * height + y + dy) * width + x + dx] * this.b[(filter * 5 + c) * 9 + 3 * dy + dx + 4];
        }
      }
    }
    this.out[(filter * height + y) * width + x] = Math.tanh(0.3 * sum);
  }
}

class Blur extends Grid {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = -3; k <= 3; k++) sum += this.b[k + 3] * this.a[Math.min(this.a.length - 1, Math.max(0, i + k))];
    this.out[i] = sum * sum;
  }
}

class Regression extends Grid {
  run() {
    const i = this.getGlobalId();
    for (let c = 0; c < 8; c++) {
      let sum = 0;
      for (let d = 0; d < 8; d++) sum += this.a[i * 8 + d] * this.b[c * 8 + d];
      this.out[0] += 1e-2 * Math.sin(sum);
    }
  }
}

class Cell extends Grid {
  run() {
    const n = this.height;
    const i = this.getGlobalId();
    const [state, next] = [new Float64Array(n), new Float64Array(n)];
    for (let t = 0; t < 40; t++) {
      for (let u = 0; u < n; u++) {
        let sum = this.a[i * 40 + t];
        for (let v = 0; v < n; v++) sum += 0.5 * this.b[u * n + v] * state[v];
        next[u] = sum / (1 + sum * sum);
      }
      for (let u = 0; u < n; u++) state[u] = next[u];
    }
    this.out[i] = state[0] + state[n - 1];
  }
}

class Oscillator extends Grid {
  run() {
    const i = this.getGlobalId();
    let [x, v] = [this.a[i], 0];
    for (let t = 86; t > 0; t -= 2) {
      if (t === 40) continue;
      v -= 0.1 * this.b[0] * x * x * x - 0.01 * this.a[t];
      x += 0.1 * v;
    }
    this.out[i] = x;
  }
}

class Normalise extends Grid {
  run() {
    const { a, b, depth } = this;
    const row = this.getGlobalId() * depth;
    let squares = 0;
    for (let j = 0; j < depth; j++) squares += a[row + j] ** 2;
    for (let j = 0; j < depth; j++) this.out[row + j] = (a[row + j] * b[j]) / Math.sqrt(squares);
  }
}

class Some extends Grid {
  run() {
    const i = this.getGlobalId();
    if (this.a[2 * i] > 0) this.out[2 * i] = this.a[2 * i + 1] * this.b[i];
    else this.out[2 * i + 1] = this.b[i] ** 2;
  }
}

export const losses: Record<string, Program> = {
  'cross entropy': over(CrossEntropy, 4, [80, 1, 1]),
  'the nearest and the farthest centre': over(Clusters, 6, [54, 63, 6]),
  'the last above a limit': over(LastAbove, 12, [30, 12, 12]),
  'a potential with a cut-off': over(Potential, 36, [72, 36, 36]),
  'distances that include 0': over(OwnDistance, 33, [33, 33, 1]),
  'terms that are taken back': over(TakenBack, 3, [33, 3, 3]),
  'a convolution over channels': over(Channels, [7, 5, 2], [175, 90, 70]),
  'a blur that is clamped at both ends': over(Blur, 24, [24, 7, 24]),
  'a sum that runs in parts': over(Regression, 2053, [2053 * 8, 64, 1]),
  'a recurrent cell in doubles': over(Cell, 3, [120, 25, 3]),
  'steps of an oscillator': over(Oscillator, 5, [87, 1, 5]),
  'rows of length 1': over(Normalise, 5, [45, 9, 45]),
  'stores to some elements': over(Some, 8, [16, 8, 17]),
  'arrays that are longer than their items reach': over(Normalise, 4, [45, 12, 45]),
};
