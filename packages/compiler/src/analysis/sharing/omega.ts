/**
 * Shows that linear constraints have no solution in integers, as Pugh's Omega test does: it solves the equations
 * exactly, and then eliminates one variable at a time. It leaves out the search that would make "no" mean "there is one".
 */
import { greatestDivisor } from '../linear.js';

/** A constant, and then a coefficient for each variable. All rows of a system have one length. */
export type Row = readonly number[];

export interface System {
  /** Each is 0, and each is at least 0. */
  readonly equations: readonly Row[];
  readonly inequalities: readonly Row[];
}

type Bounds = readonly (readonly [low: number, high: number])[];

const MOST_ROWS = 300;
const MOST_STEPS = 400;
/** An equation is split into at most this many cases. */
const MOST_CASES = 3;

const contentOf = (row: Row): number => row.reduce((all, each, i) => (i > 0 ? greatestDivisor(all, each) : 0), 0);
const negated = (row: Row): Row => row.map((each) => 0 - each);

function combined(a: Row, x: number, b: Row, y: number): Row {
  const exact = (product: number): number => (Number.isSafeInteger(product) ? product : NaN);
  return a.map((each, i) => exact(exact(each * x) + exact(b[i] * y)));
}

/** Tightens the rows and drops those that say nothing, or that have outgrown a double. `undefined` is a contradiction. */
function normalised(system: System): System | undefined {
  const isExact = (row: Row): boolean => row.every(Number.isSafeInteger);
  const equations: Row[] = [];
  for (const row of system.equations.filter(isExact)) {
    const content = contentOf(row);
    if (content === 0 ? row[0] !== 0 : row[0] % content !== 0) return undefined;
    if (content > 0) equations.push(row.map((each) => each / content));
  }
  const tightest = new Map<string, Row>();
  for (const loose of system.inequalities.filter(isExact)) {
    const content = contentOf(loose);
    if (content === 0 && loose[0] < 0) return undefined;
    if (content === 0) continue;
    const row = content === 1 ? loose : loose.map((each) => Math.floor(each / content));
    const key = row.slice(1).join();
    if ((tightest.get(key)?.[0] ?? Infinity) > row[0]) tightest.set(key, row);
  }
  for (const [key, row] of tightest) {
    const oppositeKey = negated(row).slice(1).join();
    const gap = row[0] + (tightest.get(oppositeKey)?.[0] ?? Infinity);
    if (gap < 0) return undefined;
    if (gap > 0) continue;
    equations.push(row);
    tightest.delete(key);
    tightest.delete(oppositeKey);
  }
  return { equations, inequalities: [...tightest.values()] };
}

/** By variable, from the inequalities that name no other. */
function boundsIn({ inequalities }: System, length: number): Bounds {
  const bounds = Array.from({ length }, (): [number, number] => [-Infinity, Infinity]);
  for (const row of inequalities) {
    const first = row.findIndex((each, i) => i > 0 && each !== 0);
    if (first !== row.findLastIndex((each) => each !== 0)) continue;
    if (row[first] > 0) bounds[first][0] = -row[0];
    else bounds[first][1] = row[0];
  }
  return bounds;
}

/** An upper bound of a sum. An inequality such as `left + x < width` bounds several of its terms at once. */
function greatest(sum: Row, inequalities: readonly Row[], bounds: Bounds): number {
  const byBounds = (row: Row): number =>
    row.reduce((total, each, i) => total + (i === 0 ? each : each && each * bounds[i][each > 0 ? 1 : 0]), 0);
  let best = sum;
  for (const row of inequalities.filter((each) => each.filter((weight, i) => i > 0 && weight !== 0).length > 1)) {
    const next = row.every((each, i) => i === 0 || each === 0 || each === -best[i]) ? combined(best, 1, row, 1) : best;
    if (next !== best && !(byBounds(next) >= byBounds(best) && Number.isFinite(byBounds(best)))) best = next;
  }
  return byBounds(best);
}

