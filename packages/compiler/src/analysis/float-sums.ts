/** Finds the float32 sums that one item makes in a loop. Left alone, their error would grow with their length. */
import { pushTo } from '../../../format/src/maps.js';
import { isConstant, isRead } from '../ir/build.js';
import { carriedBy, definedIn, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, IrArray, Label, Loop, Stmt, StmtOf, Store, Variable } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { blocksOf, constantsIn, exprsOf, someExpr, someStmt, valuesIn, visitExpr, visitStmts } from '../ir/walk.js';
import { isFloat } from '../ir/types.js';
import { AffineAnalysis, constantOf, linearIn } from './affine.js';
import { add, mul, type Formula } from './bounds/host.js';
import { dependentsOf, derivationOf, readsAny, reductionsOf, type Combination, type Reduction } from './reductions.js';

/** So many terms may be added plainly. As many tenths are then off by 4e-5 of their sum. */
export const SHORT_SUM = 4096;

type Assignment = StmtOf<'assign'>;

export interface FloatSum {
  /** The outermost loop through which the sum runs. */
  readonly loop: Loop;
  readonly additions: readonly Combination[];
  /** It is kept in a variable, which may be a reduction, or else in the elements that some stores update. */
  readonly variable?: Variable;
  readonly reduction?: Reduction;
  readonly stores: readonly Store[];
  /** The loops of which each iteration adds to another element. */
  readonly spreading?: ReadonlySet<Label>;
  /** Or in the elements of a short list, each a variable. One of these assignments takes the result of its addition. */
  readonly turns?: { readonly result: Variable; readonly assignments: readonly Assignment[] };
}

const PASSING: ReadonlySet<string> = new Set(['select', 'min', 'max', 'convert']);

/** The general body keeps its float32s in doubles. */
export const unconverted = (expr: Expr): Expr =>
  expr.kind === 'op' && expr.op === 'convert' && isFloat(expr.type) ? unconverted(expr.args[0]) : expr;

function choicesOf(source: Expr): Expr[] {
  const expr = unconverted(source);
  return expr.kind === 'op' && expr.op === 'select' ? expr.args.slice(1).flatMap(choicesOf) : [expr];
}

const isFloatAddition = ({ node }: Combination): boolean =>
  node.type === 'f32' && (node.op === 'add' || node.op === 'sub');

/** Whether each iteration gives all of a private array a constant, so that no sum in it outlasts the next. */
function isReset({ body }: Loop, array: IrArray): boolean {
  const resets = (stmt: Stmt): boolean => {
    if (stmt.kind !== 'loop' || !stmt.count || jumpsOut(stmt.body)) return false;
    const { counter, from, to, step } = stmt.count;
    const isOwn = (each: Stmt): boolean =>
      each.kind === 'store' && each.array === array && isRead(each.index, counter) && each.value.kind === 'const';
    return step === 1 && isConstant(from, 0) && sameExpr(to, array.length!) && stmt.body.some(isOwn);
  };
  return array.space === 'private' && !jumpsOut(body) && body.some(resets);
}

/** Whether the stores in a loop are all at its counter, give or take what it leaves alone. */
function spreads(loop: Loop, stores: readonly Store[], affine: AffineAnalysis): boolean {
  const defined = definedIn([loop]);
  const varies = (root: Expr): boolean =>
    someExpr(root, (expr) => expr.kind === 'load' || (expr.kind === 'variable' && defined.has(expr.variable)));
  const isAtCounter = ({ index }: Store): boolean => {
    const line = linearIn(affine.formOf(index), (expr) => isRead(expr, loop.count!.counter), varies);
    return !!line && !!constantOf(line.coefficient);
  };
  return (
    !!loop.count && !someStmt(loop.body, (stmt) => stmt.kind === 'store' && stores.includes(stmt) && !isAtCounter(stmt))
  );
}

