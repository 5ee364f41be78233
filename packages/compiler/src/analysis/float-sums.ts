/** Finds the float32 sums that one item makes in a loop. Left alone, their error would grow with their length. */
import { carriedBy, definedIn } from '../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Store, Variable } from '../ir/nodes.js';
import { blocksOf, exprsOf, someExpr, visitExpr, visitStmts } from '../ir/walk.js';
import { isFloat } from '../ir/types.js';
import { AffineAnalysis } from './affine.js';
import { add, mul, type Formula } from './bounds/host.js';
import { derivationOf, reductionsOf, type Combination, type Reduction } from './reductions.js';

/** So many terms may be added plainly. As many tenths are then off by 4e-5 of their sum. */
export const SHORT_SUM = 4096;

export interface FloatSum {
  /** The outermost loop through which the sum runs. */
  readonly loop: Loop;
  readonly additions: readonly Combination[];
  /** It is kept in a variable, or else in the elements that some stores update. */
  readonly reduction?: Reduction;
  readonly stores: readonly Store[];
}

const isFloatAddition = ({ node }: Combination): boolean =>
  node.type === 'f32' && (node.op === 'add' || node.op === 'sub');

/** The updates of one element, such as `out[i] += x`, and those of all the elements of a private array. */
function sumsInMemory(loop: Loop, affine: AffineAnalysis, taken: ReadonlySet<unknown>): FloatSum[] {
  const defined = definedIn([loop]);
  const moves = (expr: Expr): boolean => {
    if (expr.kind !== 'variable' || !defined.has(expr.variable)) return false;
    const definition = constants.get(expr.variable);
    return !definition || someExpr(definition, moves);
  };
  const constants = new Map<Variable, Expr>();
  const sums = new Map<unknown, FloatSum>();
  visitStmts(loop.body, (stmt) => {
    if (stmt.kind === 'let' && !stmt.variable.mutable) constants.set(stmt.variable, stmt.value);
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
  return [...sums].flatMap(([key, sum]) => (allocated.has(key) ? [] : sum));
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
          return additions.length > 0 ? [{ loop: stmt, additions, reduction, stores: [] }] : [];
        });
        const found = [...inVariables, ...sumsInMemory(stmt, (affine ??= new AffineAnalysis(body)), outer)];
        sums.push(...found);
        taken = new Set([...outer, ...found.flatMap<Variable | Stmt>((sum) => sum.reduction?.variable ?? sum.stores)]);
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
      return add(add(total, additionsIn(stmt, sum)), stmt.kind === 'loop' ? mul(tripsOf(stmt), inside) : inside);
    }, 0);
  return termsIn([sum.loop]);
}
