/**
 * Which elements a kernel's items share, and what follows from it: totals become atomics, items that depend on each
 * other run in order, and what no proof decides is checked as it runs. As with bounds, a formula settles most calls.
 */
import type {
  Accumulated,
  Conflict,
  SharingSummary,
  Situation,
  Treatment,
  Verdict,
} from '../../../../format/src/contracts/sharing.js';
import type { InputValue } from '../../../../format/src/formula.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import type { Input } from '../../../../format/src/tree/nodes.js';
import { DIMENSIONS, needsUserGroups } from '../../ir/ids.js';
import type { Dimension, IrArray, IrKernel, Stmt } from '../../ir/nodes.js';
import { hasExpr, visitExprs } from '../../ir/walk.js';
import { assumedOf } from '../assumptions.js';
import { all, any, le, sub, toSteps, TYPICAL_LENGTH, TYPICAL_SCALAR, type Formula } from '../bounds/host.js';
import { proofsOf } from '../proofs.js';
import { ByPass, MOST_PASSES } from './by-pass.js';
import { Code } from './code.js';
import { Elements } from './elements.js';
import { neverMeet, Numbers, type Analyses } from './overlap.js';
import { Separation, type Among } from './separation.js';
import { loadsAmong } from './sources.js';
import type { Contested } from './stamps.js';
import { findTotals, type Total } from './totals.js';
import { Treatments } from './treatments.js';
import { Hazards, usesOf, type Use } from './uses.js';
import { findWitness } from './witness.js';

type Memory = Situation['memories'][number];

interface Pair {
  readonly a: Use;
  readonly b: Use;
  readonly hazard: 'atomic' | 'conflict';
  readonly among: Among;
}

/** Past this many pairs on one array, only a proof for all of them at once is tried. */
const MOST_PAIRS = 400;
/** What a build tries for a warning: few items, and fields that are too large to bring them together by chance. */
const WARNING_SIZE = 4;
const WARNING_SCALAR = 61;
const AMPLE_LENGTH = 2 ** 24;

export class Sharing {
  readonly #kernel: IrKernel;
  readonly #inputs: readonly Input[];
  readonly #code: Code;
  readonly #analyses: Analyses;
  readonly #uses: readonly Use[];
  /** An ordinary call. It steers the analysis, and no proof rests on it. */
  readonly #ordinary: Numbers;
  readonly #isGrouped: boolean;
  /** The dimensions whose ids it reads. */
  readonly #dimensions = new Set<Dimension>();
  readonly #hazards = new Map<string, { hazards: Hazards; pairs: Pair[] }>();
  readonly #proofs = new Map<Pair, Formula>();
  readonly #treatments: Treatments;
  /** The pairs that each treatment makes atomic or checks. */
  readonly #watched = new Map<Treatment, ReadonlySet<Pair>>();
  /** The totals that are atomics unless a call shows otherwise. */
  readonly #usual: ReadonlySet<Use>;
  #byPass: ByPass | undefined;