/** The updates of one element, such as `out[i] += x`, and those of all the elements of a private array. */
function sumsInMemory(loop: Loop, affine: AffineAnalysis, taken: ReadonlySet<unknown>): FloatSum[] {
  const defined = definedIn([loop]);
  const moves = (expr: Expr): boolean => {
    if (expr.kind !== 'variable' || !defined.has(expr.variable)) return false;
    const definition = constants.get(expr.variable);
    return !definition || someExpr(definition, moves);
  };
  const constants = constantsIn(loop.body);
  const sums = new Map<unknown, FloatSum>();
  visitStmts(loop.body, (stmt) => {
    if (stmt.kind !== 'store' || taken.has(stmt) || !isFloat(stmt.value.type)) return;
    const { array, index } = stmt;
    const isElement = (source: Expr): boolean => {
      const expr = (source.kind === 'variable' && constants.get(source.variable)) || source;
      return expr.kind === 'load' && expr.array === array && affine.keyOf(expr.index) === affine.keyOf(index);
    };
    const additions = derivationOf(stmt.value, isElement)?.combinations.filter(({ node }) => node.type === 'f32') ?? [];
    if (additions.length === 0 || !additions.every(isFloatAddition)) return;
    if (array.space !== 'private' && someExpr(index, moves)) return;
    const key = array.space === 'private' ? array : `${array.name} ${affine.keyOf(index)}`;
    const known = sums.get(key) ?? { additions: [], stores: [] };
    sums.set(key, { loop, additions: [...known.additions, ...additions], stores: [...known.stores, stmt] });
  });
  const allocated = new Set<unknown>();
  visitStmts(loop.body, (stmt) => stmt.kind === 'allocate' && allocated.add(stmt.array));
  return [...sums].flatMap(([key, sum]) => {
    if (allocated.has(key) || isReset(loop, sum.stores[0].array)) return [];
    const spreading = new Set<Label>();
    visitStmts(
      [loop],
      (each) => each.kind === 'loop' && spreads(each, sum.stores, affine) && spreading.add(each.label),
    );
    return { ...sum, spreading };
  });
}

/** A sum that its own loop may clamp or start again, as in `excess = Math.max(0, excess + x)`. */
function interruptedSum(loop: Loop, variable: Variable): FloatSum | undefined {
  const constants = constantsIn(loop.body);
  const assigned: Expr[] = [];
  let isNested = false;
  visitStmts(loop.body, (stmt) => {
    if (stmt.kind === 'assign' && stmt.variable === variable) assigned.push(stmt.value);
    isNested ||= stmt.kind === 'loop' && reductionsOf(stmt, [variable]).length > 0;
  });
  // The inner loop is then the one that sums.
  if (isNested) return undefined;

  let dependents: ReadonlySet<Variable> | undefined;
  const additions: Combination[] = [];
  const known = new Map<Expr, boolean>();
  function carries(expr: Expr): boolean {
    if (!known.has(expr)) known.set(expr, passesOn(expr));
    return known.get(expr)!;
  }
  function passesOn(node: Expr): boolean {
    if (node.kind === 'variable')
      return node.variable === variable || (constants.has(node.variable) && carries(constants.get(node.variable)!));
    if (node.kind !== 'op' || !isFloat(node.type)) return false;
    if (PASSING.has(node.op)) return node.args.map(carries).includes(true);
    if (node.op !== 'add' && node.op !== 'sub') return false;
    const side = node.args.findIndex((arg, i) => (i === 0 || node.op === 'add') && carries(arg));
    if (side < 0 || readsAny(node.args[1 - side], (dependents ??= dependentsOf(variable, [loop])))) return false;
    additions.push({ node, side });
    return true;
  }
  assigned.forEach(carries);
  const inFloats = additions.filter(isFloatAddition);
  return inFloats.length > 0 ? { loop, additions: inFloats, variable, stores: [] } : undefined;
}

