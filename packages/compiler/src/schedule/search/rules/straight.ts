/** Code without long loops waits for memory, so a thread takes items whose accesses join, repeat or overlap in time. */
import { type Pair, type Sketch, sketch, type Space } from '../space.js';

/** With more, arithmetic bounds the time, and several items' registers only leave fewer threads to do it. */
const FEW_DOUBLE_OPERATIONS = 4;

export function straightCode(space: Space): Sketch[] {
  const { traits, isFlat } = space;
  const { vectors, reuse, spreads, transposes } = traits;
  const along = (isFlat ? !spreads : vectors) ? 4 : 1;
  const across = isFlat ? 1 : transposes || reuse[1] > 0 ? 4 : 4 / along;
  const most = !vectors && traits.doubleOperations > FEW_DOUBLE_OPERATIONS ? 1 : Infinity;
  const threads: Pair = transposes ? [8, 16] : [32, isFlat ? 8 : 4];
  const otherThreads: Pair = [32, isFlat && !transposes ? 4 : 8];
  const otherItems = [2, 8].map((count): Pair => (isFlat ? [count, 1] : [along, count]));
  return [
    ...[threads, otherThreads].map((each) => sketch(each, space.filling(space.affordable([along, across], most)))),
    ...[...otherItems, [4, 1] as const].map((items) => sketch(threads, space.affordable(items))),
  ];
}
