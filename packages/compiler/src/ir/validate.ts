/** Checks the rules that `nodes.ts` states. Invalid IR is a bug in the compiler, never in a kernel. */
import { isConstant, isRead } from './build.js';
import type { Access, Block, Expr, IrArray, IrFunction, IrKernel, Label, Loop, Stmt, Type, Variable } from './nodes.js';
import { jumpsOutOf } from './loops.js';
import { resultType } from './operations.js';
import { printBlock } from './print.js';
import { acceptsOperands } from './signatures.js';
import { toType, valueType } from './types.js';
import {
  arraysOf,
  assignedIn,
  blocksOf,
  countFrom,
  declaredBy,
  exprsOf,
  functionBlock,
  functionsOf,
  mapBlocks,
  someExpr,
  variablesUsedIn,
  visitExpr,
  visitStmts,
} from './walk.js';

const ATOMIC_OPERANDS: Partial<Record<string, number>> = { load: 0, compareExchange: 2 };

class Validator {
  private readonly declared = new Set<Variable | IrArray>();
  private readonly inScope = new Set<Variable | IrArray>();
  private readonly labels = new Map<Label, 'loop' | 'block' | 'update'>();
  private current?: Stmt;

  constructor(
    private readonly owner: string,
    outer: Iterable<Variable | IrArray>,
    outerLabels: readonly Label[] = [],
  ) {
    for (const named of outer) this.declare(named);
    for (const label of outerLabels) this.labels.set(label, 'loop');
  }

  private require(holds: unknown, problem: string): void {
    if (holds) return;
    const text = this.current ? printBlock([mapBlocks(this.current, () => [])]) : '';
    const line = this.current?.at ? ` (line ${this.current.at.line})` : '';
    throw new Error(`Invalid IR in ${this.owner}: ${problem}, in \`${text}\`${line}`);
  }

  private requireType(actual: Type, wanted: Type, what: string): void {
    this.require(actual === wanted, `${what} is ${actual}, not ${wanted}`);
  }

  private declare(named: Variable | IrArray): void {
    this.require(!this.declared.has(named), `'${named.name}' is declared twice`);
    this.declared.add(named);
    this.inScope.add(named);
  }

  private access({ array, index }: Access, values: readonly { type: Type }[], writes: boolean): void {
    this.requireType(index.type, 'i32', 'an index');
    this.require(array.space !== 'private' || this.inScope.has(array), `'${array.name}' is not in scope`);
    this.require(!writes || array.space !== 'constant', `'${array.name}' is constant`);
    for (const { type } of values) this.requireType(type, valueType(array.element), `an element of '${array.name}'`);
  }

  private expr(expr: Expr): void {
    if (expr.kind === 'const') {
      this.require(Object.is(toType(expr.value, expr.type), expr.value), `${expr.value} is no ${expr.type}`);
    } else if (expr.kind === 'variable') {
      this.require(this.inScope.has(expr.variable), `'${expr.variable.name}' is not in scope`);
      this.requireType(expr.type, expr.variable.type, `a read of '${expr.variable.name}'`);
    } else if (expr.kind === 'load') {
      this.access(expr, [expr], false);
    } else if (expr.kind === 'call') {
      const [given, wanted] = [expr.args, expr.callee.parameters].map((list) => list.map(({ type }) => type).join());
      this.require(given === wanted, `${expr.callee.name} takes (${wanted}), not (${given})`);
      this.requireType(expr.type, expr.callee.result.type, `the result of ${expr.callee.name}`);
    } else if (expr.kind === 'op') {
      const operands = expr.args.map(({ type }) => type);
      this.require(acceptsOperands(expr.op, operands), `${expr.op} does not take (${operands.join()})`);
      const type = resultType(expr.op, operands);
      if (type) this.requireType(expr.type, type, `the result of ${expr.op}`);
      else this.require(expr.type !== 'bool', `${expr.op} cannot give a bool`);
    }
  }

