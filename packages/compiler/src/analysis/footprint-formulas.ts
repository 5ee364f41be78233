import type { FootprintFormulas } from '../../../format/src/footprint.js';
import type { Assumed } from './assumptions.js';
import { all, any, sub, toSteps, type Formula } from './bounds/host.js';
import type { Proofs } from './proofs.js';

/** What one version of a kernel touches, at a dispatch that `runs` it. */
function accessesOf({ touches, sureStores, ids }: Proofs, runs: Formula) {
  return {
    touches: touches.map((touch) => ({ ...touch, dead: any(touch.dead, sub(1, runs)) })),
    stores: sureStores
      .filter(({ index, repeats }) => index.terms.every(({ unknown }) => ids.includes(unknown) || repeats.has(unknown)))
      .map((store) => ({ ...store, premise: all(store.premise, runs), ids })),
  };
}

export function footprintFormulas(proofs: Proofs, assumed?: Assumed): FootprintFormulas {
  const versions = assumed
    ? [accessesOf(assumed.proofs, assumed.holds), accessesOf(proofs, sub(1, assumed.holds))]
    : [accessesOf(proofs, 1)];
  const touches = versions.flatMap((version) => version.touches);
  const stores = versions.flatMap((version) => version.stores);
  const { steps, indexOf } = toSteps([
    ...touches.flatMap(({ dead, low, high }) => [dead, low, high]),
    ...stores.flatMap(({ premise, index, repeats }) => [
      premise,
      index.constant,
      ...index.terms.map(({ coefficient }) => coefficient),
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
    stores: stores.map(({ input, premise, index, repeats, ids }) => [
      input,
      indexOf(premise),
      indexOf(index.constant),
      index.terms.map(({ unknown, coefficient: stride }) =>
        ids.includes(unknown)
          ? [indexOf(stride), ids.indexOf(unknown)]
          : [indexOf(stride), -1, indexOf(repeats.get(unknown)!)],
      ),
      [...repeats.values()].map(indexOf),
    ]),
  };
}
