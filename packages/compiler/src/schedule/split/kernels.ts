/** Builds the kernels in which teams run items: one, or one for each phase where several groups share an item. */
import type { Tiling } from '../../../../format/src/contracts/schedule.js';
import { allOf, BARRIER, builtin, declare, int, op, read, TRUE, variable } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { replaceBuiltins } from '../../ir/ids.js';
import { constantTrips } from '../../ir/loops.js';
import type { Block, Expr, IrArray, IrKernel, Label, Stmt } from '../../ir/nodes.js';
import { listNames, plural } from '../../loops/context.js';
import { ItemAnalysis } from '../../loops/item-analysis.js';
import { type Counted, rewriteCounted } from '../../loops/iterations.js';
import { lengthen } from '../../loops/lengthen.js';
import type { Carried } from '../../loops/parallel/carrying.js';
import { simplifyBlock } from '../../simplify/index.js';
import { improveThread } from '../apply.js';
import { Reduction } from '../atomics/reduce.js';
import { type AtomicGroup, findTargets } from '../atomics/reducible.js';
import type { GpuContext } from '../context.js';
import { Grid } from '../grid.js';
import { improveItem } from '../item.js';
import type { PassLog } from '../pass-log.js';
import type { Scheduled } from '../scheduled.js';
import { Faults } from './faults.js';
import { type Mailboxes, ProgramBuilder } from './program.js';
import { holdRows, ownArrays, type Rows } from './rows.js';
import { dealingOf, hasVectors, isLight, VECTOR } from './shared-loop.js';
import { Flattener } from './steps.js';
import { parallelItem, parallelLoops, type Survey, wordsToMerge } from './survey.js';
import { TeamArrays } from './team-arrays.js';
import { Group, indexBySubgroup, lanesFor, Team } from './team.js';

/** Group memory for the bins of atomics. Teams come in many groups, each of which must clear and flush its own. */
export const BIN_BYTES = 2048;
/** How many iterations of a loop inside a shared one run between its tests. */
const INNER_UNROLL = 8;

/** An item for a team. */
export interface Task {
  readonly ids: readonly Expr[];
  readonly exists: Expr;
  /** Where several groups share it. */
  readonly spread?: { readonly part: Expr; readonly parts: Expr; readonly first: Expr; readonly mailboxes: Mailboxes };
}

/** Teams of one size, and the tasks that they get. */
export interface Tier {
  readonly threads: number;
  readonly isAcross?: boolean;
  /** Whether its tasks have a `spread`. */
  readonly spreads: boolean;
  /** `run` gives the code for a task. All of a group must reach it together. */
  tasks(team: Team, run: (task: Task) => Block): Block;
}

export class TeamKernels {
  readonly #held = new Set<IrArray>();
  readonly #item: Block;
  readonly #loops: ReadonlyMap<Label, Carried>;
  readonly #arrays: TeamArrays;
  readonly #faults: Faults;
  readonly #targets: readonly AtomicGroup[];
  readonly #context: GpuContext;

  constructor(
    private readonly kernel: IrKernel,
    private readonly survey: Survey,
    private readonly groupSize: number,
    private readonly unroll: number,
    context: GpuContext,
    private readonly passes: PassLog,
  ) {
    // Their barriers are where they must be, as those of a kernel that arranges its own groups are.
    this.#context = { ...context, userGroups: true };
    this.#arrays = new TeamArrays(parallelItem(survey), survey.arrays);
    const clearing = this.#arrays.clearing.map((label): [Label, Carried] => [label, { totals: [], selections: [] }]);
    this.#loops = new Map([...parallelLoops(survey), ...clearing]);
    const item = rewriteCounted(this.#arrays.item, ({ loop }) => {
      const inner =
        this.#loops.has(loop.label) && context.enabled('lengthen') && lengthen(loop.body, context, 1, INNER_UNROLL);
      return typeof inner === 'object' ? [{ ...loop, body: inner.body }] : undefined;
    });
    const found = context.enabled('reduce') ? findTargets(item, this.#context) : '';
    const isCombined = typeof found !== 'string' && found.targets.every(({ atomics }) => atomics.length > 0);
    this.#item = isCombined ? found.body : item;
    // Only a total that all items share can wait in a thread for its end.
    this.#targets = isCombined
      ? found.targets.map((each) => (each.cell?.ids.length ? { ...each, cell: undefined } : each))
      : [];
    this.#faults = new Faults(this.#item);
  }

  /** Whether a group gains by taking many tasks. */
  get keepsTotals(): boolean {
    return this.#reduction().spansTiles;
  }

  /** The clause that ends their note. */
  describe(tiers: readonly Tier[]): string {
    const lanes = this.#lanes(tiers);
    const ways = [
      lanes > 1 && 'subgroups',
      tiers.some(({ threads }) => threads > lanes) && 'group memory',
      tiers.some(({ spreads }) => spreads) && 'a further dispatch',
    ];
    const held = this.#held.size > 0 ? `; ${listNames(this.#held)} kept in registers` : '';
    const { loops, arrays } = this.survey;
    const common = arrays.length > 0 ? `; ${listNames(arrays)} kept in group memory` : '';
    return `${plural(loops.size, 'loop')}, combined through ${ways.filter(Boolean).join(' and ')}${held}${common}`;
  }

