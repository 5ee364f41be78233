/** From an item's reversed code to the steps of the backward sweep. */
import { mapTriple } from '../../../format/src/contracts/schedule.js';
import type { Triple } from '../../../format/src/formula.js';
import { builtin, int, op, unsigned } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import { hasLoops } from '../ir/loops.js';
import type { Block, Dimension, IrArray } from '../ir/nodes.js';
import { arraysOf, hasExpr, rewriteExprs, rewriteStmts, someStmt, visitAccesses } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { distributed } from './distribute.js';
import { extentOf, type Form } from './forms.js';
import { gather, type Gathered } from './gather/index.js';
import { partLength, type Gather, type Setting } from './gather/kernel.js';
import { indexed, type Indexes } from './indexes.js';
import type { Items } from './items.js';
import { prune } from './liveness.js';
import { areOwned, comparable } from './ownership.js';
import { plainSum, writtenBy } from './places.js';
import { inRegisters } from './registers.js';
import { isLogItem } from './reverse/undo.js';
import { withScatterLoops } from './scatters.js';
import type { Step, StepWriter } from './steps.js';

/** A sum needs no atomic where each item has its own elements of the array. */
function withPlainSums(body: Block, indexes: Indexes): Block {
  const forms = new Map<IrArray, (Form | undefined)[]>();
  visitAccesses(body, ({ kind, array }) => kind === 'atomic' && forms.set(array, []));
  visitAccesses(body, ({ array, index }) => forms.get(array)?.push(indexes.exactForm(index)));
  const isOwned = (array: IrArray): boolean => {
    const alike = indexes.ids.size > 0 && comparable(forms.get(array)!, indexes);
    return indexes.ids.size === 0 || (!!alike && areOwned(alike, indexes.itemAxes));
  };
  const owned = [...forms.keys()].filter(isOwned);
  return rewriteStmts(body, (stmt) => (stmt.kind === 'atomic' && owned.includes(stmt.array) ? plainSum(stmt) : stmt));
}

/** For sizes that are numbers. */
const rangeOf = ({ ids }: Indexes): Triple => mapTriple((d) => (ids.has(d) ? extentOf(ids.get(d)!) : 1));

interface Planned extends Gathered {
  readonly indexes: Indexes;
  readonly sizes: Items['sizes'];
}

export class Backward {
  /** `targets` are the adjoints that the code only adds to. */
  constructor(
    private readonly writer: StepWriter,
    private readonly setting: Setting,
    private readonly adjoints: readonly IrArray[],
    private readonly targets: readonly IrArray[],
  ) {}

