/** Plain kernels against hand-tuned WGSL, and against themselves with the optimising passes off. */
import type { Kernel } from 'runwide';
import type { Suite, SuiteResults, Target } from '../harness/suite.js';
import { faster, reaches, timeOf } from '../harness/targets.js';
import { jaxJs } from '../peers/index.js';
import { tunedConvolution } from '../wgsl/convolution.js';
import { tunedAssignment, tunedDistances, tunedGravity } from '../wgsl/distances.js';
import { tunedMatrixProduct } from '../wgsl/gemm.js';
import { tunedHistogram } from '../wgsl/histogram.js';
import { tunedMultiply } from '../wgsl/multiply.js';
import { tunedSum } from '../wgsl/reduce.js';
import { type Dispatch, residentWgsl } from '../wgsl/trial.js';
import { multiply } from '../workloads/plain/maps.js';
import * as products from '../workloads/plain/products.js';
import { DIRECT, environments, plainRow } from '../workloads/plain/rows.js';
import { gravity, kMeans } from '../workloads/plain/searches.js';
import { convolution } from '../workloads/plain/stencils.js';
import { dot, histogram256, sum } from '../workloads/plain/totals.js';
import type { Instance, Workload } from '../workloads/plain/workload.js';

/** The check needs the output as it was, so the result is a copy. */
function byHand<K extends Kernel>(tuned: (kernel: K) => Dispatch[], repeats: number) {
  return async ({ kernel, output }: Instance<K>) => {
    const trial = await residentWgsl(tuned(kernel), output, repeats);
    async function result() {
      const got = (await trial.result()).slice();
      output.fill(0);
      return got;
    }
    return { ...trial, result };
  };
}

/** Its rate in multiplications, against that of the square product. */
function keepsRate({ name }: Workload, [rows, inner, columns]: products.Sizes): Target<SuiteResults> {
  const share = (rows * inner * columns) / 4096 ** 3;
  return {
    label: `rate of ${name} against ${products.square.name}`,
    value: (results) => (share * timeOf(results[products.square.name], 'runwide')) / timeOf(results[name], 'runwide'),
    atLeast: 0.7,
    unit: '%',
  };
}

export default {
  title: 'Plain loops on the GPU',
  note: 'Arrays are resident and the default checks are on. WGSL is a hand-tuned shader.',
  seconds: 65,
  keepsGpuBusy: true,
  environments,
  rows(small) {
    const against = <K extends Kernel>(workload: Workload<K>, tuned: (kernel: K) => Dispatch[], fraction: number) =>
      plainRow(workload, small, {
        rivals: { WGSL: byHand(tuned, 50) },
        targets: [reaches('runwide', 'WGSL', fraction)],
      });
    const matrices = ({ a, b, c, rows }: products.Product) => ({ a, b, c, n: rows });
    const rivals = {
      WGSL: byHand((kernel: products.Product) => tunedMatrixProduct(matrices(kernel)), 5),
      'jax-js': async ({ kernel }: Instance<products.Product>) =>
        (await jaxJs()).residentMatrixProduct(matrices(kernel)),
    };
    return [
      against(multiply, tunedMultiply, 0.95),
      against(sum, ({ a, result }) => tunedSum([a], result), 0.8),
      against(dot, ({ a, b, result }) => tunedSum([a, b], result), 0.8),
      against(histogram256, ({ values, bins }) => tunedHistogram(values as Int32Array, bins), 0.7),
      // The hand-tuned product needs whole tiles.
      plainRow(products.square, small, small ? {} : { rivals, targets: [faster('runwide', 'jax-js', 1)] }),
      plainRow(products.rowFirst, small),
      plainRow(products.transposed, small, { optimisedOnly: true }),
      plainRow(products.uneven, small),
      plainRow(products.unevenTransposed, small),
      plainRow(gravity, small, {
        rivals: { WGSL: byHand(tunedGravity, 5) },
        targets: [faster('runwide', DIRECT, 1.6)],
      }),
      against(convolution, tunedConvolution, 0.75),
      against(products.distances, tunedDistances, 0.75),
      against(kMeans, tunedAssignment, 0.75),
    ];
  },
  targets: [
    {
      label: `speed of ${products.rowFirst.name} over jax-js`,
      value: (results) =>
        timeOf(results[products.square.name], 'jax-js') / timeOf(results[products.rowFirst.name], 'runwide'),
      atLeast: 1,
    },
    keepsRate(products.transposed, products.SQUARE),
    keepsRate(products.uneven, products.UNEVEN),
    keepsRate(products.unevenTransposed, products.UNEVEN),
  ],
} satisfies Suite;