  constructor(kernel: IrKernel, inputs: readonly Input[]) {
    const proofs = proofsOf(kernel);
    const code = (this.#code = new Code(proofs.body, (array) => isRowBounds(inputs, array)));
    const elements = new Elements(proofs, inputs);
    [this.#kernel, this.#inputs] = [kernel, inputs];
    this.#analyses = {
      proofs,
      elements,
      separation: new Separation(proofs, elements),
      isWritten: (array) => code.written.has(array),
    };
    this.#isGrouped = needsUserGroups(kernel.body);
    visitExprs(
      kernel.body,
      (expr) => expr.kind === 'builtin' && code.sources.of(expr).has('id') && this.#dimensions.add(expr.dimension),
    );
    // Between barriers, an item may add others' elements to its own, as in a tree of sums.
    const gathers = ({ write, operand }: Total): boolean =>
      this.#isGrouped && loadsAmong(code.sources.of(operand)).some(({ array }) => array === write.array);
    this.#uses = usesOf(
      code,
      proofs.accesses,
      findTotals(code, !kernel.options.unchecked).filter((total) => !gathers(total)),
    );

    const numbers = (this.#ordinary = this.#example(TYPICAL_SCALAR, () => TYPICAL_SCALAR, TYPICAL_LENGTH));
    const shared = this.#ownPairs().filter(
      (pair) => pair.hazard === 'atomic' && !this.#isLikely(this.#proofOf(pair)) && !this.#neverMeet(pair, numbers),
    );
    // A loop in a kernel that cannot tell its items apart is the work of one item.
    const isAlone = ({ node, total }: Use): boolean =>
      this.#dimensions.size === 0 &&
      code.around(node as Stmt).some(({ kind }) => kind === 'loop') &&
      ![code.sources.controlOf(node as Stmt), code.sources.of(node.index), code.sources.of(total!.operand)].some(
        (each) => each.has('id'),
      );
    // `js` runs the usual code, and needs no check to keep the order of the items.
    this.#usual = new Set([...totalsIn(shared)].filter((use) => !use.total!.isChecked && !isAlone(use)));
    this.#treatments = new Treatments(kernel, code, this.#uses, inputs.length, this.#usual);
  }

  /** The kernel with a treatment, or with the usual atomics. */
  kernel(treatment?: Treatment): IrKernel {
    return this.#treatments.kernelFor(treatment);
  }