  stepsOf(reversed: Block, sizes: Items['sizes']): Step[] {
    const promoted = inRegisters(simplifyBlock(checkpoint(reversed)), (array) => this.adjoints.includes(array));
    const body = simplifyBlock(
      rewriteStmts(promoted, (stmt) =>
        stmt.kind === 'atomic' && stmt.array.space === 'private' ? plainSum(stmt) : stmt,
      ),
    );
    const whole = { body, sizes };
    return (this.#distributed(whole) ?? [whole]).flatMap((kernel) => {
      const planned = this.#plan(kernel);
      const range = kernel.sizes === sizes ? 'items' : rangeOf(planned.indexes);
      return this.#inSlabs(kernel.body, planned) ?? this.#write(planned, range);
    });
  }

  /** A CPU's items share one component's parameters as they are, by their lanes. */
  #distributed(kernel: Items): Items[] | undefined {
    const { isOnCpu, sources, facts } = this.setting;
    if (isOnCpu || !hasLoops(kernel.body)) return undefined;
    const { body, indexes } = indexed(kernel.body, kernel.sizes, facts);
    return distributed({ ...kernel, body }, this.targets, indexes, sources);
  }

  #plan({ body: given, sizes }: Items): Planned {
    const { body, indexes } = indexed(given, sizes, this.setting.facts);
    return { ...gather(body, this.targets, indexes, this.setting), indexes, sizes };
  }

  /** Where the items have too much to stage for their gathers, the steps run for one slab of the longest dimension at a time. */
  #inSlabs(body: Block, { excess, indexes, sizes }: Planned): Step[] | undefined {
    if (excess <= 1) return undefined;
    const size = rangeOf(indexes);
    const along = size.lastIndexOf(Math.max(...size)) as Dimension;
    // The digits of an id would not survive an offset.
    if (indexes.digits.get(along)!.terms.length > 1) return undefined;
    const most = Math.floor(size[along] / excess);
    if (most === 0) return undefined;
    const even = partLength(size[along], Math.ceil(size[along] / Math.ceil(most / 2)));
    const length = size[along] % even === 0 && even <= most ? even : most;
    const start = this.setting.sources.param('slabStart', { is: 'slabStart' });
    const globalId = DIMENSIONS.map((d) =>
      d === along ? op('add', start, builtin('globalId', d)) : builtin('globalId', d),
    );
    const shifted = replaceBuiltins(body, { globalId });
    const slabs = new Map<number, Step[]>();
    return Array.from({ length: Math.ceil(size[along] / length) }, (_, slab) => slab * length).flatMap((slabStart) => {
      const own = Math.min(length, size[along] - slabStart);
      const range = mapTriple((d) => (d === along ? own : size[d]));
      if (!slabs.has(own))
        slabs.set(own, this.#write(this.#plan({ body: shifted, sizes: new Map(sizes).set(along, int(own)) }), range));
      return slabs.get(own)!.map((step) => ({ ...step, slabStart }));
    });
  }

  #write({ early, late, main, strips, indexes, sizes }: Planned, range: Step['range']): Step[] {
    const { writer, setting, adjoints } = this;
    const isResult = (array: IrArray): boolean =>
      adjoints.includes(array) || array.space === 'private' || setting.sources.of(array)?.is === 'scratch';
    const left = withPlainSums(prune(main, [...writtenBy(main)].filter(isResult)).body, indexes);
    const code = setting.isOnCpu ? left : withScatterLoops(left);
    const stripped = strips.kernelsFor({ body: code, sizes });
    const [only, other] = [...early, ...late];
    if (only && !other && range === 'items' && !stripped && this.#canFuse(only, left, indexes))
      return [writer.summing('gradient', [...only.body, ...left], range, sizes)];
    const own = (): Step =>
      hasExpr(code, isLogItem)
        ? writer.backward('gradient', this.#inRuns(code, sizes), range)
        : writer.summing('gradient', code, range, sizes);
    const gathering = ({ body, range: size }: Gather): Step =>
      writer.summing(
        'gather',
        body,
        size,
        new Map(DIMENSIONS.flatMap((d) => (size[d] > 1 ? [[d, int(size[d])]] : []))),
      );
    const items = stripped ? this.#inStrips(...stripped) : left.length > 0 ? [own()] : [];
    return [...early.map(gathering), ...items, ...late.map(gathering)];
  }

  #inStrips({ body, sizes }: Items, adding: Items): Step[] {
    const planned = this.#plan(adding);
    const range = rangeOf(planned.indexes);
    return [this.writer.summing('gradient', body, range, sizes), ...this.#write(planned, range)];
  }

  /** Whether each item may also be one of a gather's. Without loops, both would wait for memory, and mostly for the same. */
  #canFuse({ body, range }: Gather, main: Block, indexes: Indexes): boolean {
    const keyOf = (array: IrArray): unknown => JSON.stringify(this.setting.sources.of(array)) ?? array;
    const disturbs = (a: Block, b: Block): boolean =>
      [...writtenBy(a)].some((array) => arraysOf(b).map(keyOf).includes(keyOf(array)));
    if (main.length === 0 || hasLoops([...body, ...main]) || disturbs(body, main) || disturbs(main, body)) return false;
    const hasRange = rangeOf(indexes).every((size, d) => range[d] === size);
    return hasRange && !hasExpr(main, isLogItem) && !someStmt(main, ({ kind }) => kind === 'atomic');
  }

  /** Items that have an undo log run a few at a time, so that the log stays small. */
  #inRuns(body: Block, sizes: Items['sizes']): Block {
    const own = builtin('globalId');
    let rest = op('add', this.setting.sources.param('firstItem', { is: 'firstItem' }), own);
    const last = Math.max(...sizes.keys());
    const globalId = DIMENSIONS.map((d) => {
      const size = sizes.get(d);
      if (!size || d === last) return rest;
      const id = unsigned('rem', rest, size);
      rest = unsigned('div', rest, size);
      return id;
    });
    return rewriteExprs(replaceBuiltins(body, { globalId }), (expr) => (isLogItem(expr) ? own : expr));
  }
}
