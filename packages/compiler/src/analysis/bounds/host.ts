/**
 * Builds formulas: whole numbers that the host can work out at dispatch. Equal formulas are one node, and
 * what holds for every dispatch is folded away. Truths are 0 or 1, and 0 means only "not proven".
 */
import {
  applyFormula,
  evaluateFormulas,
  type FormulaLeaf,
  type FormulaOperation,
  type FormulaStep,
  type Launch,
} from '../../../../format/src/formula.js';
import { rangeOf, type Interval } from '../../ir/types.js';

export type Formula = number | Node;

interface Node {
  readonly host: Host;
  readonly id: number;
  readonly source: FormulaLeaf | FormulaOperation;
  readonly operands: readonly Formula[];
  /** Bounds for every dispatch. */
  readonly low: number;
  readonly high: number;
  /** Its value at a small, ordinary dispatch. It steers the analysis, and no proof rests on it. */
  readonly typical: number;
  /** Set where it is `scale * core + offset`. */
  parts?: Parts;
}

type Parts = readonly [scale: number, core: Node, offset: number];

type IndexKey = string | Formula;
type Index = Map<IndexKey, Index | Node>;

export const TYPICAL_SCALAR = 8;
export const TYPICAL_LENGTH = 4096;
const TYPICAL_SIZE = [TYPICAL_SCALAR, TYPICAL_SCALAR, TYPICAL_SCALAR] as const;
export const TYPICAL_LAUNCH: Launch = {
  size: TYPICAL_SIZE,
  localSize: TYPICAL_SIZE,
  start: [0, 0, 0],
  end: TYPICAL_SIZE,
  passes: 2,
};

const MAX_INT = rangeOf('i32')[1];

/** A node's id exceeds its operands', even those of another host. */
let nodeCount = 0;

/** The formulas of one kernel. */
export class Host {
  /** The nodes by their source, and then by each operand in turn. */
  readonly #index: Index = new Map();

  node(source: Node['source'], operands: readonly Formula[], low: number, high: number, typicalValue: number): Node {
    let index = this.#index;
    let key: IndexKey = typeof source === 'string' ? source : source.join();
    for (const operand of operands) {
      if (!index.has(key)) index.set(key, new Map());
      index = index.get(key) as Index;
      key = operand;
    }
    let node = index.get(key) as Node | undefined;
    if (!node) {
      node = { host: this, id: nodeCount++, source, operands, low, high, typical: typicalValue, parts: undefined };
      index.set(key, node);
    }
    return node;
  }

  scalar(input: number, [low, high]: Interval): Formula {
    return this.node(['input', input], [], low, high, Math.min(TYPICAL_SCALAR, high));
  }

  length(input: number): Formula {
    return this.node(['input', input], [], 0, MAX_INT, TYPICAL_LENGTH);
  }

  launch(leaf: Exclude<FormulaLeaf, readonly ['input', number]>): Formula {
    const [low, high] = leaf[0] === 'start' ? [0, MAX_INT - 1] : [1, MAX_INT];
    return this.node(leaf, [], low, high, evaluateFormulas([leaf], [], TYPICAL_LAUNCH)[0]);
  }
}

export const keyOf = (formula: Formula): string => (typeof formula === 'number' ? `${formula}` : `#${formula.id}`);
export const typical = (formula: Formula): number => (typeof formula === 'number' ? formula : formula.typical);
const lowest = (formula: Formula): number => (typeof formula === 'number' ? formula : formula.low);
const highest = (formula: Formula): number => (typeof formula === 'number' ? formula : formula.high);

function make(operation: FormulaOperation, operands: readonly Formula[], low: number, high: number): Formula {
  const a = operands[0];
  const b = operands[1] ?? 0;
  const value = applyFormula(operation, typical(a), typical(b), typical(operands[2] ?? 0));
  const node = typeof a === 'number' ? b : a;
  if (typeof node === 'number') return value + 0;
  if (low === high && Number.isSafeInteger(low)) return low + 0;
  // Past 2^53 a bound may have been rounded inward.
  const most = Number.MAX_SAFE_INTEGER;
  const from = low >= -most ? Math.min(low, most) : -Infinity;
  return node.host.node(operation, operands, from, high <= most ? Math.max(high, -most) : Infinity, value);
}

