/** Sorts a kernel's accesses to shared memory by what they mean for other items, and says which pairs could conflict. */
import { isCombining } from '../../ir/atomics.js';
import type { Expr, Load, Site, Stmt, Store } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { exprsOf, operandsOf, writes } from '../../ir/walk.js';
import type { Reached } from '../proofs.js';
import { isWrite, type Code, type Write } from './code.js';
import { isShared, isUniform, loadsAmong } from './sources.js';
import type { Total } from './totals.js';

export interface Use extends Reached {
  readonly node: Load | Write;
  readonly kind: 'load' | 'store' | 'total' | 'atomic';
  readonly writes: boolean;
  readonly site: Site;
  readonly total?: Total;
  /** Its index follows from an array's contents. */
  readonly isIndirect: boolean;
  /** Its index follows from a table that all items read alike. */
  readonly isTabled: boolean;
}

/**
 * What it means if two items reach one element through a pair of uses: nothing, that totals must be
 * atomic, or that the order of the items matters.
 */
export type Hazard = 'none' | 'atomic' | 'conflict';

export function usesOf(code: Code, accesses: readonly Reached[], totals: readonly Total[]): Use[] {
  const olds = new Set(totals.flatMap((total) => [...total.olds]));
  return accesses.flatMap((access): Use | [] => {
    const node = access.node as Load | Write;
    const site = node.at ?? code.statementOf(node).at;
    if (!isShared(node.array) || !site || (node.kind === 'load' && olds.has(node))) return [];
    const total = totals.find(({ write }) => write === node);
    const [isIndirect, isTabled] = (['data', 'table'] as const).map((source) =>
      code.sources.of(node.index).has(source),
    );
    return {
      ...access,
      node,
      kind: total ? 'total' : node.kind,
      writes: writes(node),
      site,
      total,
      isIndirect,
      isTabled,
    };
  });
}

/** The uses of one stretch of memory, through any of the arrays that lie in it. */
export class Hazards {
  readonly #unordered = new Set<Use>();
  readonly #guards = new Set<Use>();
  readonly #previews: ReadonlySet<Use>;
  /** Every write stores the one value that marks an element, such as a flag's or a frontier's. */
  readonly #onlyMarks: boolean;

