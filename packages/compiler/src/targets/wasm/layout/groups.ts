/** Lays out a kernel with barriers or local arrays: one thread runs a whole group, stretch by stretch. */
import { LARGEST_GANG } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { builtin, int, op } from '../../../ir/build.js';
import { DIMENSIONS, normaliseIds, replaceBuiltins } from '../../../ir/ids.js';
import type { Block, IrKernel } from '../../../ir/nodes.js';
import { rewriteStmts, someStmt, visitStmts } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import { splitAtBarriers } from '../../../schedule/barriers/split.js';
import { uniformBarriers } from '../../../schedule/barriers/uniform.js';
import { splitAgreedRounds } from './agreed-rounds.js';
import { chooseSchedule, longAxesFirst } from './choose-schedule.js';
import { ALONE, gangsOf, type GangShape } from './gang-shape.js';
import { trustChecks, withStableSums } from './item.js';
import type { Layout } from './layout.js';

export type Grouped = Pick<Layout, 'versions' | 'axes' | 'unit' | 'localSize' | 'gangShapes'>;

export async function inGroups(
  kernel: IrKernel,
  localSize: Triple,
  mostItemsFor: (body: Block) => number,
): Promise<Grouped> {
  const stable = { ...kernel, body: await withStableSums(kernel, kernel.body, 'tests') };
  const split = splitAtBarriers(uniformBarriers(stable), localSize).body;
  const globalId = DIMENSIONS.map((d) =>
    op('add', op('mul', builtin('groupId', d), int(localSize[d])), builtin('localId', d)),
  );
  const named = replaceBuiltins(normaliseIds(split, { localSize }, true), { globalId });

  // A group keeps its items' values side by side along the first dimension.
  const axes = longAxesFirst(DIMENSIONS, localSize);
  const [across] = axes;
  const room = { id: 'localId', axes, extent: localSize } as const;
  const checked = kernel.options.unchecked ? named : trustChecks(named);
  const evened = rewriteStmts(checked, (stmt) =>
    stmt.kind === 'eachItem' ? { ...stmt, body: splitAgreedRounds(stmt.body, { id: 'localId', across }) } : stmt,
  );
  const { body } = await linkLibrary({ ...kernel, body: evened }, 'wasm');
  const gangShapes = new Map<Block, readonly GangShape[]>();
  visitStmts(body, (stmt) => {
    if (stmt.kind !== 'eachItem') return;
    const choice = chooseSchedule(stmt.body, { ...room, mostItems: Math.min(LARGEST_GANG, mostItemsFor(stmt.body)) });
    const runsAlone = choice.favourite === 'alone' || someStmt(stmt.body, ({ kind }) => kind === 'log');
    gangShapes.set(stmt.body, runsAlone ? [ALONE] : gangsOf(choice.schedule, 'localId'));
  });
  return { versions: [{ gangShape: ALONE, body }], axes, unit: [1, 1, 1], localSize, gangShapes };
}
