/** Twelve kernels that the compiler's schedules were designed on. */
import { Kernel, put, type NumberArray } from 'runwide';
import * as ops from 'runwide/ops';
import { checkClose, checkSamples, randomDoubles, total } from '../../harness/data.js';
import { randomBytes } from '../plain/workload.js';
import { checkSpectrum } from './spectrum.js';
import { floats, integers, sampled, unevenRows, zeros, type Options, type Works } from './work.js';

export const everyday: Works = {
  softmax(small) {
    const rows = small ? 64 : 8192,
      n = small ? 300 : 4096,
      x = floats(rows * n, 1, -4, 4),
      out = zeros(rows * n);
    class Softmax extends Kernel {
      run() {
        const at = this.getGlobalId() * n;
        let top = -Infinity,
          sum = 0;
        for (let j = 0; j < n; j++) top = Math.max(top, x[at + j]);
        for (let j = 0; j < n; j++) sum += Math.exp(x[at + j] - top);
        for (let j = 0; j < n; j++) out[at + j] = Math.exp(x[at + j] - top) / sum;
      }
    }
    return sampled(out, [rows], new Softmax());
  },

  longrows(small) {
    const rows = small ? 8 : 256,
      n = small ? 999 : 262144,
      a = floats(rows * n, 2, -1, 1),
      x = floats(n, 3),
      out = zeros(rows);
    class Longrows extends Kernel {
      run() {
        const r = this.getGlobalId();
        let sum = 0;
        for (let k = 0; k < n; k++) sum += a[r * n + k] * x[k];
        out[r] = sum;
      }
    }
    return sampled(out, [rows], new Longrows());
  },

  convlayer(small) {
    const B = small ? 1 : 32,
      C = small ? 4 : 64,
      H = small ? 12 : 56,
      x = floats(B * C * H * H, 4),
      w = floats(C * C * 9, 5, -1, 1),
      out = zeros(B * C * H * H);
    class Convlayer extends Kernel {
      run() {
        const px = this.getGlobalId(0),
          py = this.getGlobalId(1),
          plane = this.getGlobalId(2),
          b = Math.floor(plane / C),
          o = plane % C;
        let sum = 0;
        for (let c = 0; c < C; c++)
          for (let ky = 0; ky < 3; ky++)
            for (let kx = 0; kx < 3; kx++) {
              const y = py + ky - 1,
                xx = px + kx - 1;
              if (y >= 0 && y < H && xx >= 0 && xx < H)
                sum += x[((b * C + c) * H + y) * H + xx] * w[((o * C + c) * 3 + ky) * 3 + kx];
            }
        out[(plane * H + py) * H + px] = Math.max(sum, 0);
      }
    }
    return sampled(out, [H, H, B * C], new Convlayer());
  },

  spmv(small) {
    const rows = small ? 500 : 2_000_000,
      start = unevenRows(rows, 8, small ? 200 : 200_000);
    const column = integers(start[rows], 16, rows),
      value = floats(start[rows], 6, -1, 1),
      x = floats(rows, 7),
      out = zeros(rows);
    class Spmv extends Kernel {
      run() {
        const r = this.getGlobalId();
        let sum = 0;
        for (let e = start[r]; e < start[r + 1]; e++) sum += value[e] * x[column[e]];
        out[r] = sum;
      }
    }
    return sampled(out, [rows], new Spmv());
  },

  stencil3d(small) {
    const n = small ? 12 : 384,
      u = floats(n ** 3, 8),
      out = zeros(n ** 3);
    class Stencil3d extends Kernel {
      run() {
        const x = this.getGlobalId(0),
          y = this.getGlobalId(1),
          z = this.getGlobalId(2),
          i = (z * n + y) * n + x;
        if (x === 0 || y === 0 || z === 0 || x === n - 1 || y === n - 1 || z === n - 1) {
          out[i] = u[i];
          return;
        }
        out[i] = 0.4 * u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
      }
    }
    return sampled(out, [n, n, n], new Stencil3d());
  },

  append(small) {
    const n = small ? 5000 : 1 << 26,
      x = floats(n, 9),
      count = put(new Int32Array(1)),
      kept = put(new Int32Array(n));
    class Append extends Kernel {
      run() {
        const i = this.getGlobalId();
        if (x[i] > 0.5) kept[Atomics.add(count, 0, 1)] = i;
      }
    }
    const kernel = new Append();
    function check(got: NumberArray): void {
      const sorted = got
        .subarray(
          0,
          total(n, (i) => Number(x[i] > 0.5)),
        )
        .sort();
      if (sorted.some((i, at) => !(x[i] > 0.5) || i === sorted[at - 1])) throw new Error('it kept the wrong items');
    }
    return {
      out: kept,
      check,
      call: (options) => Promise.all([ops.fill(count, 0, options), kernel.execute(n, options)]),
    };
  },

  groupby(small) {
    const n = small ? 5000 : 1 << 25,
      groups = small ? 50 : 100_000,
      key = integers(n, 17, groups),
      x = floats(n, 10),
      out = zeros(groups);
    class Groupby extends Kernel {
      run() {
        const i = this.getGlobalId();
        this.atomicAdd(out, key[i], x[i]);
      }
    }
    const kernel = new Groupby();
    const check = (got: NumberArray) =>
      checkClose(
        got[7],
        total(n, (i) => (key[i] === 7 ? x[i] : 0)),
        1e-4,
      );
    return { out, check, call: (options) => kernel.execute(n, options) };
  },

  // tanh(a * b + c) * a - b, one operation at a time.
  chain(small) {
    const n = small ? 5000 : 1 << 25,
      a = floats(n, 11),
      b = floats(n, 12),
      c = floats(n, 13),
      out = zeros(n);
    function call(given: Options) {
      const options = { ...given, out };
      return Promise.all([
        ops.multiply(a, b, options),
        ops.add(out, c, options),
        ops.tanh(out, options),
        ops.multiply(out, a, options),
        ops.subtract(out, b, options),
      ]);
    }
    const want = (i: number): number => Math.tanh(a[i] * b[i] + c[i]) * a[i] - b[i];
    return { out, call, check: (got) => checkSamples(got, n, want, { tolerance: 1e-5 }) };
  },

  editdistance(small) {
    const pairs = small ? 64 : 1 << 18,
      n = 64,
      text = put(randomBytes(pairs * n * 2, 20).map((byte) => byte & 3)),
      out = put(new Int32Array(pairs));
    class Editdistance extends Kernel {
      run() {
        const p = this.getGlobalId(),
          row = new Int32Array(n + 1);
        for (let j = 0; j <= n; j++) row[j] = j;
        for (let i = 1; i <= n; i++) {
          let corner = row[0];
          row[0] = i;
          for (let j = 1; j <= n; j++) {
            const above = row[j];
            row[j] = Math.min(
              above + 1,
              row[j - 1] + 1,
              corner + (text[2 * p * n + i - 1] === text[(2 * p + 1) * n + j - 1] ? 0 : 1),
            );
            corner = above;
          }
        }
        out[p] = row[n];
      }
    }
    return sampled(out, [pairs], new Editdistance());
  },

  // Stockham, radix 2: one pass a stage.
  fft(small) {
    const bits = small ? 8 : 22,
      n = 2 ** bits,
      out = floats(2 * n, 14, -1e-3, 1e-3),
      other = zeros(2 * n),
      before = out.slice();
    class Fft extends Kernel {
      run() {
        const j = this.getGlobalId(),
          span = 1 << this.getPassId(),
          k = j & (span - 1),
          angle = (-Math.PI * k) / span,
          c = Math.cos(angle),
          sn = Math.sin(angle);
        const br = out[2 * j + n] * c - out[2 * j + n + 1] * sn,
          bi = out[2 * j + n] * sn + out[2 * j + n + 1] * c,
          to = 2 * (2 * (j - k) + k);
        other[to] = out[2 * j] + br;
        other[to + 1] = out[2 * j + 1] + bi;
        other[to + 2 * span] = out[2 * j] - br;
        other[to + 2 * span + 1] = out[2 * j + 1] - bi;
      }
    }
    const kernel = new Fft();
    const call = (options: Options) => kernel.execute(n / 2, { ...options, passes: bits, swap: [out, other] });
    return { out, call, check: (got) => checkSpectrum(got, before) };
  },

  // 2,000 steps of heat on a small grid.
  smallsteps(small) {
    const n = small ? 16 : 256,
      out = floats(n * n, 15),
      other = zeros(n * n),
      heat = total(n * n, (i) => out[i]);
    class Smallsteps extends Kernel {
      run() {
        const x = this.getGlobalId(0),
          y = this.getGlobalId(1);
        other[y * n + x] =
          0.2 *
          (out[y * n + x] +
            out[y * n + ((x + 1) % n)] +
            out[y * n + ((x + n - 1) % n)] +
            out[((y + 1) % n) * n + x] +
            out[((y + n - 1) % n) * n + x]);
      }
    }
    const kernel = new Smallsteps();
    const passes = small ? 20 : 2000;
    const call = (options: Options) => kernel.execute([n, n], { ...options, passes, swap: [out, other] });
    function check(got: NumberArray): void {
      checkClose(
        total(n * n, (i) => got[i]),
        heat,
        1e-3,
        'the total',
      );
      if (got.some((value) => Math.abs(value - 0.5) > 0.2)) throw new Error('the heat has not spread');
    }
    return { out, call, check };
  },

  heat64(small) {
    const n = small ? 20 : 4096,
      u = put(randomDoubles(n * n, 21)),
      out = put(new Float64Array(n * n));
    class Heat64 extends Kernel {
      run() {
        const i = (this.getGlobalId(1) + 1) * n + this.getGlobalId(0) + 1;
        out[i] = u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * u[i]);
      }
    }
    return sampled(out, [n - 2, n - 2], new Heat64());
  },
};
