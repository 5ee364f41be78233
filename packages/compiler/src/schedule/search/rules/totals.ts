/** Reshapes the other rules' sketches, so that as many atomic updates as can be meet in one thread or one group. */
import { powerOfTwoAbove } from '../../../../../format/src/contracts/schedule.js';
import { MAX_CARRIED, type Pair, type Sketch, type Space } from '../space.js';

const REDUCING_GROUPS = 512;
/** Items that weigh this much together hide their wait for memory. More would only take the driver longer to compile. */
const ITEMS_WEIGHT = 1280;

export function forTotals(sketches: readonly Sketch[], space: Space): Sketch[] {
  const { targets, context, traits, isFlat } = space;
  const dependsOn = (axis: number): boolean => targets.some(({ cell }) => cell?.ids.includes(context.axes[axis]));
  const plain = !traits.hasUniformLoops && !traits.divergent;
  const [first] = sketches;
  if (dependsOn(0) || dependsOn(1)) {
    const unstaged = { ...first, loop: { ...first.loop, staged: 0 } };
    const lines = (count: number): Sketch =>
      dependsOn(0)
        ? { ...unstaged, threads: [256, 1], items: space.affordable([1, dependsOn(1) ? 1 : 2 * count]) }
        : { ...unstaged, threads: [128, 1], items: space.affordable([count, 1]) };
    return plain || (dependsOn(0) && dependsOn(1)) ? [lines(32), lines(8)] : [...sketches, lines(1)];
  }

  // Each group clears and flushes all its bins, so it should have several updates for each.
  const bins = Math.max(1, ...targets.map((target) => (target.cell ? 1 : context.memory.capacityOf(target.array))));
  const repaying = powerOfTwoAbove(Math.min(space.count, 2 ** 30) / (4 * bins));
  // Long items need more groups, for the device to share them out evenly.
  const groups = Math.max(32, Math.min(REDUCING_GROUPS * (plain ? 1 : 8), repaying));
  const threads: Pair = plain ? [32, 8] : [first.threads[0], first.threads[1]];
  // An item that waits for its number holds its values in registers.
  const held = targets
    .flatMap(({ deferral }) => deferral?.sites ?? [])
    .reduce((sum, site) => sum + site.parameters.length + 1, 0);
  const items = powerOfTwoAbove(Math.min(16, Math.floor(MAX_CARRIED / held), Math.floor(ITEMS_WEIGHT / traits.weight)));
  const best = { ...first, threads, groups, items: plain && isFlat ? space.filling([items, 1]) : first.items };
  const shorter = plain && isFlat ? [{ ...best, items: space.affordable([4, 1]) }] : [];
  const keepsTotals = targets.some(
    (target) => !target.deferral && (target.cell || 4 * bins <= context.device.maxGroupBytes),
  );
  return [
    best,
    ...shorter,
    ...(keepsTotals ? [2, 8].map((factor) => ({ ...best, groups: groups * factor })) : []),
    ...(plain ? [] : sketches.slice(1, 3)).map((each) => ({ ...each, groups })),
  ];
}
