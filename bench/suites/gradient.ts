/** The gradients of a network, a mixture, an energy and a simulation. */
import { ratioRow, type Backend } from '../harness/gradient-rows.js';
import type { Row, Suite } from '../harness/suite.js';
import { jaxJs } from '../peers/index.js';
import { bodies, heat, mixture, network, type Network } from '../workloads/gradients.js';

const jaxNetwork = async (model: Network) => (await jaxJs()).networkGradient(model);

function rowsOn(backend: Backend, small: boolean): Row[] {
  const pick = <T>(tiny: T, onWasm: T, onGpu: T): T => (small ? tiny : backend === 'wasm' ? onWasm : onGpu);
  const sizes = pick<Network['sizes']>([16, 24, 16, 8], [256, 784, 256, 16], [4096, 1024, 2048, 256]);
  const [points, components, dimensions] = pick([64, 3, 4], [10_000, 25, 20], [50_000, 25, 20]);
  const count = pick(64, 4096, 65_536);
  const [side, passes] = pick([24, 20], [512, 1000], [2048, 1000]);
  return [
    ratioRow(
      `a network of ${sizes.slice(1).join(', ')} on a batch of ${sizes[0]}`,
      backend,
      3.5,
      () => network(sizes),
      backend === 'gpu' ? jaxNetwork : undefined,
    ),
    ratioRow(`a mixture of ${components} Gaussians in ${dimensions} dimensions, ${points} points`, backend, 4, () =>
      mixture(points, components, dimensions),
    ),
    ratioRow(`the energy of ${count} bodies`, backend, 4, () => bodies(count)),
    ...(['temperature', 'conductivity'] as const).map((by) =>
      ratioRow(`${passes} passes of heat on ${side}², by ${by}`, backend, 6, () => heat(side, passes, by)),
    ),
  ];
}

export default {
  title: 'Gradients',
  note: 'All arrays are resident. `gradient` is the time of the value and the gradient together. On the GPU each gradient is awaited, and the values are queued ten at a time, so a round trip counts against the gradient alone. `value awaited` has one too.',
  seconds: 170,
  rows: (small) => (['gpu', 'wasm'] as const).flatMap((backend) => rowsOn(backend, small)),
} satisfies Suite;
