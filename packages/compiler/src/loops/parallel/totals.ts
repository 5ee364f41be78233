/** Finds a loop's totals. Those whose order only a check or a rounding could show are rewritten so that it cannot. */
import { dependentsOf, isReorderable, readsAny, type Reduction, reductionsOf } from '../../analysis/reductions.js';
import { allOf, assign, constant, convert, int, isRead, named, op, read } from '../../ir/build.js';
import { carriedBy } from '../../ir/loops.js';
import type { Block, Check, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { isInteger, rangeOf } from '../../ir/types.js';
import { mapBlocks, rewriteStmts } from '../../ir/walk.js';
import { assignmentsIn, countReads } from '../../simplify/shared.js';
import { unwidened } from '../../simplify/widening.js';
import { type Carrying, onlyTests } from './carrying.js';

/** Sums that stay below it are exact, with room for the roundings of a float32 bound. */
const EXACT = constant('f32', 2 ** 52);

function reductionIn(carrying: Carrying, target: Variable, body = carrying.body): Reduction | undefined {
  return reductionsOf({ ...carrying.loop, body }, [target])[0];
}

export function isSum(reduction: Reduction | undefined): reduction is Reduction {
  return reduction?.op === 'add' && !reduction.isObserved && !reduction.isConverted;
}

/** Whether parts of a total may be merged. A sum of `i64`s wraps, so only a check could show its order. */
export const isMergeable = (reduction: Reduction): boolean =>
  isReorderable(reduction) || (reduction.variable.type === 'i64' && isSum(reduction));

/** The same sum in an `i64` that starts at 0. `term` may add statements to those before the one that has the term. */
function inWideTotal(
  carrying: Carrying,
  { variable: target, combinations }: Reduction,
  term: (source: Expr, into: Stmt[]) => Expr,
): Variable {
  const total = carrying.total(target.name, 'add', constant('i64', 0));
  const holders = [...dependentsOf(target, carrying.body)];
  const twins = new Map(holders.map((each): [Variable, Variable] => [each, { ...each, type: 'i64' }])).set(
    target,
    total,
  );
  carrying.body = rewriteStmts(carrying.body, (stmt) => {
    if ((stmt.kind !== 'let' && stmt.kind !== 'assign') || !twins.has(stmt.variable)) return stmt;
    const head: Stmt[] = [];
    const widened = (expr: Expr): Expr => {
      if (expr.kind !== 'op') return expr.kind === 'variable' ? read(twins.get(expr.variable)!) : expr;
      if (expr.op === 'select') return op('select', expr.args[0], ...expr.args.slice(1).map(widened));
      const { side } = combinations.find(({ node }) => node === expr)!;
      return op(expr.op, ...expr.args.map((arg, i) => (i === side ? widened(arg) : term(arg, head))));
    };
    const value = widened(stmt.value);
    return [...head, { ...stmt, variable: twins.get(stmt.variable)!, value }];
  });
  return total;
}

/** Where no running value can leave the doubles' whole numbers, the order does not show. Otherwise the loop runs again. */
function sumIfExact(carrying: Carrying, reduction: Reduction, whole: (term: Expr) => Expr | undefined): boolean {
  const { variable: target, combinations } = reduction;
  if (!combinations.every(({ node, side }) => whole(node.args[1 - side]))) return false;
  const largest = carrying.total('largest', 'max', constant('f32', 0));
  const terms = carrying.total('terms', 'add', constant('u32', 0));
  const total = inWideTotal(carrying, reduction, (source, into) => {
    const term = named('', whole(source)!, into);
    into.push(
      assign(largest, op('nativeMax', read(largest), op('abs', convert(term, 'f32')))),
      assign(terms, op('add', read(terms), constant('u32', 1))),
    );
    return convert(term, 'i64');
  });
  const first = read(target);
  const bound = op('add', op('abs', convert(first, 'f32')), op('mul', read(largest), convert(read(terms), 'f32')));
  const isWhole =
    target.type === 'f64'
      ? [op('eq', op('trunc', first), first), op('ne', op('highWord', first), constant('u32', 2 ** 31))]
      : [];
  carrying.after.push(
    carrying.doubtIf(op('not', allOf([op('lt', bound, EXACT), ...isWhole]))),
    assign(target, op('add', first, convert(read(total), target.type))),
  );
  return true;
}

function wholeNumberIn(term: Expr): Expr | undefined {
  if (term.kind === 'const') return Object.is(term.value | 0, term.value) ? int(term.value) : undefined;
  if (term.kind === 'op' && term.op === 'select') {
    const [a, b] = term.args.slice(1).map(wholeNumberIn);
    return a && b && a.type === b.type ? op('select', term.args[0], a, b) : undefined;
  }
  const source = unwidened(term);
  return source && isInteger(source.type) ? source : undefined;
}

/** A sum of integers that checks each addition. A part of its terms may overflow where the whole does not. */
function checkedSum(carrying: Carrying, target: Variable): boolean {
  const holders = dependentsOf(target, carrying.body);
  const checks: Check[] = [];
  const unchecked = rewriteStmts(carrying.body, (stmt) => {
    if (stmt.kind !== 'check' || stmt.condition.kind !== 'op' || !readsAny(stmt.condition, holders)) return stmt;
    if (stmt.condition.op !== 'addFits' && stmt.condition.op !== 'subFits') return stmt;
    checks.push(stmt);
    return [];
  });
  const reduction = reductionIn(carrying, target, unchecked);
  if (!isSum(reduction) || reduction.combinations.length !== checks.length) return false;
  carrying.body = unchecked;
  if (target.type === 'i64') return sumIfExact(carrying, reduction, (term) => term);

  const total = inWideTotal(carrying, reduction, (term) => convert(term, 'i64'));
  const sum = named('', op('add', convert(read(target), 'i64'), read(total)), carrying.after);
  const fits = op('within', sum, ...rangeOf(target.type).map((end) => constant('i64', end)));
  const { fault, at, item } = checks[0];
  carrying.after.push({ kind: 'check', condition: fits, fault, at, item }, assign(target, convert(sum, target.type)));
  return true;
}

/** `all = all && test(k)`, whose second operand is under a branch, without that branch. */
function withoutShortCircuit(carrying: Carrying, target: Variable, block: Block): Block {
  const [position, reads] = [
    block.findIndex((stmt) => stmt.kind === 'assign' && stmt.variable === target),
    countReads(block),
  ];
  const [blank, choice, last] = position >= 2 ? block.slice(position - 2, position + 1) : [];
  if (blank?.kind !== 'let' || choice.kind !== 'if' || last.kind !== 'assign' || !isRead(last.value, blank.variable))
    return block.map((stmt) => mapBlocks(stmt, (inner) => withoutShortCircuit(carrying, target, inner)));

  const { condition } = choice;
  const isNegated = condition.kind === 'op' && condition.op === 'not';
  if (!isRead(isNegated ? condition.args[0] : condition, target) || reads.get(blank.variable) !== 1) return block;
  const arms = isNegated ? [choice.then, choice.else] : [choice.else, choice.then];
  const settles = (arm: Block, value: number): boolean => {
    const setter = arm.length === 0 ? blank : arm.length === 1 && arm[0].kind === 'assign' && arm[0];
    if (!setter || setter.variable !== blank.variable) return false;
    return setter.value.kind === 'const'
      ? setter.value.value === value
      : arm.length > 0 && isRead(setter.value, target);
  };
  const settled = arms.findIndex(settles);
  const open = arms[1 - settled];
  if (settled < 0 || countReads(open).has(target)) return block;
  if (carriedBy(open).some((each) => each !== blank.variable) || !onlyTests(open)) return block;
  const joined = assign(target, op(settled === 0 ? 'and' : 'or', read(target), last.value));
  return [...block.slice(0, position - 1), ...carrying.speculative(open), joined, ...block.slice(position + 1)];
}

/** A flag that the loop only raises, or only lowers. */
function flagOperation(body: Block, target: Variable): 'and' | 'or' | undefined {
  const values = assignmentsIn(body)
    .get(target)!
    .map((value) => (value.kind === 'const' ? value.value : NaN));
  if (countReads(body).has(target) || values.some((value) => value !== values[0])) return undefined;
  return values[0] ? 'or' : 'and';
}

/** Makes the variable one of the loop's totals, or has others stand in for it, if it can. */
export function takeTotal(carrying: Carrying, target: Variable): boolean {
  const flag = target.type === 'bool' && flagOperation(carrying.body, target);
  if (target.type === 'bool' && !flag) carrying.body = withoutShortCircuit(carrying, target, carrying.body);
  const reduction = reductionIn(carrying, target);
  const isFree = reduction && isMergeable(reduction);
  if (flag || isFree) return carrying.totals.push({ variable: target, op: flag || reduction!.op }) > 0;
  if (target.type === 'f64') return isSum(reduction) && sumIfExact(carrying, reduction, wholeNumberIn);
  return isInteger(target.type) && checkedSum(carrying, target);
}