  constructor(
    private readonly code: Code,
    readonly uses: readonly Use[],
  ) {
    const written = uses.filter((use) => use.writes);
    const loads = uses.filter(({ kind }) => kind === 'load');
    this.#onlyMarks =
      written.every((use) => this.#haveOneValue(use, written[0])) ||
      written.every((use) => this.#passesOnLevel(use, loads));
    const updates = (reader: Use, writer: Use): boolean => {
      const [load, write] = [reader.node, writer.node];
      if (writer.kind === 'store' && (this.#sharesKey(reader, writer) || this.#movesInPlace(reader, writer)))
        return true;
      const behind = [
        code.sources.controlOf(write as Write),
        ...exprsOf(write as Write).map((expr) => code.sources.of(expr)),
      ];
      return (
        code.same(load.index, write.index) ||
        (behind.some((each) => each.has(load as Load)) && code.mayBeSame(load.index, write.index))
      );
    };
    for (const use of this.#isScratch(loads) ? [] : uses) {
      const partners =
        use.kind === 'load' ? written.filter(({ kind }) => kind !== 'atomic') : use.kind === 'store' ? loads : [];
      const isUpdate =
        use.kind === 'total' || partners.some((other) => (use.writes ? updates(other, use) : updates(use, other)));
      // What only stores through a table pays nothing, but a stencil in place with a table of offsets is checked.
      const isFromData = use.isIndirect || (use.isTabled && loads.length === 0);
      if (isFromData && !isUpdate) this.#unordered.add(use);
    }
    this.#previews = new Set(loads.filter((load) => this.#previewsAtomic(load)));
    if (this.#onlyMarks) for (const load of loads) if (this.#onlyGuardsMark(load, written)) this.#guards.add(load);
  }

  between(a: Use, b: Use): Hazard {
    if (!a.writes && !b.writes) return 'none';
    const isAtomic = ({ kind }: Use): boolean => kind === 'total' || kind === 'atomic';
    if (a.kind === 'atomic' && b.kind === 'atomic') return 'none';
    if (isAtomic(a) && isAtomic(b)) return a.kind === b.kind && !commute(a, b) ? 'conflict' : 'atomic';
    if ([a, b].some((use) => this.#unordered.has(use) || this.#guards.has(use))) return 'none';
    if ([a, b].some((use) => this.#previews.has(use)) && [a, b].some(({ kind }) => kind === 'atomic')) return 'none';
    if (a.writes && b.writes) return this.#haveOneValue(a, b) || this.#areGuardedMarks ? 'none' : 'conflict';
    // A search may lower a distance, or mark a neighbour, while its owner looks at it.
    const write = a.writes ? a : b;
    const read = a.writes ? b : a;
    const converges = write.total?.op === 'min' || write.total?.op === 'max' || this.#areGuardedMarks;
    return write.isIndirect && !read.isIndirect && converges ? 'none' : 'conflict';
  }

  get #areGuardedMarks(): boolean {
    return this.#onlyMarks && this.#guards.size > 0;
  }

  /** Whether an item may store where it loads, as in the bucket of one key, though the indexes are not written alike. */
  #sharesKey({ node: load }: Use, { node: write, isIndirect }: Use): boolean {
    const { code } = this;
    if (!isIndirect) return false;
    const [first, second] = [load, write].map(({ index }) => code.keysIn(index));
    // Where the array holds its own indexes, as a forest does, one key leads to any element.
    const followsLinks = this.uses.some(({ node }) => node.kind === 'load' && [...first, ...second].includes(node));
    if (followsLinks) return false;
    // A search, as for a free slot, has looked at the element that it finds.
    if (code.sources.of(write.index).has(load as Load)) return true;
    const hasKey = first.some((a) =>
      second.some((b) => a === b || ('index' in a && 'index' in b && code.sameElement(a, b))),
    );
    return hasKey && !this.#onlyMarks && !code.distance(load.index, write.index);
  }

  /** `a[i] = a[p[i]]`, or the reverse. Around a cycle, items that run at once give what no order of them does. */
  #movesInPlace(reader: Use, writer: Use): boolean {
    const { code } = this;
    const { sources } = code;
    const write = writer.node as Store;
    return (
      reader.isIndirect !== writer.isIndirect &&
      code.strip(write.value) === reader.node &&
      !sources.controlOf(write).has('data') &&
      [reader.node, write].every(({ index }) => loadsAmong(sources.of(index)).length === 0)
    );
  }

  /** Whether every item clears the same elements, writes some, and then reads. */
  #isScratch(loads: readonly Use[]): boolean {
    const { code } = this;
    if (!this.uses.some((use) => use.writes && use.isIndirect)) return false;
    const clearing = this.uses.flatMap(({ node }) =>
      node.kind === 'store' &&
      isUniform(code.sources.of(node.index)) &&
      !code.sources.controlOf(node).has('data') &&
      loads.some((load) => code.positionOf(load.node) > code.positionOf(node))
        ? node
        : [],
    );
    return clearing.length > 1 || clearing.some((store) => code.around(store).some(({ kind }) => kind === 'loop'));
  }

  /** Whether a load only spares an atomic on its element, or guesses for a `compareExchange`. The atomic decides. */
  #previewsAtomic({ node }: Use): boolean {
    const { code } = this;
    const { sources } = code;
    const load = node as Load;
    const atomics = this.uses.flatMap((use) =>
      use.node.kind === 'atomic' && use.writes && code.sameElement(use.node, load) ? use.node : [],
    );
    if (atomics.length === 0) return false;
    const all = code.statements.filter(isWrite);
    const fed = all.filter((write) => exprsOf(write).some((expr) => sources.of(expr).has(load)));
    if (fed.length > 0) return atomics.some((atomic) => atomic.op === 'compareExchange' && fed.includes(atomic));
    const steered = all.filter((write) => sources.controlOf(write).has(load));
    const spared = atomics.filter((atomic) => steered.includes(atomic));
    const isIdempotent = (write: Write): boolean =>
      write.kind === 'store'
        ? !!code.closed(write.value) && isUniform(sources.of(write.index))
        : spared.includes(write) &&
          (['min', 'max', 'and', 'or'].includes(write.op) ||
            (write.op === 'store' && !!code.closed(write.operands[0])));
    return spared.some(({ result }) => result) || (spared.length > 0 && steered.every(isIdempotent));
  }

  #haveOneValue({ node: a }: Use, { node: b }: Use): boolean {
    const [first, second] = [a, b].map((node) => (node.kind === 'store' ? this.code.closed(node.value) : undefined));
    return !!first && !!second && a.array.element === b.array.element && (a === b || sameExpr(first, second));
  }

  /** `level[next] = level[i] + 1`: the items that mark differ only by what the array says of them. */
  #passesOnLevel({ node, isIndirect }: Use, loads: readonly Use[]): boolean {
    const isLevel = (expr: Expr): boolean => {
      const value = this.code.resolve(expr);
      if (value.kind === 'load' && loads.some((load) => load.node === value))
        return !this.code.sameElement(value, node) && (isIndirect || this.code.knowsValueOf(value, node as Stmt));
      return value.kind === 'op' ? value.args.every(isLevel) : this.code.closed(value) !== undefined;
    };
    return node.kind === 'store' && !this.code.closed(node.value) && isLevel(node.value);
  }

  /** `if (!seen[k]) seen[k] = 1`: it does no harm if two items both pass the test, so long as they do no more than mark. */
  #onlyGuardsMark({ node: load, isIndirect }: Use, written: readonly Use[]): boolean {
    const { code } = this;
    const { sources } = code;
    const steered = code.statements.filter(isWrite).filter((write) => sources.controlOf(write).has(load as Load));
    const feeds = (write: Write): boolean => exprsOf(write).some((expr) => sources.of(expr).has(load as Load));
    const isOwnMark = (write: Write): boolean =>
      written.some(({ node }) => node === write) && code.same(write.index, load.index);
    const marks = steered.filter(isOwnMark);
    const isBesideMark = (write: Write): boolean =>
      marks.some((mark) => [write, ...code.around(write)].some((stmt) => code.blockOf(mark).includes(stmt)));
    // A search may note who found a node: any finder will do.
    const isNote = (write: Write): boolean => {
      if (write.kind !== 'store' || !isBesideMark(write)) return false;
      const isHere = code.same(write.index, load.index);
      return code.closed(write.value) ? isHere || isUniform(sources.of(write.index)) : isHere && isIndirect;
    };
    const notes = steered.filter((write) => !marks.includes(write));
    // A mark that no test guards could take a note away.
    const isGuarded = ({ node }: Use): boolean =>
      loadsAmong(sources.controlOf(node as Write)).some((each) => code.sameElement(each, node));
    const areNotesSafe = notes.length === 0 || (notes.every(isNote) && written.every(isGuarded));
    return marks.length > 0 && areNotesSafe && !code.statements.filter(isWrite).some(feeds);
  }
}

function commute({ total: a, node: first }: Use, { total: b, node: second }: Use): boolean {
  return a!.op === b!.op && isCombining(a!.op) && first.array.element === second.array.element;
}

/** Whether a store may often leave its element as it was, by choosing the old value or by a neutral operand. */
export function mayKeepValue(code: Code, { node, total }: Use): boolean {
  if (total && total.op !== 'add' && total.op !== 'sub') return true;
  if (node.kind !== 'store') return node.kind === 'atomic' && node.op !== 'add' && node.op !== 'sub';
  if (code.oldValuesIn(node.value, node).length === 0) return false;
  const chooses = (expr: Expr, depth: number): boolean => {
    const value = code.resolve(expr);
    if (value.kind === 'load') return false;
    if (value.kind === 'variable' || depth === 0) return true;
    const isChoice = value.kind === 'op' && ['select', 'min', 'max', 'and', 'or'].includes(value.op);
    return isChoice || operandsOf(value).some((operand) => chooses(operand, depth - 1));
  };
  return chooses(node.value, 8);
}

/** Whether every item that reaches a store overwrites one element with a value of its own. */
export function overwritesForAll(code: Code, { value, index }: Store): boolean {
  return isUniform(code.sources.of(index)) && code.sources.of(value).has('id');
}
