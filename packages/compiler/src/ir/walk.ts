/** The one place that knows each node's children. Rewrites return the same node where nothing changed. */
import { pushTo } from '../../../format/src/maps.js';
import type { Access, Block, Count, Expr, IrArray, IrFunction, Jump, Label, Loop, Stmt, Variable } from './nodes.js';

type ExprMap = (expr: Expr) => Expr;

function mapList<T>(items: readonly T[], map: (item: T) => T): readonly T[] {
  const mapped = items.map((item) => map(item));
  return mapped.every((item, i) => item === items[i]) ? items : mapped;
}

function patch<T extends object>(node: T, changes: Partial<T>): T {
  for (const key in changes) if (changes[key] !== node[key]) return { ...node, ...changes };
  return node;
}

export function operandsOf(expr: Expr): readonly Expr[] {
  if (expr.kind === 'load') return [expr.index];
  return expr.kind === 'op' || expr.kind === 'call' ? expr.args : [];
}

export function mapOperands(expr: Expr, map: ExprMap): Expr {
  if (expr.kind === 'load') return patch(expr, { index: map(expr.index) });
  if (expr.kind === 'op' || expr.kind === 'call') return patch(expr, { args: mapList(expr.args, map) });
  return expr;
}

/** Rewrites an expression from its leaves up. */
export function rewriteExpr(expr: Expr, map: ExprMap): Expr {
  return map(mapOperands(expr, (operand) => rewriteExpr(operand, map)));
}

export function someExpr(expr: Expr, test: (expr: Expr) => boolean): boolean {
  return test(expr) || operandsOf(expr).some((operand) => someExpr(operand, test));
}

export function usesVariable(expr: Expr, test: (variable: Variable) => boolean): boolean {
  return someExpr(expr, (part) => part.kind === 'variable' && test(part.variable));
}

export function hasLoads(expr: Expr): boolean {
  return someExpr(expr, (part) => part.kind === 'load');
}

/** Whether it could have another value if it were evaluated later. */
export function mayChange(expr: Expr): boolean {
  return hasLoads(expr) || usesVariable(expr, ({ mutable }) => mutable);
}

export function visitExpr(expr: Expr, visit: (expr: Expr) => void): void {
  visit(expr);
  for (const operand of operandsOf(expr)) visitExpr(operand, visit);
}

/** The count of a loop that starts at `from`, unless a rewrite has taken the test of the counter out of its condition. */
export function countFrom({ condition }: Pick<Loop, 'condition'>, from: Expr, step: number): Count | undefined {
  if (condition.kind !== 'op' || condition.op !== (step > 0 ? 'lt' : 'gt')) return undefined;
  const [counter, to] = condition.args;
  const isCounter = counter.kind === 'variable' && counter.variable.mutable && counter.type === from.type;
  return isCounter ? { counter: counter.variable, from, to, step } : undefined;
}

function mapHeader(loop: Loop, map: ExprMap): Loop {
  const { count } = loop;
  const [condition, from] = [map(loop.condition), count && map(count.from)];
  if (condition === loop.condition && from === count?.from) return loop;
  return { ...loop, condition, count: count && countFrom({ condition }, from!, count.step) };
}

/** Maps a statement's own expressions, not those of the statements inside it. */
export function mapExprs(stmt: Stmt, map: ExprMap): Stmt {
  switch (stmt.kind) {
    case 'let':
    case 'assign':
    case 'vote':
      return patch(stmt, { value: map(stmt.value) });
    case 'store':
      return patch(stmt, { index: map(stmt.index), value: map(stmt.value) });
    case 'atomic':
      return patch(stmt, { index: map(stmt.index), operands: mapList(stmt.operands, map) });
    case 'if':
      return patch(stmt, { condition: map(stmt.condition) });
    case 'loop':
      return mapHeader(stmt, map);
    case 'check':
      return patch(stmt, {
        condition: map(stmt.condition),
        index: stmt.index && map(stmt.index),
        values: stmt.values && mapList(stmt.values, map),
        item: stmt.item && mapList(stmt.item, map),
      });
    case 'log':
      return patch(stmt, {
        parts: mapList(stmt.parts, (part) => (typeof part === 'string' ? part : map(part))),
        item: stmt.item && mapList(stmt.item, map),
      });
    case 'loadVector':
      return patch(stmt, { index: map(stmt.index) });
    case 'storeVector':
      return patch(stmt, { index: map(stmt.index), values: mapList(stmt.values, map) });
    case 'subgroup':
      return patch(stmt, { operands: mapList(stmt.operands, map) });
    default:
      return stmt;
  }
}

