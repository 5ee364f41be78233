import type { Expr } from './nodes.js';

/** All that a node is, apart from its operands. `numberOf` tells its variable, array or function from others. */
export function describeNode(expr: Expr, numberOf: (thing: object) => string | number): string {
  const described = (detail: string | number): string => `${expr.kind} ${expr.type} ${detail}`;
  switch (expr.kind) {
    case 'const':
      return described(Object.is(expr.value, -0) ? '-0' : expr.value);
    case 'variable':
      return described(numberOf(expr.variable));
    case 'param':
      return described(expr.input);
    case 'inputIs':
      return described([expr.input, ...expr.kinds].join());
    case 'builtin':
      return described(expr.name + expr.dimension);
    case 'length':
    case 'load':
      return described(numberOf(expr.array));
    case 'op':
      return described(expr.op);
    case 'call':
      return described(numberOf(expr.callee));
  }
}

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
