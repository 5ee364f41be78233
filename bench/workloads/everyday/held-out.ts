/** Ten kernels from other fields than those that the schedules were designed on. They test how far the passes carry. */
import { Kernel, put, type NumberArray } from 'runwide';
import * as ops from 'runwide/ops';
import { checkClose, total } from '../../harness/data.js';
import { randomBytes } from '../plain/workload.js';
import { floats, integers, sampled, unevenRows, zeros, type Works } from './work.js';

export const heldOut: Works = {
  'variance of each sensor'(small) {
    const sensors = small ? 24 : 1024,
      readings = small ? 300 : 65536,
      x = floats(sensors * readings, 1),
      out = zeros(sensors);
    class Variance extends Kernel {
      run() {
        const s = this.getGlobalId();
        let sum = 0,
          squares = 0;
        for (let t = 0; t < readings; t++) {
          const value = x[t * sensors + s];
          sum += value;
          squares += value * value;
        }
        out[s] = squares / readings - (sum / readings) ** 2;
      }
    }
    return sampled(out, [sensors], new Variance());
  },

  'nearest star'(small) {
    const queries = small ? 8 : 512,
      stars = small ? 900 : 2 ** 20,
      star = floats(3 * stars, 2),
      query = floats(3 * queries, 3),
      out = put(new Int32Array(queries));
    class Nearest extends Kernel {
      run() {
        const q = this.getGlobalId();
        let best = Infinity,
          found = -1;
        for (let s = 0; s < stars; s++) {
          const dx = star[3 * s] - query[3 * q],
            dy = star[3 * s + 1] - query[3 * q + 1],
            dz = star[3 * s + 2] - query[3 * q + 2];
          const distance = dx * dx + dy * dy + dz * dz;
          if (distance < best) {
            best = distance;
            found = s;
          }
        }
        out[q] = found;
      }
    }
    return sampled(out, [queries], new Nearest());
  },

  'largest order of each customer'(small) {
    const customers = small ? 400 : 1_000_000,
      first = unevenRows(customers, 3, small ? 300 : 400_000),
      amount = floats(first[customers], 4),
      out = zeros(customers);
    class Largest extends Kernel {
      run() {
        const c = this.getGlobalId();
        let largest = 0;
        for (let order = first[c]; order < first[c + 1]; order++) largest = Math.max(largest, amount[order]);
        out[c] = largest;
      }
    }
    return sampled(out, [customers], new Largest());
  },

  'filter bank'(small) {
    const bands = small ? 4 : 64,
      taps = small ? 16 : 256,
      samples = small ? 200 : 2 ** 18;
    const sound = floats(samples + taps - 1, 5, -1, 1),
      filter = floats(bands * taps, 6, -1, 1),
      out = zeros(bands * samples);
    class FilterBank extends Kernel {
      run() {
        const t = this.getGlobalId(0),
          band = this.getGlobalId(1);
        let sum = 0;
        for (let k = 0; k < taps; k++) sum += sound[t + k] * filter[band * taps + k];
        out[band * samples + t] = sum;
      }
    }
    return sampled(out, [samples, bands], new FilterBank());
  },

  'covariances of many portfolios'(small) {
    const portfolios = small ? 3 : 512,
      assets = small ? 8 : 128,
      days = small ? 20 : 256;
    const returns = floats(portfolios * assets * days, 7, -1, 1),
      out = zeros(portfolios * assets * assets);
    class Covariance extends Kernel {
      run() {
        const id = this.getGlobalId(),
          p = Math.floor(id / (assets * assets)),
          i = Math.floor(id / assets) % assets,
          j = id % assets;
        let sum = 0;
        for (let d = 0; d < days; d++)
          sum += returns[(p * assets + i) * days + d] * returns[(p * assets + j) * days + d];
        out[id] = sum;
      }
    }
    return sampled(out, [out.length], new Covariance());
  },

  'particles into cells'(small) {
    const n = small ? 3000 : 2 ** 24,
      cells = small ? 100 : 2 ** 18,
      room = 128;
    const cellOf = integers(n, 8, cells),
      count = put(new Int32Array(cells)),
      members = put(new Int32Array(cells * room));
    class Bin extends Kernel {
      run() {
        const i = this.getGlobalId(),
          slot = Atomics.add(count, cellOf[i], 1);
        if (slot < room) members[cellOf[i] * room + slot] = i;
      }
    }
    const kernel = new Bin();
    function check(got: NumberArray): void {
      const want = new Int32Array(room);
      let size = 0;
      cellOf.forEach((cell, i) => cell === 7 && (want[size++] = i));
      got
        .subarray(7 * room, 7 * room + size)
        .sort()
        .forEach((i, at) => checkClose(i, want[at], 0, `member ${at}`));
    }
    return {
      out: members,
      check,
      call: (options) => Promise.all([ops.fill(count, 0, options), kernel.execute(n, options)]),
    };
  },

  'charge onto a grid'(small) {
    const n = small ? 3000 : 2 ** 23,
      side = small ? 16 : 512;
    const x = floats(n, 9, 0, side - 2),
      y = floats(n, 10, 0, side - 2),
      out = zeros(side * side);
    class Deposit extends Kernel {
      run() {
        const i = this.getGlobalId(),
          column = Math.floor(x[i]),
          row = Math.floor(y[i]),
          u = x[i] - column,
          v = y[i] - row,
          at = row * side + column;
        out[at] += (1 - u) * (1 - v);
        out[at + 1] += u * (1 - v);
        out[at + side] += (1 - u) * v;
        out[at + side + 1] += u * v;
      }
    }
    const kernel = new Deposit();
    const share = (distance: number): number => Math.max(0, 1 - Math.abs(distance));
    const check = (got: NumberArray) =>
      checkClose(
        got[5 * side + 7],
        total(n, (i) => share(x[i] - 7) * share(y[i] - 5)),
        1e-4,
      );
    return { out, check, call: (options) => kernel.execute(n, options) };
  },

  'binomial option trees'(small) {
    const options = small ? 100 : 2 ** 20,
      steps = 32,
      spot = floats(options, 11, 80, 120),
      out = zeros(options);
    class Binomial extends Kernel {
      run() {
        const o = this.getGlobalId(),
          value = new Float32Array(steps + 1);
        let price = spot[o] * 0.53;
        for (let j = 0; j <= steps; j++) {
          value[j] = Math.max(price - 100, 0);
          price *= 1.04;
        }
        for (let step = steps; step > 0; step--)
          for (let j = 0; j < step; j++) value[j] = 0.495 * value[j] + 0.504 * value[j + 1];
        out[o] = value[0];
      }
    }
    return sampled(out, [options], new Binomial());
  },

  'pixels into planes'(small) {
    const n = small ? 2000 : 2 ** 25,
      rgb = put(randomBytes(3 * n, 12)),
      out = zeros(3 * n);
    class Planes extends Kernel {
      run() {
        const i = this.getGlobalId();
        for (let channel = 0; channel < 3; channel++) out[channel * n + i] = rgb[3 * i + channel] / 255;
      }
    }
    return sampled(out, [n], new Planes());
  },

  'spectra to unit length'(small) {
    const spectra = small ? 30 : 50_000,
      bins = small ? 150 : 1000,
      x = floats(spectra * bins, 13),
      out = zeros(spectra * bins);
    class Normalise extends Kernel {
      run() {
        const first = this.getGlobalId() * bins,
          spectrum = x.subarray(first, first + bins);
        const length = Math.sqrt(spectrum.reduce((sum, value) => sum + value * value, 0));
        spectrum.forEach((value, bin) => {
          out[first + bin] = value / length;
        });
      }
    }
    return sampled(out, [spectra], new Normalise());
  },
};