/** `width * rows + columns = 0` leaves few values for `rows`, where `columns` is small. Gives the equations for each. */
function casesOf(equation: Row, { inequalities }: System, bounds: Bounds): Row[][] | undefined {
  const weights = [...new Set(equation.slice(1).map(Math.abs))].filter((weight) => weight > 1).sort((a, b) => b - a);
  for (const weight of weights) {
    const upper = equation.map((each, i) => (i > 0 && each % weight === 0 ? each / weight : 0));
    const lower = combined(equation, 1, upper, -weight);
    const least = Math.ceil(-greatest(lower, inequalities, bounds) / weight);
    const most = Math.floor(greatest(negated(lower), inequalities, bounds) / weight);
    if (!(most - least < MOST_CASES)) continue;
    return Array.from({ length: Math.max(0, most - least + 1) }, (_, i) => [
      upper.with(0, -(least + i)),
      lower.with(0, lower[0] + weight * (least + i)),
    ]);
  }
  return undefined;
}

/** Removes a variable by an equation, or else makes the equation's coefficients smaller by a change of variables. */
function substituted({ equations, inequalities }: System, candidates: readonly Row[], bounds: Bounds): System {
  // The bounds of a narrow variable are worth keeping, for `casesOf`.
  const width = (i: number): number => Math.min(bounds[i][1] - bounds[i][0], Number.MAX_VALUE);
  let [equation, pivot] = [candidates[0], 0];
  for (const row of candidates) {
    row.forEach((each, i) => {
      if (i === 0 || each === 0) return;
      const excess = pivot === 0 ? -1 : Math.abs(each) - Math.abs(equation[pivot]);
      if (excess < 0 || (excess === 0 && width(i) > width(pivot))) [equation, pivot] = [row, i];
    });
  }
  const weight = equation[pivot];
  const change = equation.map((each, i) => (i !== pivot ? Math.round(each / weight) : Number(Math.abs(weight) === 1)));
  const rewrite = (row: Row): Row => (row[pivot] === 0 ? row : combined(row, 1, change, -row[pivot]));
  return { equations: equations.map(rewrite), inequalities: inequalities.map(rewrite) };
}

/** Fourier–Motzkin, on the variable that loses least and makes the fewest rows. */
function eliminated(rows: readonly Row[]): Row[] {
  let [pivot, least] = [0, Infinity];
  for (let i = 1; i < rows[0].length; i++) {
    const [lower, upper] = [1, -1].map((sign) => rows.filter((row) => row[i] * sign > 0));
    const isExact = [lower, upper].some((side) => side.every((row) => Math.abs(row[i]) === 1));
    const cost = lower.length * upper.length + (isExact ? 0 : MOST_ROWS);
    if (lower.length + upper.length > 0 && cost < least) [pivot, least] = [i, cost];
  }
  const upper = rows.filter((row) => row[pivot] < 0);
  return rows.flatMap((row) => {
    if (row[pivot] <= 0) return row[pivot] === 0 ? [row] : [];
    return upper.map((other) => combined(row, -other[pivot], other, row[pivot]));
  });
}

/** Systems that have the same solutions between them. Splitting into several is put off, since the cases multiply. */
function withSimplerEquations(system: System): System[] {
  const { equations, inequalities } = system;
  const bounds = boundsIn(system, equations[0].length);
  const splits = equations.flatMap((equation, i) => {
    const cases = casesOf(equation, system, bounds);
    return cases ? [cases.map((each) => ({ equations: equations.toSpliced(i, 1, ...each), inequalities }))] : [];
  });
  const [fewest] = splits.sort((a, b) => a.length - b.length);
  if (fewest?.length <= 1) return fewest;
  // An equation that only defines a variable, such as `id = group * size + local`, says nothing about the others.
  const isOwn = (row: Row, i: number): boolean =>
    i > 0 && Math.abs(row[i]) === 1 && equations.every((other) => other === row || other[i] === 0);
  const definitions = equations.length > 1 ? equations.filter((row) => row.some((_, i) => isOwn(row, i))) : [];
  if (definitions.length === 0) return fewest ?? [substituted(system, equations, bounds)];
  const terms = (row: Row): number => row.filter((each) => each !== 0).length;
  return [substituted(system, definitions.sort((a, b) => terms(a) - terms(b)).slice(0, 1), bounds)];
}

export function hasNoSolution(start: System): boolean {
  const pending = [start];
  for (let step = 0; step < MOST_STEPS; step++) {
    if (pending.length === 0) return true;
    const system = normalised(pending.pop()!);
    if (!system) continue;
    const { equations, inequalities } = system;
    if (equations.length === 0) {
      if (inequalities.length === 0 || inequalities.length > MOST_ROWS) return false;
      pending.push({ equations, inequalities: eliminated(inequalities) });
      continue;
    }
    pending.push(...withSimplerEquations(system));
  }
  return false;
}
