/** Where each statement of a body stands, and what its names stand for. */
import type { Access, Atomic, Block, Expr, IrArray, Load, Stmt, StmtOf, Store, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { isWord } from '../../ir/types.js';
import { blocksOf, exprsOf, operandsOf, someStmt, visitAccesses, visitExpr, writes } from '../../ir/walk.js';
import { atomForm, constantOf, formFrom, subtractForms, type Affine } from '../affine.js';
import { isShared, Sources } from './sources.js';

export type Step = StmtOf<'let' | 'assign'>;
export type Write = Store | Atomic;

/** `distance` looks through this many levels of these operations. */
const MOST_LEVELS = 10;
const LINEAR: readonly string[] = ['convert', 'add', 'sub', 'neg', 'mul', 'shl'];

export const isWrite = (node: Expr | Stmt): node is Write =>
  (node.kind === 'store' || node.kind === 'atomic') && isShared(node.array) && writes(node);

/** No node may stand twice in the body. */
export class Code {
  /** In the order of the text, each before those inside it. */
  readonly statements: Stmt[] = [];
  readonly written = new Set<IrArray>();
  readonly sources: Sources;
  readonly #positions = new Map<Stmt | Expr, number>();
  readonly #parents = new Map<Stmt, Stmt | undefined>();
  readonly #steps = new Map<Variable, Step[]>();
  readonly #definitions = new Map<Variable, Expr>();

  constructor(
    readonly body: Block,
    isShape: (array: IrArray) => boolean,
  ) {
    this.#record(body, undefined);
    visitAccesses(body, (access) => isWrite(access) && this.written.add(access.array));
    this.sources = new Sources(body, (array) => this.written.has(array), isShape);
  }

  #record(block: Block, parent: Stmt | undefined): void {
    for (const stmt of block) {
      const position = this.statements.push(stmt) - 1;
      this.#positions.set(stmt, position);
      this.#parents.set(stmt, parent);
      for (const root of exprsOf(stmt)) visitExpr(root, (expr) => this.#positions.set(expr, position));
      if (stmt.kind === 'let' && !stmt.variable.mutable) this.#definitions.set(stmt.variable, stmt.value);
      else if (stmt.kind === 'let' || stmt.kind === 'assign')
        this.#steps.set(stmt.variable, [...this.stepsOf(stmt.variable), stmt]);
      for (const inner of blocksOf(stmt)) this.#record(inner, stmt);
    }
  }

  positionOf(node: Stmt | Expr): number {
    return this.#positions.get(node)!;
  }

  /** The statement itself, or the one that holds an expression. */
  statementOf(node: Stmt | Expr): Stmt {
    return this.statements[this.positionOf(node)];
  }

  /** The innermost first. */
  around(stmt: Stmt): Stmt[] {
    const parent = this.#parents.get(stmt);
    return parent ? [parent, ...this.around(parent)] : [];
  }

  /** The statements from the one that holds `first`, up to the one that holds `last`. */
  between(first: Stmt | Expr, last: Stmt | Expr): Stmt[] {
    return this.statements.slice(this.positionOf(first), this.positionOf(last));
  }

  /** The expression that a constant stands for. */
  resolve(expr: Expr): Expr {
    const definition = expr.kind === 'variable' && this.#definitions.get(expr.variable);
    return definition ? this.resolve(definition) : expr;
  }

  /** The same, and through conversions. */
  strip(expr: Expr): Expr {
    const value = this.resolve(expr);
    const converts = value.kind === 'op' && ['convert', 'cut', 'clampToByte'].includes(value.op);
    return converts && value.args[0].type !== 'bool' ? this.strip(value.args[0]) : value;
  }

  /** An expression written out in terms of constants and fields, if it can be. */
  closed(expr: Expr, depth = 8): Expr | undefined {
    const value = this.resolve(expr);
    if (value.kind === 'builtin') return this.sources.of(value).size === 0 ? value : undefined;
    if (value.kind === 'variable' || depth === 0) return undefined;
    if (value.kind === 'load') {
      const index =
        value.array.space === 'private' || this.written.has(value.array)
          ? undefined
          : this.closed(value.index, depth - 1);
      return index && { ...value, index };
    }
    if (value.kind !== 'op' && value.kind !== 'call') return value;
    const args = value.args.map((arg) => this.closed(arg, depth - 1));
    return args.every((arg) => arg !== undefined) ? { ...value, args } : undefined;
  }

  /** A variable's declaration, and then its assignments. */
  stepsOf(variable: Variable): readonly Step[] {
    return this.#steps.get(variable) ?? [];
  }

  /** Whether two expressions are written alike, once the names that are still current stand for their definitions. */
  same(a: Expr, b: Expr): boolean {
    return this.#areAlike(a, b, this.#later(a, b)) || this.distance(a, b) === 0;
  }

  /** The constant by which one index lies past another, if there is one. */
  distance(a: Expr, b: Expr): number | undefined {
    if (a.type !== b.type || !isWord(a.type)) return undefined;
    const until = this.#later(a, b);
    const atoms: Expr[] = [];
    const formOf = (expr: Expr, depth: number): Affine => {
      const keyOf = (): string => {
        const known = atoms.findIndex((atom) => this.#areAlike(expr, atom, until));
        return `${known < 0 ? atoms.push(expr) - 1 : known}`;
      };
      const value = this.#current(expr, until);
      const isOpen = value.kind === 'const' || (depth > 0 && value.kind === 'op' && LINEAR.includes(value.op));
      return isOpen ? formFrom(value, (operand) => formOf(operand, depth - 1), keyOf) : atomForm(keyOf(), expr);
    };
    return constantOf(subtractForms(formOf(a, MOST_LEVELS), formOf(b, MOST_LEVELS)));
  }

  /** The elements and the variables through which data first enters an index. */
  keysIn(index: Expr): (Load | Variable)[] {
    const keys = new Set<Load | Variable>();
    const seen = new Set<Variable>();
    const visit = (expr: Expr): void => {
      if (!this.sources.of(expr).has('data')) return;
      if (expr.kind === 'load') keys.add(expr);
      else if (expr.kind !== 'variable') operandsOf(expr).forEach(visit);
      else if (!seen.has(expr.variable)) {
        seen.add(expr.variable);
        const definition = this.#definitions.get(expr.variable);
        if (definition) return visit(definition);
        keys.add(expr.variable);
        for (const { value } of this.stepsOf(expr.variable)) visit(value);
      }
    };
    visit(index);
    return [...keys];
  }

  /** What a name stands for, unless that has changed since. */
  #current(expr: Expr, until: Stmt): Expr {
    const value = this.resolve(expr);
    return value === expr || this.keepsValue(value, until) ? value : expr;
  }

  #areAlike(a: Expr, b: Expr, until: Stmt): boolean {
    const assumed = new Map<Variable, Variable>();
    const alike = (v: Variable, w: Variable): boolean => {
      if (assumed.has(v)) return assumed.get(v) === w;
      assumed.set(v, w);
      const [first, second] = [v, w].map((each) => this.#recipeOf(each, until));
      const isAlike =
        !!first &&
        !!second &&
        first.shape === second.shape &&
        first.parts.every((part, i) => this.#match(part, second.parts[i], until, alike));
      if (!isAlike) assumed.delete(v);
      return isAlike;
    };
    return this.#match(a, b, until, alike);
  }

  /** The same, but any two copies of one variable pass, as when a helper with a loop is called twice. */
  mayBeSame(a: Expr, b: Expr): boolean {
    return this.#match(
      a,
      b,
      this.#later(a, b),
      (v, w) => v.name === w.name && this.stepsOf(v).length === this.stepsOf(w).length,
    );
  }

  #later(a: Expr, b: Expr): Stmt {
    return this.statementOf(this.positionOf(a) > this.positionOf(b) ? a : b);
  }

  #match(a: Expr, b: Expr, until: Stmt, alike: (v: Variable, w: Variable) => boolean): boolean {
    if (sameExpr(a, b)) return true;
    const [x, y] = [a, b].map((expr) => this.#current(expr, until));
    if (x.type !== y.type) return false;
    if (x.kind === 'variable' && y.kind === 'variable' && x.variable !== y.variable)
      return x.variable.mutable && y.variable.mutable && alike(x.variable, y.variable);
    if (x.kind === 'load' && y.kind === 'load')
      return x.array === y.array && this.#match(x.index, y.index, until, alike);
    if (x.kind !== 'op' || y.kind !== 'op') return sameExpr(x, y);
    return x.op === y.op && x.args.every((arg, i) => this.#match(arg, y.args[i], until, alike));
  }

  /** The values and the conditions that make a variable, if only branches assign it, and all of them are still current. */
  #recipeOf(variable: Variable, until: Stmt): { shape: string; parts: Expr[] } | undefined {
    const steps = this.stepsOf(variable);
    const depth = steps.length > 0 ? this.around(steps[0]).length : 0;
    const parts: Expr[] = [];
    let shape = '';
    for (const step of steps) {
      const path = [step, ...this.around(step)];
      for (const [i, outer] of path.slice(1, path.length - depth).entries()) {
        if (outer.kind !== 'if') return undefined;
        parts.push(outer.condition);
        shape += outer.then.includes(path[i]) ? 'then ' : 'else ';
      }
      parts.push(step.value);
      shape += 'set ';
    }
    const isSettled = steps.length > 0 && this.positionOf(steps.at(-1)!) < this.positionOf(until);
    return isSettled && parts.every((part) => this.keepsValue(part, until, variable)) ? { shape, parts } : undefined;
  }

  sameElement(a: Access, b: Access): boolean {
    return a.array === b.array && this.same(a.index, b.index);
  }

  /** Whether an expression gives at a later statement what it gave where it stands. */
  keepsValue(expr: Expr, until: Stmt, apartFrom?: Variable): boolean {
    const places = new Set<Variable | IrArray>();
    visitExpr(expr, (part) => {
      if (part.kind === 'variable' && part.variable.mutable && part.variable !== apartFrom) places.add(part.variable);
      if (part.kind === 'load' && (part.array.space === 'private' || this.written.has(part.array)))
        places.add(part.array);
    });
    if (places.size === 0) return true;
    const changes = (stmt: Stmt): boolean =>
      stmt.kind === 'assign' ? places.has(stmt.variable) : 'array' in stmt && places.has(stmt.array);
    const entered = this.around(until).filter(
      (outer) => outer.kind === 'loop' && this.positionOf(outer) > this.positionOf(expr),
    );
    return !this.between(expr, until).some(changes) && !someStmt(entered, changes);
  }

  /** Whether a statement stands inside a test such as `level[i] === current`, of the element that a load reads. */
  knowsValueOf(source: Load, stmt: Stmt): boolean {
    const isElement = (expr: Expr): boolean => {
      const value = this.strip(expr);
      return value.kind === 'load' && this.sameElement(value, source);
    };
    return this.around(stmt).some((outer, depth, all) => {
      const test = outer.kind === 'if' && outer.then.includes(all[depth - 1] ?? stmt) && this.resolve(outer.condition);
      return (
        test &&
        test.kind === 'op' &&
        test.op === 'eq' &&
        test.args.some((arg, i) => isElement(arg) && this.closed(test.args[1 - i]))
      );
    });
  }

  /** The value that a variable has where it is read, given the branches that lead to a later statement. */
  valueFor(reading: Extract<Expr, { kind: 'variable' }>, stmt: Stmt): Expr | undefined {
    const steps = this.stepsOf(reading.variable);
    if (steps.length === 0 || this.positionOf(steps.at(-1)!) >= this.positionOf(reading)) return undefined;
    const turnsTo = (inner: Stmt): [outer: Stmt, isThen: boolean][] =>
      this.around(inner).map((outer, i, all) => [
        outer,
        outer.kind === 'if' && outer.then.includes(all[i - 1] ?? inner),
      ]);
    const taken = turnsTo(stmt);
    const isTaken = ([outer, isThen]: [Stmt, boolean]): boolean | undefined => {
      if (outer.kind !== 'if' || !this.keepsValue(outer.condition, stmt)) return undefined;
      const twin = taken.find(([each]) => each.kind === 'if' && this.same(each.condition, outer.condition));
      return twin && twin[1] === isThen;
    };
    const declared = this.around(steps[0]);
    for (const step of steps.toReversed()) {
      const turns = turnsTo(step)
        .filter(([outer]) => !declared.includes(outer))
        .map(isTaken);
      if (!turns.includes(false)) return turns.includes(undefined) ? undefined : step.value;
    }
    return undefined;
  }

  /** The list of statements that holds one. */
  blockOf(stmt: Stmt): Block {
    const parent = this.#parents.get(stmt);
    return parent ? blocksOf(parent).find((block) => block.includes(stmt))! : this.body;
  }

  /** The loads of an access's own element, among those that an expression depends on. */
  oldValuesIn(expr: Expr, access: Access): Load[] {
    return [...this.sources.of(expr)].filter(
      (each): each is Load => typeof each !== 'string' && this.sameElement(each, access),
    );
  }
}
