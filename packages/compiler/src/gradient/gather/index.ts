/**
 * Where many items read one element, many add to its adjoint. If the index is a sum of the ids and the counters, this moves
 * those additions to a kernel of their own, which has an item for each element and loops over its readers. The reverse of a
 * matrix product so becomes two matrix products. What cannot move stays an atomic.
 */
import { pushTo } from '../../../../format/src/maps.js';
import { allOf, assign, guarded, int, op, plus, read, times, variable, when } from '../../ir/build.js';
import { hasLoops } from '../../ir/loops.js';
import type { Access, Atomic, Block, Expr, IrArray, Stmt } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { accessesIn, hasExpr, rewriteStmts } from '../../ir/walk.js';
import { byStride, distanceOf, exprOf, extentOf, isNotNegative, strideOf, volumeOf } from '../forms.js';
import type { Axis, Form } from '../forms.js';
import type { Indexes } from '../indexes.js';
import { itemOrder, MOST_KEPT_ELEMENTS } from '../layout.js';
import { areOwned, comparable } from '../ownership.js';
import { plainSum, type Place } from '../places.js';
import { isLogItem } from '../reverse/undo.js';
import { canShareItems, coordinateOf, familiesOf, familyOver, type Family, type Member } from './families.js';
import { gathersOf, type Gather, type Instance, type Recipe, type Setting, type Total } from './kernel.js';
import { phasesOf } from './phases.js';
import { sitesOf, statementAt, type Site } from '../sites.js';
import { isCostly, Slicer, withStagings, type Cut, type Slice, type Staging } from './slices.js';
import { Strips } from './strips.js';

/** A schedule combines the atomics on so few elements in registers, which beats a second sweep over many items. */
const FEW_ELEMENTS = 16;
const MANY_TERMS = 4096;
/** A gather that ends in an atomic must spare so many. */
const LEAST_SHARED_TERMS = 32;

/**
 * Where all items add to the same element at once, a CPU sums their lanes, into a copy of the array for each thread. That
 * beats staging a value for each iteration of a loop.
 */
const ON_CPU = { mostElements: 2 ** 16, leastTerms: 256, fewElements: 256, leastItems: 1024 };

/** A gather that uses each staged value more often than this is a product, which its tiles make fast. */
const MOST_USES_IN_STRIPS = 12;

/** A slab of fewer items would leave a device idle. */
const LEAST_SLAB = 1024;
/** An item's own sums that outnumber its others by this much are worth a kernel for those. */
const MOSTLY_OWN = 4;

type Sum = readonly [Site, Form];

/** How much of the item a gather computes again: the body of the loop at some depth around the sums, or only a sum's term. */
interface Attempt extends Pick<Cut, 'isEarly' | 'mayLoop'> {
  readonly depth: number | 'sum';
}

export interface Gathered {
  /** These run before the items' own kernel, and after it. */
  readonly early: readonly Gather[];
  readonly late: readonly Gather[];
  readonly main: Block;
  readonly strips: Strips;
  /** With this many times fewer items, there would be room to stage what spares a gather much work. */
  readonly excess: number;
}

class Gatherer {
  readonly early = new Set<Gather>();
  readonly late = new Set<Gather>();
  readonly stagings = new Set<Staging>();
  readonly replaced = new Map<Stmt, Block>();
  readonly strips: Strips;
  excess = 1;
  /** The gathers for which nothing is staged, by their sums. */
  readonly #unstaged = new Map<readonly Member[], readonly Gather[]>();
  readonly #slicer: Slicer;
  /** The digits of the ids, outermost first. */
  readonly #items: readonly Axis[];

  constructor(
    private readonly main: Block,
    private readonly indexes: Indexes,
    private readonly setting: Setting,
  ) {
    const order = itemOrder(main, indexes);
    const ids = order.map((d) => indexes.ids.get(d)!);
    this.#slicer = new Slicer(main, indexes, ids, setting.sources);
    this.strips = new Strips(indexes, order, setting.sources);
    this.#items = order.flatMap((d) => byStride(indexes.digits.get(d)!.terms).map(({ axis }) => axis)).reverse();
  }

  #axesOf({ loops }: Site, depth = loops.length): Axis[] {
    return [...this.#items, ...loops.slice(0, depth).map((loop) => this.indexes.axisOf(loop)!)];
  }