export function exprsOf(stmt: Stmt): Expr[] {
  const found: Expr[] = [];
  mapExprs(stmt, (expr) => {
    found.push(expr);
    return expr;
  });
  return found;
}

export function blocksOf(stmt: Stmt): Block[] {
  if (stmt.kind === 'if') return [stmt.then, stmt.else];
  if (stmt.kind === 'loop') return [stmt.body, stmt.update];
  return stmt.kind === 'block' || stmt.kind === 'eachItem' ? [stmt.body] : [];
}

export function mapBlocks(stmt: Stmt, map: (block: Block) => Block): Stmt {
  if (stmt.kind === 'if') return patch(stmt, { then: map(stmt.then), else: map(stmt.else) });
  if (stmt.kind === 'loop') {
    const [body, update] = [map(stmt.body), map(stmt.update)];
    return patch(stmt, {
      body,
      update,
      count: update.length === 1 && update[0].kind === 'assign' ? stmt.count : undefined,
    });
  }
  return stmt.kind === 'block' || stmt.kind === 'eachItem' ? patch(stmt, { body: map(stmt.body) }) : stmt;
}

/** For a walk that is to see only a statement's own expressions. */
export function withoutBlocks(stmt: Stmt): Stmt {
  return mapBlocks(stmt, () => []);
}

/** The old block if the new one is no different. */
export function orUnchanged(old: Block, block: Block): Block {
  return old.length === block.length && old.every((stmt, i) => stmt === block[i]) ? old : block;
}

/** Replaces each statement by any number of others, innermost first. */
export function rewriteStmts(block: Block, map: (stmt: Stmt) => Stmt | Block): Block {
  const mapped = block.flatMap((stmt) => map(mapBlocks(stmt, (inner) => rewriteStmts(inner, map))));
  return orUnchanged(block, mapped);
}

/** Rewrites every expression in a block, from the leaves up. */
export function rewriteExprs(block: Block, map: ExprMap): Block {
  return rewriteStmts(block, (stmt) => mapExprs(stmt, (expr) => rewriteExpr(expr, map)));
}

export function someStmt(block: Block, test: (stmt: Stmt) => boolean): boolean {
  return block.some((stmt) => test(stmt) || blocksOf(stmt).some((inner) => someStmt(inner, test)));
}

export function hasExpr(block: Block, test: (expr: Expr) => boolean): boolean {
  return someStmt(block, (stmt) => exprsOf(stmt).some((root) => someExpr(root, test)));
}

export function visitStmts(block: Block, visit: (stmt: Stmt) => void): void {
  for (const stmt of block) {
    visit(stmt);
    for (const inner of blocksOf(stmt)) visitStmts(inner, visit);
  }
}

/** Every statement, each before those inside it. */
export function stmtsIn(block: Block): Stmt[] {
  const stmts: Stmt[] = [];
  visitStmts(block, (stmt) => stmts.push(stmt));
  return stmts;
}

export function visitExprs(block: Block, visit: (expr: Expr) => void): void {
  visitStmts(block, (stmt) => {
    for (const expr of exprsOf(stmt)) visitExpr(expr, visit);
  });
}

/** The variables that a statement brings into scope. */
export function declaredBy(stmt: Stmt): readonly Variable[] {
  if (stmt.kind === 'let') return [stmt.variable];
  if (stmt.kind === 'loadVector') return stmt.results;
  return 'result' in stmt && stmt.result ? [stmt.result] : [];
}

