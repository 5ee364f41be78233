/**
 * The objectives of GradBench against their closed forms. With `ADBENCH` set to a checkout of github.com/microsoft/ADBench,
 * also its own objectives against the derivatives that its tests state, to their tolerance.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Kernel } from 'runwide';
import { gradient } from 'runwide/gradient';
import { describe, expect, it } from 'vitest';
import { backends } from '../support/backends.js';
import * as objectives from './programs/published.js';

const TOLERANCE = 1e-8;
const { ADBENCH } = process.env;

interface Problem {
  out: Float64Array;
  inputs: Float64Array[];
  calls: [Kernel, number][];
}

const zeros = (length: number) => new Float64Array(length);
const range = (length: number) => Array.from({ length }, (_, i) => i);
const sum = (values: ArrayLike<number>) => Array.from(values).reduce((total, value) => total + value, 0);
const sample = (length: number) => Float64Array.from(range(length), (i) => 0.55 + 0.45 * Math.sin(i * i));

function expectClose(got: number[], wanted: number[]) {
  expect(got).toHaveLength(wanted.length);
  expect(Math.max(...wanted.map((value, i) => Math.abs(got[i] - value)))).toBeLessThan(TOLERANCE);
}

describe.each([...backends.filter((backend) => backend !== 'debug'), 'auto'] as const)('on %s', (backend) => {
  /** One row of the Jacobian. */
  async function slopesOf({ out, inputs, calls }: Problem, row = 0) {
    const weights = out.map((_, i) => Number(i === row));
    const queue = () => calls.forEach(([kernel, items]) => void kernel.execute(items, { backend }));
    return (await gradient(out, inputs, queue, { weights })).flatMap((slopes) => [...slopes]);
  }

  /** A software adapter takes many seconds to compile doubles. */
  describe.runIf(backend !== 'gpu' || ADBENCH)('closed forms', () => {
    it('lse has the slopes of a softmax', async () => {
      const [x, out] = [sample(2500).map((value) => 200 * value - 100), zeros(1)];
      const powers = x.map((value) => Math.exp(value - 100));
      const total = sum(powers);
      const slopes = await slopesOf({ out, inputs: [x], calls: [[new objectives.LogSumExp(x, out), 1]] });
      expectClose(slopes, [...powers.map((power) => power / total)]);
    });

    it('llsq has those of the normal equations', async () => {
      const [x, out, n] = [sample(128), zeros(1), 256];
      const times = range(n).map((i) => -1 + (2 * i) / (n - 1));
      const residuals = times.map((t) => Math.sign(t) - sum(x.map((value, j) => value * t ** j)));
      const wanted = range(x.length).map((j) => -sum(times.map((t, i) => residuals[i] * t ** j)));
      expectClose(await slopesOf({ out, inputs: [x], calls: [[new objectives.LeastSquares(x, out), n]] }), wanted);
    });

    it('ode has those of its solution, for which four stages are exact', async () => {
      const [x, out] = [sample(100), zeros(100)];
      const fourth = (x[0] * x[1] * x[2] * x[3] * 2 ** 4) / 24;
      const slopes = await slopesOf({ out, inputs: [x], calls: [[new objectives.RungeKutta(x, out, 10), 1]] }, 3);
      expectClose(slopes, [...x.map((value, i) => (i < 4 ? fourth / value : 0))]);
    });

    it('det has the cofactors', async () => {
      // The matrix is I + u vᵀ, whose determinant and inverse are known.
      const [n, out] = [backend === 'gpu' ? 5 : 8, zeros(1)];
      const [u, v] = [sample(n), sample(2 * n).subarray(n)];
      const entries = (entry: (i: number, j: number) => number) =>
        range(n * n).map((k) => entry(Math.floor(k / n), k % n));
      const x = Float64Array.from(entries((i, j) => Number(i === j) + u[i] * v[j]));
      const determinant = 1 + sum(u.map((value, i) => value * v[i]));
      const wanted = entries((i, j) => Number(i === j) * determinant - v[i] * u[j]);
      expectClose(await slopesOf({ out, inputs: [x], calls: [[new objectives.Determinant(x, out, n), 1]] }), wanted);
    });
  });

  describe.runIf(ADBENCH)('ADBench', () => {
    const read = (path: string) => readFileSync(join(ADBENCH!, path), 'utf8');
    const numbersIn = (text: string) => text.match(/-?\d+\.?\d*(e[-+]?\d+)?/g)!.map(Number);

    /** Gives the next so many numbers of a file. */
    function reader(path: string) {
      const numbers = numbersIn(read(`data/${path}`));
      return (count: number) => Float64Array.from(numbers.splice(0, count));
    }

    const stated = (name: string) =>
      numbersIn(
        /expected_(?:gradient|J_values) = \[([^\]]*)/.exec(read(`test/python/modules/common/${name}_tests.py`))![1],
      );

    it('gmm', async () => {
      const next = reader('gmm/test.txt');
      const [[d, k, n], out] = [next(3), zeros(1)];
      const [alphas, means, icf, x, [gamma, m]] = [k, k * d, (k * d * (d + 1)) / 2, n * d, 2].map(next);
      const fields = [alphas, means, icf, x, d, out] as const;
      const prior = Object.assign(new objectives.GmmPrior(...fields), { gamma, m });
      const calls: Problem['calls'] = [
        [new objectives.Gmm(...fields), n],
        [prior, 1],
      ];
      expectClose(await slopesOf({ out, inputs: [alphas, means, icf], calls }), stated('gmm'));
    });

    it('ba', async () => {
      // All its observations are alike.
      const [, camera, point, weight, feature] = [3, 11, 3, 1, 2].map(reader('ba/test.txt'));
      const kernel = new objectives.BundleAdjustment(camera, point, weight, Int32Array.of(0, 0), feature, zeros(3));
      const problem: Problem = {
        out: kernel.out as Float64Array,
        inputs: [camera, point, weight],
        calls: [[kernel, 1]],
      };
      const values = stated('ba');
      const rows = [values.slice(0, 15), values.slice(15, 30), [...zeros(14), values.at(-1)!]];
      for (const [row, wanted] of rows.entries()) expectClose(await slopesOf(problem, row), wanted);
    });

    it('lstm', async () => {
      const next = reader('lstm/lstm_l2_c1024.txt');
      const [[layers, length, b], out] = [next(3), zeros(1)];
      const [main, extra, state, sequence] = [8 * layers * b, 3 * b, 2 * layers * b, length * b].map(next);
      const kernel = new objectives.Lstm(main, extra, state, sequence, b, out);
      expectClose(await slopesOf({ out, inputs: [main, extra], calls: [[kernel, 1]] }), stated('lstm'));
    });

    it('hand', async () => {
      const [bones, vertices, triangles] = ['bones', 'vertices', 'triangles'].map((name) =>
        read(`data/hand/model/${name}.txt`)
          .trim()
          .split('\n')
          .map((line) => line.split(':').map(Number)),
      );
      const [, first, second, us, theta] = [2, 4, 4, 4, 26].map(reader('hand/hand_complicated.txt'));
      // The whole hand has six numbers. Each finger has four bones, of which the first turns about two axes and the last not at all.
      const places = [...range(6), ...range(5).flatMap((finger) => [0, 1, 3, 6].map((k) => 12 + 12 * finger + k))];
      const pose = zeros(6 + 3 * bones.length);
      places.forEach((place, i) => (pose[place] = theta[i]));
      const weights = zeros(vertices.length * bones.length);
      vertices.forEach((row, vertex) => {
        for (const j of range(row[8])) weights[vertex * bones.length + row[9 + 2 * j]] = row[10 + 2 * j];
      });

      const [relatives, inverses] = [2, 18].map((at) =>
        Float64Array.from(bones.flatMap((row) => row.slice(at, at + 16))),
      );
      const base = Float64Array.from(vertices.flatMap(([x, y, z]) => [x, y, z, 1]));
      const corners = Int32Array.of(...triangles[first[0]], ...triangles[second[0]]);
      const points = Float64Array.of(...first.slice(1), ...second.slice(1));
      const [transforms, skin, out] = [16 * bones.length, 3 * vertices.length, 6].map(zeros);
      const parents = Int32Array.from(bones, (row) => row[1]);
      const calls: Problem['calls'] = [
        [new objectives.Bones(pose, parents, relatives, inverses, transforms), 1],
        [new objectives.Skin(pose, transforms, base, weights, skin), vertices.length],
        [new objectives.Correspond(skin, corners, us, points, out), 2],
      ];

      const [, complicated] = read('test/cpp/modules/common/HandTests.cpp').matchAll(/expectedJ\s*\{([^}]*)/g);
      const columns = numbersIn(complicated[1]);
      for (const row of range(6)) {
        const slopes = await slopesOf({ out, inputs: [pose, us], calls }, row);
        const own = pose.length + (row < 3 ? 0 : 2);
        expectClose(
          [own, own + 1, ...places].map((place) => slopes[place]),
          columns.filter((_, i) => i % 6 === row),
        );
      }
    });
  });
});
