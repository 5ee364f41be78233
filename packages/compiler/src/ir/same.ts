import type { Expr } from './nodes.js';

/** Whether two expressions are written alike, and so have one value if they are evaluated together. */
export function sameExpr(a: Expr, b: Expr): boolean {
  if (a === b) return true;
  if (a.type !== b.type) return false;
  switch (a.kind) {
    case 'const':
      return b.kind === a.kind && Object.is(a.value, b.value);
    case 'variable':
      return b.kind === a.kind && a.variable === b.variable;
    case 'param':
      return b.kind === a.kind && a.input === b.input && a.name === b.name;
    case 'builtin':
      return b.kind === a.kind && a.name === b.name && a.dimension === b.dimension;
    case 'length':
      return b.kind === a.kind && a.array === b.array;
    case 'load':
      return b.kind === a.kind && a.array === b.array && sameExpr(a.index, b.index);
    case 'op':
      return b.kind === a.kind && a.op === b.op && a.args.every((arg, i) => sameExpr(arg, b.args[i]));
    default:
      return false;
  }
}