/** Zero times an endless bound counts as zero. */
const product = (x: number, y: number): number => x * y || 0;
const quotient = (x: number, y: number): number => Math.floor(x / y) || 0;

function corners(operation: FormulaOperation, a: Formula, b: Formula, apply: typeof product): Formula {
  // An unknown operand would pass for zero below.
  if (Number.isNaN(a) || Number.isNaN(b)) return NaN;
  const w = apply(lowest(a), lowest(b));
  const x = apply(lowest(a), highest(b));
  const y = apply(highest(a), lowest(b));
  const z = apply(highest(a), highest(b));
  return make(operation, [a, b], Math.min(w, x, y, z), Math.max(w, x, y, z));
}

const rawAdd = (a: Formula, b: Formula): Formula => make('add', [a, b], lowest(a) + lowest(b), highest(a) + highest(b));
const rawSub = (a: Formula, b: Formula): Formula => make('sub', [a, b], lowest(a) - highest(b), highest(a) - lowest(b));
const rawMul = (a: Formula, b: Formula): Formula => corners('mul', a, b, product);
const partsOf = (node: Node): Parts => node.parts ?? [1, node, 0];

function scaled(scale: number, core: Formula, offset: number): Formula {
  if (!Number.isSafeInteger(scale) || !Number.isSafeInteger(offset)) return NaN;
  if (scale === 0 || typeof core === 'number') return rawAdd(scale === 0 ? 0 : rawMul(scale, core), offset);
  if (scale === 1 && offset === 0) return core;
  const multiple = Math.abs(scale) === 1 ? core : rawMul(core, Math.abs(scale));
  const result = scale < 0 ? rawSub(offset, multiple) : offset === 0 ? multiple : rawAdd(multiple, offset);
  if (typeof result !== 'number') result.parts ??= [scale, core, offset];
  return result;
}

export function add(a: Formula, b: Formula): Formula {
  if (b === 0) return a;
  if (typeof a === 'number') return typeof b === 'number' ? applyFormula('add', a, b, 0) : add(b, a);
  const [scale, core, offset] = partsOf(a);
  if (typeof b === 'number') return scaled(scale, core, offset + b);
  const [otherScale, other, otherOffset] = partsOf(b);
  if (core === other) return scaled(scale + otherScale, core, offset + otherOffset);
  if (core.id > other.id) return add(b, a);
  const combine = scale > 0 === otherScale > 0 ? rawAdd : rawSub;
  const sum = combine(scaled(Math.abs(scale), core, 0), scaled(Math.abs(otherScale), other, 0));
  return scaled(Math.sign(scale), sum, offset + otherOffset);
}

export function mul(a: Formula, b: Formula): Formula {
  if (a === 0 || b === 0) return 0;
  if (b === 1) return a;
  if (typeof a === 'number') return typeof b === 'number' ? applyFormula('mul', a, b, 0) : mul(b, a);
  const [scale, core, offset] = partsOf(a);
  if (typeof b === 'number') return scaled(scale * b, core, offset * b + 0);
  if (scale < 0) return neg(mul(neg(a), b));
  if (partsOf(b)[0] < 0) return neg(mul(a, neg(b)));
  return a.id <= b.id ? rawMul(a, b) : rawMul(b, a);
}

export const neg = (a: Formula): Formula => mul(a, -1);
export const sub = (a: Formula, b: Formula): Formula => add(a, neg(b));

/** A divisor below 1 counts as 1. */
export function floorDiv(a: Formula, divisor: Formula): Formula {
  return divisor === 1 ? a : corners('floorDiv', a, max(divisor, 1), quotient);
}

