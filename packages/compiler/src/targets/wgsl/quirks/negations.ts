/**
 * NVIDIA's driver drops the minus from integer `max(max(a, b), -c)`, and likewise for `min`. It also reads
 * `abs(c)` as `max(c, -c)`, and a choice between compared values as `max`. So whatever may
 * turn out to be a negation is hidden before it is compared, and the library supplies `abs`.
 */
import { constant, op, typedOp } from '../../../ir/build.js';
import { MIRRORED } from '../../../ir/comparisons.js';
import type { Block, Expr, IrArray, Variable } from '../../../ir/nodes.js';
import { sameExpr } from '../../../ir/same.js';
import { isInteger, isWord } from '../../../ir/types.js';
import { mapExprs, rewriteExpr, rewriteStmts, visitStmts } from '../../../ir/walk.js';

type Holders = ReadonlySet<Variable | IrArray>;

const isPositive = (expr: Expr): boolean => expr.kind === 'const' && (expr.value | 0) > 0;
/** An id, a size or a length is never negative. */
const isCount = ({ kind }: Expr): boolean => kind === 'builtin' || kind === 'length';

/** The driver unrolls and folds, so any term may prove to be 0. It moves the sign of a factor or a divisor outward. */
function mayNegate(expr: Expr, holders: Holders): boolean {
  if (!isInteger(expr.type)) return false;
  if (expr.kind === 'variable') return holders.has(expr.variable);
  if (expr.kind === 'load') return holders.has(expr.array);
  if (expr.kind !== 'op') return false;
  const [a, b] = expr.args;
  const passesOn = (): boolean => expr.args.some((arg) => mayNegate(arg, holders));
  switch (expr.op) {
    case 'neg':
    case 'not':
    case 'abs':
      return true;
    case 'sub':
      return b.kind !== 'const' || passesOn();
    case 'mul':
      return !sameExpr(a, b) && (!(expr.args.some(isPositive) || expr.args.every(isCount)) || passesOn());
    case 'div':
      return !(expr.type === 'u32' || isPositive(b) || isCount(b)) || passesOn();
    case 'min':
    case 'max':
      return false;
    default:
      return passesOn();
  }
}

/** The variables and arrays that may be given a negation. A driver passes a stored value on to a later load. */
function holdersIn(body: Block): Holders {
  const holders = new Set<Variable | IrArray>();
  for (let before = -1; holders.size > before;) {
    before = holders.size;
    visitStmts(body, (stmt) => {
      if (stmt.kind === 'let' || stmt.kind === 'assign') {
        if (mayNegate(stmt.value, holders)) holders.add(stmt.variable);
      } else if (stmt.kind === 'store' || stmt.kind === 'storeVector') {
        const values = stmt.kind === 'store' ? [stmt.value] : stmt.values;
        if (values.some((value) => mayNegate(value, holders))) holders.add(stmt.array);
      } else if (stmt.kind === 'loadVector' && holders.has(stmt.array)) {
        for (const result of stmt.results) holders.add(result);
      }
    });
  }
  return holders;
}

const hidden = (value: Expr): Expr =>
  op('xor', value, typedOp('bitcast', value.type, op('opaque', constant('f32', 0))));

export function hideNegations(body: Block): Block {
  const holders = holdersIn(body);
  return rewriteStmts(body, (stmt) => {
    // The test of a loop or a check chooses no value.
    const mayChoose = stmt.kind !== 'loop' && stmt.kind !== 'check';
    const hideOperands = (expr: Expr): Expr => {
      if (expr.kind !== 'op') return expr;
      const orders = expr.op === 'min' || expr.op === 'max' || (mayChoose && MIRRORED[expr.op]);
      return orders
        ? { ...expr, args: expr.args.map((arg) => (isWord(arg.type) && mayNegate(arg, holders) ? hidden(arg) : arg)) }
        : expr;
    };
    return mapExprs(stmt, (root) => rewriteExpr(root, hideOperands));
  });
}
