/** Which values have an adjoint: those that vary with the inputs, and that are of use to the loss. */
import { getOrAdd } from '../../../format/src/maps.js';
import type { Block, Expr, Site, Stmt } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { isFloat } from '../ir/types.js';
import { exprsOf, visitExpr, visitStmts } from '../ir/walk.js';
import type { Place } from './places.js';
import { Undifferentiable } from './refusal.js';

const STEPPED: ReadonlySet<Operation> = new Set(['floor', 'ceil', 'trunc', 'round', 'roundToEven', 'sign'] as const);
const TO_BITS: ReadonlySet<Operation> = new Set(['bitcast', 'highWord', 'lowWord'] as const);

/** The places through which a derivative reaches an expression. */
function carriersOf(expr: Expr, found: Place[] = []): Place[] {
  if (!isFloat(expr.type)) return found;
  if (expr.kind === 'variable') found.push(expr.variable);
  else if (expr.kind === 'load') found.push(expr.array);
  else if (expr.kind === 'op' && !STEPPED.has(expr.op)) for (const arg of expr.args) carriersOf(arg, found);
  return found;
}

export function carries(expr: Expr, places: ReadonlySet<Place>): boolean {
  return carriersOf(expr).some((place) => places.has(place));
}

export type Flow = readonly [from: Place, to: Place];

function flowsOf(stmt: Stmt): Flow[] {
  const into = (target: Place, value: Expr): Flow[] => carriersOf(value).map((place) => [place, target]);
  if (stmt.kind === 'let' || stmt.kind === 'assign') return into(stmt.variable, stmt.value);
  if (stmt.kind === 'store') return into(stmt.array, stmt.value);
  if (stmt.kind !== 'atomic') return [];
  const old: Flow[] = stmt.result && isFloat(stmt.result.type) ? [[stmt.array, stmt.result]] : [];
  return [...old, ...stmt.operands.flatMap((operand) => into(stmt.array, operand))];
}

function reachedFrom(starts: readonly Place[], flows: readonly Flow[]): Set<Place> {
  const targets = new Map<Place, Place[]>();
  for (const [from, to] of flows) getOrAdd(targets, from, () => []).push(to);
  const reached = new Set(starts);
  for (const place of reached) for (const target of targets.get(place) ?? []) reached.add(target);
  return reached;
}

/** A number that is taken apart could be put together again, and its derivative would be lost on the way. */
export function checkNoBits(body: Block, varied: ReadonlySet<Place>): void {
  // A statement that a rewrite has made has no place, and takes that of the one before it.
  let site: Site | undefined;
  visitStmts(body, (stmt) => {
    site = stmt.at ?? site;
    for (const root of exprsOf(stmt)) {
      visitExpr(root, (expr) => {
        const takesBits = expr.kind === 'call' || (expr.kind === 'op' && TO_BITS.has(expr.op));
        if (takesBits && expr.args.some((arg) => carries(arg, varied)))
          throw new Undifferentiable('it reads the bits of a number that depends on the inputs', site);
      });
    }
  });
}

export interface Activity {
  readonly varied: ReadonlySet<Place>;
  readonly active: ReadonlySet<Place>;
}

/** It takes no account of order, so it holds for any number of passes. `others` are flows outside the body. */
export function activityOf(body: Block, inputs: Place[], outputs: Place[], others: readonly Flow[] = []): Activity {
  const flows = [...others];
  visitStmts(body, (stmt) => flows.push(...flowsOf(stmt)));
  const varied = reachedFrom(inputs, flows);
  const useful = reachedFrom(
    outputs,
    flows.map(([from, to]) => [to, from]),
  );
  return { varied, active: new Set([...varied].filter((place) => useful.has(place))) };
}