  /** `tilingOf` is told the phase, and whether any but an item's first group has work in it. */
  build(tiers: readonly Tier[], tilingOf: (phase: number, isSpread: boolean) => Tiling): Scheduled[] {
    const kernels: Scheduled[] = [];
    for (let phase = 0, left = tiers; left.length > 0; phase++) {
      const head: Stmt[] = [];
      const lanes = this.#lanes(left);
      const thread = lanes > 1 ? indexBySubgroup(head) : builtin('threadIndex');
      const words = wordsToMerge(this.survey);
      const group = new Group(this.groupSize, thread, lanes, words);
      const place = this.#arrays.placeFor(this.groupSize / Math.min(...left.map(({ threads }) => threads)));
      const built = left.map((tier) => this.#tier(tier, group, phase));
      const reduction = this.#reduction();
      const tasks = [
        ...head,
        ...reduction.opening,
        ...reduction.finish(built.flatMap(({ code, team }) => place(code, team.index))),
        ...reduction.closing,
      ];
      if (reduction.text) this.passes.note('reduce', true, reduction.text);
      const improved = improveItem(simplifyBlock(this.#faults.aroundThread(tasks)), this.#context, this.passes);
      kernels.push({
        kernel: { ...this.kernel, body: improveThread(improved, this.#context, this.passes) },
        workgroupSize: [this.groupSize, 1, 1],
        tiling: tilingOf(phase, built[0].hasLoop),
        notes: [],
        alternatives: [],
      });
      kernels.push(...reduction.followers(this.kernel));
      left = left.filter((_, i) => built[i].hasSuccessor);
    }
    return kernels;
  }

  #lanes(tiers: readonly Tier[]): number {
    const usable = wordsToMerge(this.survey) > 0 && !tiers.some(({ isAcross }) => isAcross);
    return usable ? lanesFor(this.groupSize, this.#context.device) : 1;
  }

  #reduction(): Reduction {
    const { shape, axes } = this.#context;
    return new Reduction(this.#targets, new Grid(shape, axes, [this.groupSize, 1, 1]), this.#context, BIN_BYTES);
  }

  #tier(tier: Tier, group: Group, phase: number): { code: Block; team: Team; hasLoop: boolean; hasSuccessor: boolean } {
    const head: Stmt[] = [];
    const team = new Team(group, tier.threads, tier.isAcross === true, head);
    const context = this.#context;
    const slotsFor = (trips: number): number => VECTOR * Math.ceil(trips / (VECTOR * team.size));
    const held = tier.spreads
      ? { item: this.#item, rows: new Map() as Rows }
      : holdRows(this.#item, this.#loops, context, slotsFor);
    for (const row of held.rows.keys()) this.#held.add(row);
    const lengths = [...ownArrays(this.#item, this.#loops, context).rows, ...held.rows];
    const rows = new Map(lengths.map(([row, trips]) => [row, { ...row, length: int(slotsFor(trips)) }]));

    const analysis = new ItemAnalysis(held.item, context);
    const shared = [...analysis.loops.values()].filter(({ loop }) => this.#loops.has(loop.label));
    const lanesOf = (counted: Counted): number => {
      // The loops that use a row must deal their iterations alike.
      const alike = shared.filter(
        (other) => other === counted || (rows.size > 0 && constantTrips(other) === constantTrips(counted)),
      );
      const joins =
        !tier.isAcross && context.enabled('vectorise') && alike.some((each) => hasVectors(each, analysis, context));
      return joins && alike.every(({ loop }) => isLight(loop.body)) ? VECTOR : 1;
    };
    const lanes = new Map(shared.map((counted) => [counted.loop.label, lanesOf(counted)]));

    let builder!: ProgramBuilder;
    const code = tier.tasks(team, ({ ids, exists, spread }) => {
      const [isLeader, hasWork] = [variable('isLeader', 'bool'), variable('hasWork', 'bool')];
      const isFirstGroup = spread ? op('eq', spread.part, int(0)) : TRUE;
      const flattener = new Flattener(this.#loops, analysis, this.#faults, read(isLeader));
      builder = new ProgramBuilder({
        team,
        spread: spread && { ...spread, phase },
        exists: read(hasWork),
        isLeader: read(isLeader),
        isSound: flattener.isSound,
        faults: this.#faults,
        memory: context.memory,
        rows,
        dealingOf: (counted) => dealingOf(counted, lanes.get(counted.loop.label)!, this.unroll),
      });
      const program = builder.build(flattener.flatten(exists === TRUE && !spread ? TRUE : read(hasWork)));
      const item = replaceBuiltins(this.#faults.aroundItem(program, context.itemOf?.(ids) ?? ids), { globalId: ids });
      return [
        declare(isLeader, allOf([op('eq', team.member, int(0)), isFirstGroup])),
        declare(hasWork, allOf([exists, builder.hasLoop ? TRUE : isFirstGroup])),
        ...cloneBlock(item),
        // The next task clears the same memory.
        ...(this.survey.arrays.length > 0 ? [BARRIER] : []),
      ];
    });
    return { code: [...head, ...code], team, hasLoop: builder.hasLoop, hasSuccessor: builder.hasSuccessor };
  }
}