  #hasBox(site: Site): boolean {
    const areAxes = site.loops.every((loop) => this.indexes.axisOf(loop) && Math.abs(loop.count!.step) === 1);
    return areAxes && this.#axesOf(site).every((axis) => extentOf(axis) > 0 && extentOf(axis) < Infinity);
  }

  /** The sums into one array that its items should not make themselves. */
  sharedSums(sites: readonly Site[]): Sum[] {
    const { indexes } = this;
    const affine = sites.filter(({ stmt }) => indexes.formOf(stmt.index));
    const forms = comparable(
      affine.map(({ stmt }) => indexes.formOf(stmt.index)),
      indexes,
    );
    if (!forms || forms.length === 0) return [];
    const sums = affine.map((site, i): Sum => [site, forms[i]]);
    // One item alone gains from a gather where its loops are long.
    if (this.#items.length === 0)
      return sums.filter(([site]) => this.#hasBox(site) && volumeOf(this.#axesOf(site)) >= MANY_TERMS);
    const isOwn = (form: Form): boolean => form.given.length === 0 && areOwned([form], this.#items);
    const others = forms.filter((form) => !isOwn(form));
    const kept = forms.filter((form) => isOwn(form) && others.every((other) => distanceOf(form, other) === undefined));
    const areKept = kept.length > 0 && areOwned(kept, this.#items);
    return sums.filter(([site, form]) => !(areKept && kept.includes(form)) && this.#hasBox(site));
  }

  #slice(
    sites: ReadonlyMap<Site, Block>,
    results: readonly Place[],
    { depth, isEarly, mayLoop }: Attempt,
  ): Slice | undefined {
    const replacements = new Map<Stmt, Block>([...sites].map(([{ stmt }, block]) => [stmt, block]));
    const replace = (block: Block): Block => rewriteStmts(block, (each) => replacements.get(each) ?? each);
    const [{ stmt, path, loops }] = sites.keys();
    const loop = depth === 'sum' ? undefined : loops[depth - 1];
    const above = depth === 'sum' ? path : path.slice(0, path.findIndex((level) => statementAt(level) === loop) + 1);
    const region = depth === 'sum' ? [stmt] : (loop?.body.slice(1) ?? this.main);
    return this.#slicer.slice({ path: above, region: replace(region), results, isEarly, mayLoop });
  }

  #commit(recipe: Recipe, slices: readonly Slice[], isEarly: boolean): Gather[] {
    const gathers = phasesOf(recipe).flatMap((each) => gathersOf(each, this.indexes, this.setting));
    for (const each of gathers) (isEarly ? this.early : this.late).add(each);
    for (const { stagings } of slices) for (const staging of stagings) this.stagings.add(staging);
    return gathers;
  }

  /** A gather of few elements gains nothing where the items' lanes would load whole vectors too. */
  #isBetterInLanes({ body, stagings }: Slice, elements: number): boolean {
    if (stagings.some(({ depth }) => depth > 0)) return true;
    const isDense = ({ index }: Access): boolean => {
      const form = this.indexes.formOf(index);
      return !!form && Math.abs(strideOf(form, this.#items.at(-1)!)) <= 1;
    };
    const hasLanes = volumeOf(this.#items) >= ON_CPU.leastItems;
    return hasLanes && elements <= ON_CPU.fewElements && accessesIn(body).every(isDense);
  }

  /** Gives whether it could. */
  gatherFamilies(families: readonly Family[]): boolean {
    const [
      {
        coordinates,
        members: [{ site: first, form }],
      },
    ] = families;
    const axes = this.#axesOf(first);
    const elements = volumeOf(coordinates);
    const termsEach = volumeOf(axes) / elements;
    const isUniform = this.#items.every((axis) => !strideOf(form, axis));
    if (elements <= FEW_ELEMENTS && termsEach > MANY_TERMS && (isUniform || !hasLoops(this.main))) return true;
    const suitsLanes =
      this.setting.isOnCpu && isUniform && elements <= ON_CPU.mostElements && termsEach >= ON_CPU.leastTerms;

    const totals: (Total & { readonly family: Family; readonly lane: number })[] = [];
    const terms = new Map<Member, Block>();
    for (const family of families) {
      const { array, base, coordinates: own } = family;
      for (const member of family.members) {
        const { lane } = member;
        const isOwn = (each: (typeof totals)[number]): boolean => each.family === family && each.lane === lane;
        const indexAt = (at: readonly Expr[]): Expr =>
          family.indexAt?.(at) ??
          plus(
            at.reduceRight((sum, each, i) => plus(sum, times(each, own[i].unit)), exprOf(base)),
            int(lane),
          );
        if (!totals.some(isOwn))
          totals.push({
            family,
            lane,
            array,
            indexAt,
            isShared: !!family.indexAt,
            total: variable('total', valueType(array.element), true),
          });
        const { total } = totals.find(isOwn)!;
        const term = assign(total, op('add', read(total), member.site.stmt.operands[0]));
        terms.set(member, guarded(holdAll(member.form.given), [term]));
      }
    }

    const results = totals.map(({ total }) => total);
    const members = families[0].indexAt ? [] : [...terms.keys()];
    const { excesses } = this.#slicer;
    excesses.length = 0;
    for (const attempt of this.#attempts(first)) {
      if (attempt.mayLoop && !suitsLanes) {
        const most = volumeOf(this.#items) / LEAST_SLAB;
        this.excess = Math.max(this.excess, ...excesses.filter((excess) => excess <= most));
      }
      const groups = groupBy([...terms.keys()], (member, i) => (attempt.depth === 'sum' ? i : member.shifts.join()));
      const slices = groups.map((group) =>
        this.#slice(
          bySite(group, (member) => terms.get(member)!),
          results,
          attempt,
        ),
      );
      const made = slices.flatMap((slice) => slice?.stagings.map(({ length }) => length) ?? []);
      const staged = Math.max(0, ...made, ...excesses.map((excess) => excess * MOST_KEPT_ELEMENTS));
      const isBoundByMemory = volumeOf(axes) <= MOST_USES_IN_STRIPS * staged;
      if (isBoundByMemory && this.#sumInStrips(members, staged)) return true;
      if (!slices.every((slice) => !!slice)) continue;
      if (suitsLanes && slices.some((slice) => this.#isBetterInLanes(slice, elements))) return true;
      const repeatsMuch = groups.length > 1 && slices.some(({ body }) => hasExpr(body, isCostly));
      if (repeatsMuch && attempt.depth === 0) continue;
      const instances = groups.map(([{ shifts }], i): Instance => ({ shifts, body: slices[i].body }));
      const gathers = this.#commit({ coordinates, axes, instances, totals }, slices, attempt.isEarly);
      if (staged === 0) this.#unstaged.set(members, gathers);
      for (const [{ stmt }, missed] of bySite([...terms.keys()], missedBy)) this.replaced.set(stmt, missed);
      return true;
    }
    return false;
  }

  /** For a sum whose index is no sum of axes. On a GPU, it still gathers if many terms agree in the axes that it follows from. */
  gatherIrregular(site: Site): void {
    const { indexes } = this;
    const [{ index }, { isFixed }] = [site.stmt, this.#slicer];
    const own = !this.setting.isOnCpu && !indexes.formOf(index) && indexes.axesIn(index, isFixed);
    const axes = this.#axesOf(site);
    const keys = own ? axes.filter((axis) => own.has(axis)).reverse() : [];
    if (keys.length === 0 || keys.length === axes.length || !this.#hasBox(site)) return;
    const elements = volumeOf(keys);
    if (elements > MOST_KEPT_ELEMENTS || volumeOf(axes) < LEAST_SHARED_TERMS * elements) return;
    const indexAt = (at: readonly Expr[]): Expr => indexes.overAxes(index, (axis) => at[keys.indexOf(axis)], isFixed)!;
    this.gatherFamilies([familyOver(site, keys, indexAt)]);
  }

  #sumInStrips(members: readonly Member[], staged: number): boolean {
    const suits = members.length > 0 && !this.setting.isOnCpu && !hasExpr(this.main, isLogItem);
    const replaced =
      suits &&
      this.strips.take(
        members.map(({ site, form }) => [site, form]),
        staged,
      );
    for (const [stmt, block] of replaced || []) this.replaced.set(stmt, block);
    return !!replaced;
  }

  /** Once the items run in strips, a few more sums cost them less than a gather would. */
  fillStrips(): void {
    for (const [members, gathers] of this.strips.isUsed ? this.#unstaged : []) {
      if (!this.#sumInStrips(members, Infinity)) continue;
      for (const each of gathers) for (const planned of [this.early, this.late]) planned.delete(each);
    }
  }

  #attempts({ loops: { length: depth } }: Site): Attempt[] {
    const both = (own: Attempt['depth'], mayLoop: boolean): Attempt[] =>
      [true, false].map((isEarly) => ({ depth: own, isEarly, mayLoop }));
    if (this.#items.length === 0) return both(depth, false);
    return [...both(depth, false), ...both('sum', false), ...(depth > 0 ? both(depth, true) : [])];
  }

  /** For sums in inner loops, whose terms are too many to stage. An item takes whole iterations of a loop around them. */
  gatherOuter(sums: readonly Sum[], depth: number): void {
    const [[first, form]] = sums;
    const axes = this.#axesOf(first, depth);
    const keys = byStride(form.terms).flatMap(({ axis }) => (axes.includes(axis) ? axis : []));
    const forms = sums.map(([, each]) => each);
    if (volumeOf(keys) <= FEW_ELEMENTS || forms.some(({ given }) => given.length > 0) || !areOwned(forms, keys)) return;
    const coordinates = keys.map(coordinateOf);
    // Under another identity, the array's other sums are no part of the slice.
    const array: IrArray = { ...first.stmt.array };
    const terms = new Map(sums.map(([site]) => [site, [plainSum({ ...site.stmt, array })]]));
    for (const isEarly of [true, false]) {
      const slice = this.#slice(terms, [array], { depth, isEarly, mayLoop: true });
      if (!slice) continue;
      this.#commit(
        { coordinates, axes, instances: [{ shifts: keys.map(() => 0), body: slice.body }], totals: [] },
        [slice],
        isEarly,
      );
      return sums.forEach(([{ stmt }]) => this.replaced.set(stmt, []));
    }
  }

  /** A sum at an index from data would make atomics of all that an item adds to its own row. So it runs after the items. */
  setApart(sites: readonly Site[]): void {
    const { indexes } = this;
    const left = sites.filter(({ stmt }) => this.replaced.get(stmt)?.length !== 0);
    const others = left.filter(({ stmt }) => !indexes.formOf(stmt.index));
    const own = left.filter((site) => !others.includes(site));
    if (this.#items.length === 0 || others.length === 0 || others.some(({ loops }) => loops.length > 0)) return;
    const termsOf = ({ loops }: Site): number =>
      loops.reduce((product, loop) => product * Math.max(1, indexes.meanTrips(loop)), 1);
    if (own.reduce((sum, site) => sum + termsOf(site), 0) < MOSTLY_OWN * others.length) return;
    const forms = comparable(
      own.map(({ stmt }) => indexes.exactForm(stmt.index)),
      indexes,
    );
    if (!forms || !areOwned(forms, this.#items) || !this.#hasBox(others[0])) return;
    const array: IrArray = { ...others[0].stmt.array };
    const attempt = { depth: 'sum', isEarly: false, mayLoop: false } as const;
    const slices = others.map((site) => this.#slice(new Map([[site, [{ ...site.stmt, array }]]]), [array], attempt));
    if (!slices.every((slice) => !!slice)) return;
    const coordinates = this.#items.toReversed().map(coordinateOf);
    const instances = slices.map(({ body }) => ({ shifts: coordinates.map(() => 0), body }));
    this.#commit({ coordinates, axes: this.#items, instances, totals: [] }, slices, false);
    for (const { stmt } of others) this.replaced.set(stmt, []);
  }
}

const holdAll = (forms: readonly Form[]): Expr => allOf(forms.map((form) => isNotNegative(form)));

const missedBy = ({ site, share, limits }: Member): Block =>
  limits.length > 0 ? guarded(holdAll(share), [when(op('not', holdAll(limits)), [{ ...site.stmt }])]) : [];

function bySite(members: readonly Member[], blockOf: (member: Member) => Block): Map<Site, Block> {
  return new Map(groupBy(members, ({ site }) => site).map((own) => [own[0].site, own.flatMap(blockOf)]));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T, position: number) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  items.forEach((item, i) => pushTo(groups, keyOf(item, i), item));
  return [...groups.values()];
}

/** `main` must have been through `withAxes`. Its only accesses to `targets` are sums. */
export function gather(main: Block, targets: readonly IrArray[], indexes: Indexes, setting: Setting): Gathered {
  const gatherer = new Gatherer(main, indexes, setting);
  const sites = targets.map((array) =>
    sitesOf(main, (stmt): stmt is Atomic => stmt.kind === 'atomic' && stmt.array === array),
  );
  const byArray = sites.map((own) => gatherer.sharedSums(own));
  const groups: Family[][] = [];
  for (const family of byArray.flatMap((sums) => familiesOf(sums, indexes))) {
    const group = groups.find((each) => each.every((other) => canShareItems(family, other)));
    if (group) group.push(family);
    else groups.push([family]);
  }
  const failed = new Set(
    groups
      .filter((group) => !gatherer.gatherFamilies(group))
      .flatMap((group) => group.flatMap(({ members }) => members.map(({ site }) => site))),
  );
  const deepest = Math.max(0, ...[...failed].map(({ loops }) => loops.length));
  for (let depth = deepest - 1; depth > 0 && indexes.ids.size > 0; depth--) {
    for (const sums of byArray) {
      const left = sums.filter(
        ([site]) => failed.has(site) && site.loops.length > depth && !gatherer.replaced.has(site.stmt),
      );
      for (const group of groupBy(left, ([{ loops }]) => loops[depth - 1])) gatherer.gatherOuter(group, depth);
    }
  }
  for (const site of sites.flat()) gatherer.gatherIrregular(site);
  for (const own of sites) gatherer.setApart(own);
  gatherer.fillStrips();
  const { early, late, stagings, replaced, strips, excess } = gatherer;
  return { early: [...early], late: [...late], strips, excess, main: withStagings(main, stagings, replaced) };
}
