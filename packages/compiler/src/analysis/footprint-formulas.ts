import type { FootprintFormulas } from '../../../format/src/footprint.js';
import { toSteps } from './bounds/host.js';
import type { Proofs } from './proofs.js';

export function footprintFormulas({ touches, sureStores, ids }: Proofs): FootprintFormulas {
  const stores = sureStores.filter(({ index, repeats }) =>
    index.terms.every(([unknown]) => ids.includes(unknown) || repeats.has(unknown)),
  );
  const { steps, indexOf } = toSteps([
    ...touches.flatMap(({ dead, low, high }) => [dead, low, high]),
    ...stores.flatMap(({ premise, index, repeats }) => [
      premise,
      index.constant,
      ...index.terms.map(([, coefficient]) => coefficient),
      ...repeats.values(),
    ]),
  ]);
  return {
    steps,
    touches: touches.map(({ input, reads, writes, dead, low, high }) => [
      input,
      reads,
      writes,
      indexOf(dead),
      indexOf(low),
      indexOf(high),
    ]),
    stores: stores.map(({ input, premise, index, repeats }) => [
      input,
      indexOf(premise),
      indexOf(index.constant),
      index.terms.map(([unknown, stride]) =>
        ids.includes(unknown)
          ? [indexOf(stride), ids.indexOf(unknown)]
          : [indexOf(stride), -1, indexOf(repeats.get(unknown)!)],
      ),
      [...repeats.values()].map(indexOf),
    ]),
  };
}
