/** What a kernel's code says about its inputs, before their kinds are known. */
import type { InputKind, InputUse } from '../../../../format/src/descriptor.js';
import { defeatsFloat32, isBeyondFloat32 } from '../../../../format/src/float32.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import type { ElementType, Input } from '../../../../format/src/tree/nodes.js';
import { isArithmetic, isComparison, visitSteps, type Cell } from '../flat.js';
import { Demand, Demands } from './demands.js';
import type { Graph } from './graph.js';
import { findScales } from './inexact.js';
import { precisionOf } from './origins.js';
import { elementOf, Sort, sortOfNumber, Sorts } from './sorts.js';
import { mayWiden, wideningsOf } from './widened.js';

export interface LikelyKinds {
  kinds: InputKind[];
  /** An `f32` scalar that only ever meets fractions, so a whole value within ±2^24 gives the same results. */
  alsoWhole: boolean[];
}

/** The kind that an input's declaration fixes, if it does. */
export function fixedKind(input: Input): InputKind | undefined {
  if (input.shape === 'boolean' || input.shape === 'rowBounds' || (input.shape === 'list' && input.boolean))
    return 'i32';
  if (input.shape === 'number' || input.shape === 'list') return input.annotation;
  return input.elements?.length === 1 ? input.elements[0] : undefined;
}

function elementsOf(input: Input): readonly ElementType[] | undefined {
  return 'elements' in input ? input.elements : undefined;
}

function likeliestElement(elements: readonly ElementType[]): ElementType {
  return (['f32', 'i32'] as const).find((element) => elements.includes(element)) ?? elements[0];
}

export function guessKinds(graph: Graph): LikelyKinds {
  const { inputs } = graph.program;
  const declared = inputs.map((input): InputKind | undefined => {
    const elements = elementsOf(input);
    const isFraction =
      input.shape === 'number' && input.initial !== undefined && sortOfNumber(input.initial) > Sort.whole;
    return fixedKind(input) ?? (elements ? likeliestElement(elements) : isFraction ? 'f32' : undefined);
  });
  const assumed = declared.map((kind) => kind ?? 'i32');
  const sorts = new Sorts(graph, assumed);
  const sinks = graph.sinks((array) => elementOf(array, assumed));
  const demands = new Demands(graph, sorts, sinks);

  const counts = new Set<number | undefined>();
  const meetsWholes = new Set(
    sinks.flatMap(({ cell, role }) => (role === 'value' || role === 'double' ? [] : [cell.input])),
  );
  for (const cell of graph.order) {
    if (demands.of(cell) === Demand.digits) counts.add(cell.input);
    const isFraction = (each: Cell): boolean => sorts.of(each) === Sort.fraction;
    const inFractions = isComparison(cell) ? cell.args.some(isFraction) : isFraction(cell);
    for (const { input } of inFractions ? [] : cell.args) meetsWholes.add(input);
    if (isComparison(cell) && !inFractions)
      for (const { input } of graph.upstream(cell.args, (each) => each.op !== 'merge' && isArithmetic(each)))
        counts.add(input);
  }
  const alsoWhole = inputs.map((input, id) => input.shape === 'number' && !declared[id] && !meetsWholes.has(id));
  const startsWhole = (input: Input): boolean => input.shape === 'number' && input.initial !== undefined;
  const isWhole = (id: number): boolean => !alsoWhole[id] && (counts.has(id) || startsWhole(inputs[id]));
  const ofLists = precisionOf(graph.program) === 'default' ? 'f64' : 'f32';
  const likeliest = (input: Input, id: number): InputKind => {
    const kind = declared[id] ?? (isWhole(id) ? 'i32' : input.shape === 'number' ? 'f32' : ofLists);
    const isOpen = input.shape === 'number' && !input.annotation && input.initial !== undefined;
    if (isOpen && defeatsFloat32(input.initial!, usesOf(graph)[id].role)) return 'f64';
    const isOpenFraction = input.shape === 'number' && !input.annotation && declared[id] === 'f32';
    return isOpenFraction && isBeyondFloat32(input.initial!, usesOf(graph)[id].isFactor) ? 'f64' : kind;
  };
  return { kinds: inputs.map(likeliest), alsoWhole };
}

const usesByGraph = new WeakMap<Graph, InputUse[]>();

export function usesOf(graph: Graph): InputUse[] {
  return getOrAdd(usesByGraph, graph, () => findUses(graph));
}

function findUses(graph: Graph): InputUse[] {
  const { inputs, cells, steps, options } = graph.program;
  const uses: InputUse[] = inputs.map(() => ({ used: false, read: false, written: false }));
  const fractions = inputs.map((input) => fixedKind(input) ?? 'f32');
  const sorts = new Sorts(graph, fractions);
  for (const cell of cells) {
    const input = cell.input ?? cell.array?.input;
    if (input !== undefined) uses[input].used = true;
    if (input !== undefined && sorts.origins.factors.has(cell)) uses[input].isFactor = true;
  }
  if (mayWiden(graph.program)) {
    // With whole scalars, a product is a fraction only if its other factor is.
    const kinds = inputs.map((input) => fixedKind(input) ?? (input.shape === 'number' ? 'i32' : 'f32'));
    const ofWholes = new Sorts(graph, kinds);
    const isFloat = (cell: Cell): boolean => ofWholes.of(cell) === Sort.fraction && ofWholes.origins.isSingle(cell);
    const sinks = graph.sinks((array) => elementOf(array, kinds));
    for (const input of findScales(graph, sinks, isFloat)) uses[input].role = 'scale';
  }
  for (const causes of wideningsOf(graph).values()) for (const { input, role } of causes ?? []) uses[input].role = role;
  visitSteps(steps, (step) => {
    if ((step.kind !== 'load' && step.kind !== 'store' && step.kind !== 'atomic') || step.array.input === undefined)
      return;
    const use = uses[step.array.input];
    const op = step.kind === 'atomic' ? step.op : step.kind;
    use.used = true;
    use.read ||= op !== 'store';
    use.written ||= op !== 'load';
    if (step.kind === 'store' && step.array.elements.length === 0 && sorts.of(step.value) > Sort.whole)
      use.mayStoreFractions = true;
  });
  const isDouble = ({ annotation, array }: Cell): boolean =>
    annotation === 'f64' || (array?.input === undefined && !!array?.elements.includes('f64'));
  const ownSinks = graph.sinks(({ input, elements }) => (input === undefined ? elements[0] : 'f32'));
  const hasDoubles =
    options.precision === 'f64' ||
    fractions.includes('f64') ||
    cells.some(isDouble) ||
    ownSinks.some(({ role }) => role === 'double');
  inputs.forEach((input, id) => {
    if (input.shape === 'rowBounds' && uses[id].used) uses[input.rows].used = true;
    // If another field writes the same list, its kind is `f64`. That does not hold for a kind that is fixed.
    const isOpenList = (input.shape === 'list' && !fixedKind(input)) || (input.shape === 'rows' && !input.elements);
    if (isOpenList && uses[id].read && !uses[id].written && !hasDoubles) uses[id].mayNarrow = true;
  });
  return uses;
}
