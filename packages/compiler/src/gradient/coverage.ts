/** Finds the sums that give each element of an adjoint its first term. Where the adjoint is zero, they can be plain stores. */
import { jumpsOut } from '../ir/loops.js';
import type { Block, Dimension, Expr, IrArray, Stmt, Store } from '../ir/nodes.js';
import { accessesIn, mapBlocks } from '../ir/walk.js';
import { axesOf, distanceOf, extentOf, volumeOf, type Axis, type Form } from './forms.js';
import { sitesOf, statementAt, type Site } from './sites.js';
import type { Indexes } from './indexes.js';

/** The elements from 0 on: so many, or so many for each id of a dimension. */
export interface Coverage {
  readonly elements: number;
  readonly dimension?: Dimension;
}

interface FirstSums extends Coverage {
  /** The loads of the elements' old values. */
  readonly loads: readonly Expr[];
}

/** The load in a statement that `plainSum` has made. */
function oldValueOf(stmt: Stmt): Expr | undefined {
  const old = stmt.kind === 'store' && stmt.value.kind === 'op' && stmt.value.op === 'add' && stmt.value.args[0];
  return old && old.kind === 'load' && old.array === stmt.array && old.index === stmt.index ? old : undefined;
}

/** Whether it runs for every value of its axes at which its index lies in the array. */
function isCertain({ stmt, path }: Site<Store>, indexes: Indexes): boolean {
  return path.slice(0, -1).every((level, depth) => {
    const around = statementAt(level);
    if (around.kind === 'loop') {
      const bounds = indexes.axisOf(around) && [around.count!.from, around.count!.to];
      const isWhole = bounds && Math.abs(around.count!.step) === 1 && !jumpsOut(around.body);
      return isWhole && bounds.every((bound) => indexes.numberOf(bound) !== undefined);
    }
    if (around.kind !== 'if' || path[depth + 1].block !== around.then) return false;
    const { condition } = around;
    const [index, length] = condition.kind === 'op' && condition.op === 'below' ? condition.args : [];
    return index === stmt.index && length.kind === 'length' && length.array === stmt.array;
  });
}

/** The forms must count through the elements as the digits of a number do, each axis with a stride of its own. */
function coverageOf(forms: readonly Form[], axes: readonly Axis[], indexes: Indexes): Coverage | undefined {
  const [first] = forms;
  const lanes = new Set(forms.map((form) => distanceOf(form, first)));
  const start = Math.min(...forms.map(({ constant }) => constant));
  const areLanes = forms.every((_, lane) => lanes.has(start - first.constant + lane));
  if (!areLanes || first.offsets.length > 0 || first.terms.length !== axes.length) return undefined;
  const terms = first.terms.toSorted((a, b) => a.coefficient - b.coefficient);
  let [elements, least] = [forms.length, start];
  for (const [i, { axis, coefficient: stride }] of terms.entries()) {
    if (stride !== elements || !axes.includes(axis)) return undefined;
    // The size of the last is not asked for, so that an elementwise derivative serves any size.
    const [dimension] = [...indexes.ids].find(([, id]) => id === axis && i === terms.length - 1) ?? [];
    if (dimension !== undefined) return least === 0 ? { elements, dimension } : undefined;
    [elements, least] = [elements * extentOf(axis), least + stride * axis.low];
  }
  return least === 0 ? { elements } : undefined;
}

/** Whether every combination of the ids' digits is an item. Ten items in rows of four leave the last row short. */
function fillsDigits({ ids, digits }: Indexes): boolean {
  return [...digits].every(([d, id]) => id.terms.length === 1 || volumeOf(axesOf(id)) === extentOf(ids.get(d)!));
}

/** The body must have been through `withAxes`, and each item must have its own elements of the array. */
export function firstSumsOf(body: Block, array: IrArray, indexes: Indexes): FirstSums | undefined {
  if (!fillsDigits(indexes)) return undefined;
  const accessesOf = (stmt: Stmt) => accessesIn([stmt]).filter((access) => access.array === array);
  const touches = (stmt: Stmt): stmt is Store => accessesOf(mapBlocks(stmt, () => [])).length > 0;
  const sites = sitesOf(body, touches);
  const [loops, forms, loads] = [sites[0]?.loops, [] as Form[], [] as Expr[]];
  for (const site of sites) {
    const [old, form] = [oldValueOf(site.stmt), site.stmt.index && indexes.exactForm(site.stmt.index)];
    const isPlain = old && form && accessesOf(site.stmt).length === 2 && site.loops.at(-1) === loops.at(-1);
    if (!isPlain || !isCertain(site, indexes)) return undefined;
    forms.push(form);
    loads.push(old);
    const coverage = coverageOf(forms, [...indexes.itemAxes, ...loops.map((loop) => indexes.axisOf(loop)!)], indexes);
    // Another access in the loop might reach an element before its turn.
    if (coverage && (loops.length === 0 || accessesOf(loops[0]).length === 2 * forms.length))
      return { ...coverage, loads };
  }
  return undefined;
}
