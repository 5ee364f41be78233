/** The kernels of the examples' scenes, at the examples' sizes, with the optimising passes and without. */
import type { Kernel, NumberArray } from 'runwide';
import { Blur, Edges, testCard } from '../../examples/scenes/filters.js';
import { Assign, Scatter } from '../../examples/scenes/k-means.js';
import { Generation, soup } from '../../examples/scenes/life.js';
import { Mandelbrot } from '../../examples/scenes/mandelbrot.js';
import { galaxies, Move, Pull } from '../../examples/scenes/n-body.js';
import { Paths } from '../../examples/scenes/option-pricing.js';
import { PathTracer } from '../../examples/scenes/path-tracer.js';
import { checkClose, randomFloats } from '../harness/data.js';
import { row, type Row, type Suite } from '../harness/suite.js';
import { within } from '../harness/targets.js';
import { DIRECT, environments, onGpu } from '../workloads/plain/rows.js';
import type { Instance } from '../workloads/plain/workload.js';

/** Escape times and bouncing rays magnify the last bit of a float, so only the whole can be compared. */
const TOLERANCE = 5e-3;
const SEED = 1;

function totalSize(values: NumberArray): number {
  let total = 0;
  for (const value of values) total += Math.abs(value);
  return total;
}

function scene<K extends Kernel>(
  name: string,
  range: Instance['range'],
  create: () => K,
  outputOf: (kernel: K) => NumberArray,
): Row {
  function data(): Instance<K> {
    const kernel = create();
    return { kernel, range, output: outputOf(kernel), seed: SEED };
  }
  async function contender(instance: Instance<K>) {
    const trial = await onGpu(instance);
    async function result() {
      const onCpu = data();
      await onCpu.kernel.execute(range, { backend: 'wasm', seed: SEED });
      return { got: totalSize(await trial.result()), want: totalSize(onCpu.output) };
    }
    return { ...trial, result };
  }
  return row({
    name,
    data,
    check: ({ got, want }) => checkClose(got, want, TOLERANCE, 'the total of the output'),
    contenders: { runwide: contender, [DIRECT]: contender },
    targets: [within('runwide', DIRECT, 1.05)],
  });
}

function rows(small: boolean): Row[] {
  const square = (large: number) => (small ? ([48, 48] as const) : ([large, large] as const));
  const [card, grid, set, view] = [square(1024), square(512), square(1536), square(768)];
  const [points, stars, paths] = small ? [2000, 128, 500] : [1_000_000, 8192, 200_000];
  const pixels = (kernel: { pixels: NumberArray }) => kernel.pixels;
  function pull() {
    const { position, velocity, dt } = galaxies(stars);
    return new Pull(position, { x: velocity.x.fill(0), y: velocity.y }, dt);
  }
  const assign = () => new Assign(randomFloats(2 * points, 1), randomFloats(28, 2));
  return [
    scene('filters: blur', card, () => new Blur(testCard(card[0])), pixels),
    scene('filters: edges', card, () => new Edges(testCard(card[0])), pixels),
    scene(
      'k-means: scatter',
      [points],
      () => new Scatter(new Float32Array(2 * points), 14),
      (k) => k.points,
    ),
    scene('k-means: assign', [points], assign, (kernel) => kernel.sums),
    scene(
      'life',
      grid,
      () => new Generation(soup(grid[0]), grid[0]),
      (kernel) => kernel.next,
    ),
    scene('Mandelbrot', set, () => new Mandelbrot(set[0]), pixels),
    scene('n-body: pull', [stars], pull, (kernel) => kernel.velocity.x),
    // Time stands still, so that the stars stay in the picture however often it runs.
    scene(
      'n-body: move',
      [stars],
      () => new Move({ ...galaxies(stars), dt: 0 }, 1024),
      (kernel) => kernel.exposure,
    ),
    scene(
      'option pricing',
      [paths],
      () => new Paths(paths, small ? 16 : 512),
      (kernel) => kernel.payoffs,
    ),
    scene('path tracer', view, () => new PathTracer(view[0], small ? 4 : 128), pixels),
  ];
}

export default {
  title: "The examples' kernels on the GPU",
  note: "Arrays are resident and the default checks are on. Each output's total is checked against that of `wasm`. Mandelbrot, the option's paths and the path tracer say `precision: 'f32'`.",
  seconds: 30,
  keepsGpuBusy: true,
  environments,
  rows,
} satisfies Suite;