  /** The inputs that usually get atomics in place of stores. */
  get totalled(): number[] {
    return [...new Set([...this.#usual].flatMap(({ node }) => node.array.input ?? []))];
  }

  summary(): SharingSummary {
    const holds = this.#mayLackBarrier() ? 0 : all(...this.#writtenArrays().map((array) => this.#isAsUsual(array)));
    const aligned = this.#aligned();
    const { steps, indexOf } = toSteps([holds, aligned.holds]);
    const totals = this.#usual.size > 0 && ({ hasTotals: true } as const);
    return { steps, holds: indexOf(holds), aligned: aligned.inputs, areAligned: indexOf(aligned.holds), ...totals };
  }

  /** Whether items of one group may conflict with no barrier between. Only a call's own sizes can tell. */
  #mayLackBarrier(): boolean {
    if (!this.#isGrouped || this.#kernel.options.unchecked) return false;
    return this.#writtenArrays().some((array) => {
      const { hazards } = this.#hazardsOf([array]);
      const isOpen = (a: Use, b: Use): boolean =>
        hazards.between(a, b) === 'conflict' &&
        !this.#code.between(a.node, b.node).some(({ kind }) => kind === 'barrier') &&
        !this.#isLikely(this.#analyses.separation.owned([a, b], 'neighbours'));
      return hazards.uses.some((a, i) => hazards.uses.slice(i).some((b) => isOpen(a, b)));
    });
  }

  /** A conflict that any range of several items would have. A kernel that reads no id is meant for one item. */
  evidentConflict(): Conflict | undefined {
    if (this.#dimensions.size === 0 || this.#kernel.options.unchecked) return undefined;
    const { values, launch } = this.#example(WARNING_SIZE, (input) => WARNING_SCALAR + 6 * input, AMPLE_LENGTH);
    for (const array of this.#writtenArrays()) {
      if (!this.#isGrouped && this.#isLikely(this.#ownership(array))) continue;
      const { hazards, pairs } = this.#hazardsOf([array]);
      const isOpen = (pair: Pair): boolean => pair.hazard === 'conflict' && !this.#isLikely(this.#proofOf(pair));
      const search = { code: this.#code, values, launch, hazards, offsetOf: () => 0, neighboursOnly: true };
      const conflict =
        (this.#isGrouped || pairs.some(isOpen)) &&
        findWitness({ ...search, contentsOf: (each) => this.#contentsOf(each, values) });
      if (conflict) return conflict;
    }
    return undefined;
  }

  /** `consulted` gains the inputs whose values the verdict rests on. */
  decide({ values, launch, memories, tangled }: Situation, consulted: Set<number>): Verdict {
    const numbers = new Numbers(values, launch);
    const atomics = new Set<Use>();
    const contested: Contested[] = [];
    const totals: Accumulated[] = [];
    const watched: Pair[] = [];
    let mayConflict = false;
    for (const [arrays, memory] of this.#memoriesOf(memories)) {
      const offsetOf = ({ input }: IrArray): number => memory?.get(input!) ?? 0;
      const { hazards, pairs } = this.#hazardsOf(arrays);
      const inputs = arrays.flatMap(({ input, space }) => (space === 'global' ? input! : []));
      const rowsAreDistinct = !inputs.some((input) => tangled.includes(input));
      const isOwned = arrays.length === 1 && rowsAreDistinct && numbers.of(this.#ownership(arrays[0])) === 1;
      const open = (isOwned ? [] : pairs).filter((pair) => {
        if (pairs.length > MOST_PAIRS) return true;
        const offset = offsetOf(pair.b.node.array) - offsetOf(pair.a.node.array);
        const isPlain = pair.a.node.array === pair.b.node.array && rowsAreDistinct;
        return (
          !(isPlain && numbers.of(this.#proofOf(pair)) === 1) &&
          !this.#neverMeet(pair, numbers, offset, rowsAreDistinct)
        );
      });
      const own = totalsIn(open.filter(({ hazard }) => hazard === 'atomic'));
      watched.push(...open);
      for (const use of own) atomics.add(use);
      const conflicts = open.filter(({ hazard }) => hazard === 'conflict');
      if (!conflicts.some(({ a, b }) => own.has(a) && own.has(b))) totals.push(...sitesOf(own, hazards.uses));
      mayConflict ||= conflicts.length > 0;
      if (this.#kernel.options.unchecked || (conflicts.length === 0 && (isOwned || !this.#isGrouped))) continue;

      const search = { code: this.#code, values, launch, hazards, offsetOf, neighboursOnly: false };
      const conflict = findWitness({ ...search, contentsOf: (array) => this.#contentsOf(array, values) });
      if (conflict) {
        values.forEach((_, input) => consulted.add(input));
        return { conflict, mayConflict: true, totals };
      }
      if (conflicts.length > 0) contested.push({ inputs, pairs: conflicts.map(({ a, b }) => [a, b]) });
    }
    for (const input of numbers.consulted) consulted.add(input);
    const treatment = this.#treatments.of(atomics, contested);
    if (treatment) this.#watched.set(treatment, new Set(watched));
    return { treatment, mayConflict: mayConflict || !!treatment?.isChecked, totals };
  }

  /** Whether an earlier verdict is safe for this call too: each pair is proven or checked. It is much quicker than `decide`. */
  covers({ treatment }: Verdict, { values, launch, memories, tangled }: Situation): boolean {
    const watched = this.#watched.get(treatment!)!;
    const numbers = new Numbers(values, launch);
    const isSafe = (pair: Pair): boolean => watched.has(pair) || numbers.of(this.#proofOf(pair)) === 1;
    return memories.length + tangled.length === 0 && this.#ownPairs().every(isSafe);
  }

  #contentsOf(array: IrArray, values: readonly InputValue[]): ArrayLike<number> | undefined {
    return isRowBounds(this.#inputs, array) ? (values[array.input!] as ArrayLike<number>) : undefined;
  }

  /** A call with `size` items along each dimension that the kernel uses. Its rows are square. */
  #example(size: number, scalarOf: (input: number) => number, length: number): Numbers {
    const extent = DIMENSIONS.map((d) => (d === 0 || this.#dimensions.has(d) ? size : 1)) as [number, number, number];
    const values = this.#inputs.map(({ shape }, input): InputValue => {
      if (shape === 'rowBounds')
        return Array.from({ length: 2 * WARNING_SCALAR }, (_, i) =>
          i % 2 ? WARNING_SCALAR : (i / 2) * WARNING_SCALAR,
        );
      return shape === 'number' ? scalarOf(input) : shape === 'boolean' ? 0 : { length };
    });
    return new Numbers(values, { size: extent, localSize: extent, start: [0, 0, 0], end: extent, passes: 1 });
  }

  #isLikely(formula: Formula): boolean {
    return this.#ordinary.of(formula) === 1;
  }

  #writtenArrays(): IrArray[] {
    return [...new Set(this.#uses.filter((use) => use.writes).map(({ node }) => node.array))];
  }

  #memoriesOf(memories: readonly Memory[]): [IrArray[], Memory?][] {
    const arrays = [...new Set(this.#uses.map(({ node }) => node.array))];
    const written = this.#writtenArrays();
    const shared = memories.map((memory): [IrArray[], Memory] => [
      arrays.filter(({ input }) => memory.has(input!)),
      memory,
    ]);
    const alone = written.filter(({ input }) => !memories.some((memory) => memory.has(input!)));
    return [
      ...alone.map((array): [IrArray[]] => [[array]]),
      ...shared.filter(([each]) => each.some((array) => written.includes(array))),
    ];
  }

  #ownPairs(): Pair[] {
    return this.#writtenArrays().flatMap((array) => this.#hazardsOf([array]).pairs);
  }

  /** The pairs that matter, of the accesses to arrays that share memory. Barriers are trusted to order a group's own items. */
  #hazardsOf(arrays: readonly IrArray[]): { hazards: Hazards; pairs: Pair[] } {
    const uses = this.#uses.filter(({ node }) => arrays.includes(node.array));
    const key = uses.map((use) => this.#uses.indexOf(use)).join();
    if (!this.#hazards.has(key)) {
      const hazards = new Hazards(this.#code, uses);
      const isLocal = arrays[0].space === 'group';
      const pairs = uses.flatMap((a, i) =>
        uses.slice(i).flatMap((b): Pair | [] => {
          const hazard = hazards.between(a, b);
          if (hazard === 'none' || (hazard === 'conflict' && (isLocal || this.#kernel.options.unchecked))) return [];
          return {
            a,
            b,
            hazard,
            among: isLocal ? 'neighbours' : hazard === 'conflict' && this.#isGrouped ? 'groups' : 'items',
          };
        }),
      );
      this.#hazards.set(key, { hazards, pairs });
    }
    return this.#hazards.get(key)!;
  }

  /** Holds where each element of an array that could matter is one item's own. */
  #ownership(array: IrArray): Formula {
    const { hazards, pairs } = this.#hazardsOf([array]);
    const uses = this.#isGrouped ? hazards.uses : [...new Set(pairs.flatMap(({ a, b }) => [a, b]))];
    if (uses.length === 0) return 1;
    const among = array.space === 'group' ? 'neighbours' : 'items';
    const asWritten = this.#analyses.separation.owned(uses, among);
    // A walk over a `subarray` shows its length only where its ends are taken to lie inside the array.
    const assumed = this.#isLikely(asWritten) ? undefined : assumedOf(this.#kernel);
    const accesses = assumed?.proofs.accesses.filter(({ node }) => node.array === array);
    if (!assumed || !accesses?.length) return asWritten;
    const separation = new Separation(assumed.proofs, new Elements(assumed.proofs, this.#inputs));
    return any(asWritten, all(assumed.holds, separation.owned(accesses, among)));
  }

  #proofOf(pair: Pair): Formula {
    return getOrAdd(this.#proofs, pair, () => {
      const { separation } = this.#analyses;
      const { a, b, among } = pair;
      const owned = separation.owned(a === b ? [a] : [a, b], among);
      return a === b ? any(owned, a.knowledge.dead) : any(owned, separation.apart(a, b));
    });
  }

  #neverMeet({ a, b, among }: Pair, numbers: Numbers, offset = 0, rowsAreDistinct = true): boolean {
    const ignoresWrapping = a !== b && a.kind === 'total' && b.kind === 'total';
    const question = { among, offset, rowsAreDistinct, ignoresWrapping };
    if (neverMeet(this.#analyses, numbers, a, b, question)) return true;
    const { passes } = numbers.launch;
    const readsPass = (): boolean =>
      hasExpr(this.#kernel.body, (expr) => expr.kind === 'builtin' && expr.name === 'passId');
    if (passes === 1 || passes > MOST_PASSES || a.isIndirect || b.isIndirect || !readsPass()) return false;
    return (this.#byPass ??= new ByPass(this.#kernel, this.#inputs, this.#analyses)).neverMeet(numbers, a, b, question);
  }

  /** Holds at a call that needs just the array's usual atomics, no more and no fewer. */
  #isAsUsual(array: IrArray): Formula {
    const { pairs } = this.#hazardsOf([array]);
    const isAtomic = (use: Use): boolean => use.kind === 'atomic' || this.#usual.has(use);
    const needed = pairs.filter(({ a, b, hazard }) => hazard === 'conflict' || !isAtomic(a) || !isAtomic(b));
    const calledFor = [...this.#usual]
      .filter(({ node }) => node.array === array)
      .map((use) => this.#isEvidentlyShared(use));
    if (needed.length === 0) return all(...calledFor);
    const ownership = this.#ownership(array);
    const isSettled = (!this.#isGrouped && this.#isLikely(ownership)) || needed.length > MOST_PAIRS;
    const pairwise = isSettled ? 0 : all(...needed.map((pair) => this.#proofOf(pair)));
    return all(this.#isLikely(pairwise) ? pairwise : ownership, ...calledFor);
  }

  /** Holds where several items run, and a total's index comes from data, or leaves out an id. */
  #isEvidentlyShared(use: Use): Formula {
    const { proofs, elements, separation } = this.#analyses;
    const unknowns = elements.subscriptsOf(use).flatMap(({ form }) => form.terms.map(({ unknown }) => unknown));
    const isPlain = unknowns.every((unknown) => !proofs.derivations.has(unknown));
    const isLeftOut = (d: Dimension): boolean => isPlain && !separation.idsOf(d).some((id) => unknowns.includes(id));
    const dimensions = DIMENSIONS.filter((d) => use.isIndirect || use.isTabled || this.#isGrouped || isLeftOut(d));
    return any(...dimensions.map((d) => le(1, sub(proofs.ids[d].range.high, proofs.ids[d].range.low))));
  }

  /** Inputs that may be one array, since each element would still be one item's own, and the formula for that. */
  #aligned(): { inputs: number[]; holds: Formula } {
    const globals = this.#uses.filter(({ node }) => node.array.space === 'global');
    const arrays = [...new Set([...globals.filter((use) => use.writes), ...globals].map(({ node }) => node.array))];
    let found: { inputs: number[]; holds: Formula } = { inputs: [], holds: 0 };
    for (const { input } of this.#usual.size === 0 ? arrays : []) {
      const inputs = [...found.inputs, input!];
      const holds = this.#analyses.separation.owned(
        globals.filter(({ node }) => inputs.includes(node.array.input!)),
        'items',
      );
      if (this.#isLikely(holds)) found = { inputs, holds };
    }
    return found.inputs.length > 1 ? found : { inputs: [], holds: 0 };
  }
}

function isRowBounds(inputs: readonly Input[], { input }: IrArray): boolean {
  return input !== undefined && inputs[input].shape === 'rowBounds';
}

function totalsIn(pairs: readonly Pair[]): Set<Use> {
  return new Set(pairs.flatMap(({ a, b }) => [a, b]).filter(({ kind }) => kind === 'total'));
}

function sitesOf(totals: ReadonlySet<Use>, uses: readonly Use[]): Accumulated[] {
  return [...new Set([...totals].map(({ node }) => node.array))].map((array) => ({
    input: array.input!,
    sites: [...totals].flatMap(({ site, total }) => [site, ...[...total!.olds].flatMap(({ at }) => at ?? [])]),
    others: uses.filter((use) => !totals.has(use)).map(({ site }) => site),
  }));
}

const analysed = new WeakMap<IrKernel, Sharing>();

export function sharingOf(kernel: IrKernel, inputs: readonly Input[]): Sharing {
  return getOrAdd(analysed, kernel, () => new Sharing(kernel, inputs));
}