  private count({ count, condition, body, update }: Loop): void {
    if (!count) return;
    const { counter, from, to, step } = count;
    const tested = countFrom({ condition }, from, step);
    this.require(tested?.counter === counter && tested.to === to, "the condition is not the count's test");
    const [stepping] = update;
    const value = update.length === 1 && stepping.kind === 'assign' && stepping.variable === counter && stepping.value;
    const isStep =
      value &&
      value.kind === 'op' &&
      isRead(value.args[0], counter) &&
      (value.op === 'add' || value.op === 'sub') &&
      isConstant(value.args[1], value.op === 'add' ? step : -step);
    this.require(isStep, "the update is not the count's step");
    const assigned = assignedIn(body);
    this.require(!assigned.has(counter), 'the body assigns the counter');
    assigned.add(counter);
    const changes = (expr: Expr): boolean => expr.kind === 'variable' && assigned.has(expr.variable);
    this.require(!someExpr(from, changes) && !someExpr(to, changes), 'the loop changes a bound');
  }

  private ownRules(stmt: Stmt): void {
    switch (stmt.kind) {
      case 'assign':
        this.require(this.inScope.has(stmt.variable), `'${stmt.variable.name}' is not in scope`);
        this.require(stmt.variable.mutable, `'${stmt.variable.name}' is not mutable`);
        return this.requireType(stmt.value.type, stmt.variable.type, 'the value');
      case 'let':
        return this.requireType(stmt.value.type, stmt.variable.type, 'the value');
      case 'allocate':
        return this.require(stmt.array.space === 'private', 'only a private array is allocated');
      case 'store':
        return this.access(stmt, [stmt.value], true);
      case 'storeVector':
        return this.access(stmt, stmt.values, true);
      case 'loadVector':
        return this.access(stmt, stmt.results, false);
      case 'atomic':
        if ('site' in stmt) return this.access(stmt, stmt.operands.slice(0, 1), true);
        this.require(stmt.operands.length === (ATOMIC_OPERANDS[stmt.op] ?? 1), 'the count of operands is wrong');
        return this.access(stmt, [...stmt.operands, ...declaredBy(stmt)], true);
      case 'loop':
        this.count(stmt);
        return this.requireType(stmt.condition.type, 'bool', 'the condition');
      case 'if':
      case 'check':
        return this.requireType(stmt.condition.type, 'bool', 'the condition');
      case 'vote':
        return this.require(
          ['bool', 'u32'].includes(stmt.value.type) && stmt.result.type === stmt.value.type,
          'a vote is on a bool or on bits',
        );
      case 'break':
        return this.require(this.labels.has(stmt.label), 'the label does not enclose the jump');
      case 'continue':
        return this.require(this.labels.get(stmt.label) === 'loop', 'the jump is not in the body of that loop');
    }
  }

  private nested(stmt: Stmt): void {
    if (stmt.kind !== 'loop' && stmt.kind !== 'block') return blocksOf(stmt).forEach((inner) => this.block(inner));
    this.require(!this.labels.has(stmt.label), 'the label is already in use');
    this.labels.set(stmt.label, stmt.kind);
    this.block(stmt.body);
    this.labels.set(stmt.label, 'update');
    if (stmt.kind === 'loop') this.block(stmt.update);
    this.labels.delete(stmt.label);
  }

  block(block: Block): void {
    const own: (Variable | IrArray)[] = [];
    for (const stmt of block) {
      this.current = stmt;
      for (const root of exprsOf(stmt)) visitExpr(root, (expr) => this.expr(expr));
      this.ownRules(stmt);
      for (const named of stmt.kind === 'allocate' ? [stmt.array] : declaredBy(stmt)) {
        this.declare(named);
        own.push(named);
      }
      this.nested(stmt);
    }
    for (const named of own) this.inScope.delete(named);
  }
}

export function validateFunction(fn: IrFunction): void {
  new Validator(fn.name, fn.parameters).block(functionBlock(fn));
}

/** For a piece of code, which may use variables, private arrays and labels that it does not declare. */
export function validateBlock(block: Block): void {
  const outer = new Set([...variablesUsedIn(block), ...arraysOf(block)]);
  visitStmts(block, (stmt) => {
    for (const named of stmt.kind === 'allocate' ? [stmt.array] : declaredBy(stmt)) outer.delete(named);
  });
  new Validator(
    'a pass',
    outer,
    jumpsOutOf(block).map(({ label }) => label),
  ).block(block);
}

/** Throws unless the kernel, and each function that it calls, is well formed. */
export function validate(kernel: IrKernel): void {
  new Validator(kernel.name, []).block(kernel.body);
  functionsOf(kernel.body).forEach(validateFunction);
}