/** Whether `a <= b` at every dispatch. */
function neverAbove(a: Formula, b: Formula): boolean {
  if (a === b || highest(a) <= lowest(b)) return true;
  if (typeof a === 'number' || typeof b === 'number') return false;
  return partsOf(a)[1] === partsOf(b)[1] && lowest(sub(b, a)) >= 0;
}

export function le(a: Formula, b: Formula): Formula {
  if (neverAbove(a, b)) return 1;
  if (lowest(a) > highest(b) || Number.isNaN(a) || Number.isNaN(b)) return 0;
  const gap = sub(b, a);
  if (typeof gap === 'number') return Number.isNaN(gap) ? make('le', [a, b], 0, 1) : Number(gap >= 0);
  const [scale, core, offset] = partsOf(gap);
  const limit = Math.floor(offset / Math.abs(scale));
  return make('le', scale > 0 ? [0 - limit, core] : [core, limit], 0, 1);
}

function extreme(operation: 'min' | 'max' | 'minKnown' | 'maxKnown', a: Formula, b: Formula): Formula {
  const least = operation === 'min' || operation === 'minKnown';
  if (Number.isNaN(a) || Number.isNaN(b)) return operation.length === 3 ? NaN : Number.isNaN(a) ? b : a;
  if (neverAbove(a, b)) return least ? a : b;
  if (neverAbove(b, a)) return least ? b : a;
  if (typeof a !== 'number' && a.source === operation && a.operands.includes(b)) return a;
  const pick = least ? Math.min : Math.max;
  return make(operation, [a, b], pick(lowest(a), lowest(b)), pick(highest(a), highest(b)));
}

export const min = (a: Formula, b: Formula): Formula => extreme('min', a, b);
export const max = (a: Formula, b: Formula): Formula => extreme('max', a, b);
/** The better of two upper bounds, and of two lower ones. */
export const minKnown = (a: Formula, b: Formula): Formula => extreme('minKnown', a, b);
export const maxKnown = (a: Formula, b: Formula): Formula => extreme('maxKnown', a, b);

export const all = (...truths: Formula[]): Formula => truths.reduce(min, 1);
export const any = (...truths: Formula[]): Formula => truths.reduce(max, 0);

export function select(truth: Formula, a: Formula, b: Formula): Formula {
  if (typeof truth === 'number') return truth ? a : b;
  if (a === b) return a;
  return make('select', [truth, a, b], Math.min(lowest(a), lowest(b)), Math.max(highest(a), highest(b)));
}

/** For an exponent from 0 to 31. */
export function powerOfTwo(exponent: Formula): Formula {
  const clamped = max(min(exponent, 31), 0);
  return make('powerOfTwo', [clamped], 2 ** lowest(clamped), 2 ** highest(clamped));
}

export const fillBits = (a: Formula): Formula => make('fillBits', [a], 0, rangeOf('u32')[1]);

/** The steps that compute some formulas, and the step that holds each. */
export function toSteps(roots: readonly Formula[]): { steps: FormulaStep[]; indexOf: (root: Formula) => number } {
  const needed = new Set(roots);
  for (const formula of needed) if (typeof formula !== 'number') formula.operands.forEach((each) => needed.add(each));
  const rank = (formula: Formula): number => (typeof formula === 'number' ? -1 : formula.id);
  const steps: FormulaStep[] = [];
  const indexes = new Map<Formula, number>();
  const indexOf = (formula: Formula): number => indexes.get(formula)!;
  for (const formula of [...needed].sort((a, b) => rank(a) - rank(b))) {
    // JSON has no NaN.
    if (Number.isNaN(formula)) steps.push(0, ['floorDiv', steps.length, steps.length]);
    else if (typeof formula === 'number') steps.push(formula);
    else if (typeof formula.source !== 'string') steps.push(formula.source);
    else steps.push([formula.source, ...(formula.operands.map(indexOf) as [number])]);
    indexes.set(formula, steps.length - 1);
  }
  return { steps, indexOf };
}