export function assignedIn(block: Block): Set<Variable> {
  const assigned = new Set<Variable>();
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'assign') assigned.add(stmt.variable);
  });
  return assigned;
}

export function declaredIn(block: Block): Set<Variable> {
  const declared = new Set<Variable>();
  visitStmts(block, (stmt) => declaredBy(stmt).forEach((each) => declared.add(each)));
  return declared;
}

/** The variables that a block assigns or reads. */
export function variablesUsedIn(block: Block): Set<Variable> {
  const used = assignedIn(block);
  visitExprs(block, (expr) => expr.kind === 'variable' && used.add(expr.variable));
  return used;
}

/** What each variable is given, in order. */
export function valuesIn(block: Block): Map<Variable, Expr[]> {
  const values = new Map<Variable, Expr[]>();
  visitStmts(
    block,
    (stmt) => (stmt.kind === 'let' || stmt.kind === 'assign') && pushTo(values, stmt.variable, stmt.value),
  );
  return values;
}

/** The value of each immutable variable that a `let` declares. */
export function constantsIn(block: Block): Map<Variable, Expr> {
  const constants = new Map<Variable, Expr>();
  visitStmts(
    block,
    (stmt) => stmt.kind === 'let' && !stmt.variable.mutable && constants.set(stmt.variable, stmt.value),
  );
  return constants;
}

export function isJump(stmt: Stmt): stmt is Jump {
  return stmt.kind === 'break' || stmt.kind === 'continue';
}

export function jumpsTo(block: Block, label: Label, kind?: 'break' | 'continue'): boolean {
  return someStmt(block, (stmt) => isJump(stmt) && stmt.label === label && stmt.kind === (kind ?? stmt.kind));
}

export type AccessNode = Extract<Expr | Stmt, Access>;

export function visitAccesses(block: Block, visit: (access: AccessNode) => void): void {
  visitStmts(block, (stmt) => {
    for (const root of exprsOf(stmt)) {
      visitExpr(root, (expr) => {
        if (expr.kind === 'load') visit(expr);
      });
    }
    if ('array' in stmt && stmt.kind !== 'allocate') visit(stmt);
  });
}

/** Changes where loads, stores and atomics go. */
export function rewriteAccesses(block: Block, change: (access: Access) => Partial<Access>): Block {
  const changed = <T extends Access>(access: T): T => patch(access, change(access) as Partial<T>);
  const loading = rewriteExprs(block, (expr) => (expr.kind === 'load' ? changed(expr) : expr));
  return rewriteStmts(loading, (stmt) => (stmt.kind === 'store' || stmt.kind === 'atomic' ? changed(stmt) : stmt));
}

export function accessesIn(block: Block): AccessNode[] {
  const accesses: AccessNode[] = [];
  visitAccesses(block, (access) => accesses.push(access));
  return accesses;
}

export function reads(access: AccessNode): boolean {
  return access.kind === 'atomic' ? access.op !== 'store' : access.kind === 'load' || access.kind === 'loadVector';
}

export function writes(access: AccessNode): boolean {
  return access.kind === 'atomic' ? access.op !== 'load' : access.kind === 'store' || access.kind === 'storeVector';
}

/** The arrays whose elements a block touches, in order of first use. */
export function arraysOf(block: Block): IrArray[] {
  const arrays = new Set<IrArray>();
  visitAccesses(block, (access) => arrays.add(access.array));
  return [...arrays];
}

/** A function's code as one block, for the walkers above. */
export function functionBlock(fn: IrFunction): Block {
  return [...fn.body, { kind: 'let', variable: { name: '', type: fn.result.type, mutable: false }, value: fn.result }];
}

/** The library functions that a block calls, each after those that it calls. */
export function functionsOf(block: Block, found = new Set<IrFunction>()): IrFunction[] {
  visitExprs(block, (expr) => {
    if (expr.kind !== 'call' || found.has(expr.callee)) return;
    functionsOf(functionBlock(expr.callee), found);
    found.add(expr.callee);
  });
  return [...found];
}