/** In `sums[k & 1] += x` the running value is one of several variables, and the result goes back to one of them. */
function sumsInTurns(loop: Loop, candidates: readonly Variable[]): FloatSum[] {
  if (candidates.length < 2) return [];
  const values = valuesIn(loop.body);
  const takers = new Map<Variable, Assignment[]>();
  visitStmts(loop.body, (stmt) => {
    if (stmt.kind !== 'assign' || !candidates.includes(stmt.variable)) return;
    for (const source of choicesOf(stmt.value)) if (source.kind === 'variable') pushTo(takers, source.variable, stmt);
  });
  function mayBe(expr: Expr, target: Variable): boolean {
    const found = new Set(choicesOf(expr));
    for (const each of found) {
      if (each.kind !== 'variable' || candidates.includes(each.variable)) continue;
      for (const source of (values.get(each.variable) ?? []).flatMap(choicesOf)) found.add(source);
    }
    return [...found].some((each) => isRead(each, target));
  }
  return [...takers].flatMap(([result, assignments]): FloatSum[] => {
    const node = result.mutable ? undefined : values.get(result)?.map(unconverted)[0];
    if (new Set(assignments.map(({ variable }) => variable)).size < 2 || node?.kind !== 'op') return [];
    const side = node.args.findIndex((arg) => assignments.every(({ variable }) => mayBe(arg, variable)));
    const isSum = side >= 0 && isFloatAddition({ node, side }) && (side === 0 || node.op === 'add');
    return isSum ? [{ loop, additions: [{ node, side }], turns: { result, assignments }, stores: [] }] : [];
  });
}

export function floatSums(body: Block): FloatSum[] {
  const sums: FloatSum[] = [];
  let affine: AffineAnalysis | undefined;
  function visit(block: Block, outer: ReadonlySet<Variable | Stmt>): void {
    for (const stmt of block) {
      let taken = outer;
      if (stmt.kind === 'loop') {
        const open = carriedBy([stmt]).filter((variable) => isFloat(variable.type) && !outer.has(variable));
        const inVariables = reductionsOf(stmt, open).flatMap((reduction): FloatSum[] => {
          const additions = reduction.combinations.filter(isFloatAddition);
          return additions.length > 0
            ? [{ loop: stmt, additions, variable: reduction.variable, reduction, stores: [] }]
            : [];
        });
        const others = open.filter((variable) => !inVariables.some((sum) => sum.variable === variable));
        const inTurns = sumsInTurns(stmt, others);
        const takeTurns = inTurns.flatMap(({ turns }) => turns!.assignments.map(({ variable }) => variable));
        const found = [
          ...inVariables,
          ...inTurns,
          ...others.flatMap((variable) => (takeTurns.includes(variable) ? [] : (interruptedSum(stmt, variable) ?? []))),
          ...sumsInMemory(stmt, (affine ??= new AffineAnalysis(body)), outer),
        ];
        sums.push(...found);
        taken = new Set([
          ...outer,
          ...takeTurns,
          ...found.flatMap<Variable | Stmt>((sum) => sum.variable ?? sum.stores),
        ]);
      }
      for (const inner of blocksOf(stmt)) visit(inner, taken);
    }
  }
  visit(body, new Set());
  return sums;
}

/** How many of a sum's additions a statement holds itself. */
export function additionsIn(stmt: Stmt, { additions }: FloatSum): number {
  let count = 0;
  for (const root of exprsOf(stmt))
    visitExpr(root, (expr) => (count += Number(additions.some(({ node }) => node === expr))));
  return count;
}

/** The most terms that a sum can have, given the most trips of each loop. */
export function lengthOfSum(sum: FloatSum, tripsOf: (loop: Loop) => Formula): Formula {
  const termsIn = (block: Block): Formula =>
    block.reduce<Formula>((total, stmt) => {
      const inside = termsIn(blocksOf(stmt).flat());
      return add(
        add(total, additionsIn(stmt, sum)),
        stmt.kind === 'loop' && !sum.spreading?.has(stmt.label) ? mul(tripsOf(stmt), inside) : inside,
      );
    }, 0);
  return termsIn([sum.loop]);
}
