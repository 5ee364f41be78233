/**
 * Walks forward, folding each expression with what is known there: constants, copies and settled conditions.
 * It drops what cannot be reached, and gives each variable the narrowest declaration that serves.
 */
import { constant, isRead, read } from '../ir/build.js';
import type { Block, Expr, Label, Loop, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import { blocksOf, declaredBy, mapBlocks, mapExprs, mapOperands, orUnchanged, visitStmts } from '../ir/walk.js';
import { Facts } from './facts.js';
import { converted, fold } from './fold.js';
import { assignmentsIn, isKept, type Settings } from './shared.js';
import { Values, type Known, type Path } from './values.js';
import { commonSource } from './widening.js';

/** Where jumps of one kind to one label arrive. */
interface Meeting {
  readonly mark: number;
  readonly paths: Path[];
}

class Propagation {
  private readonly values = new Values();
  private readonly facts = new Facts(this.values);
  private readonly meetings = { break: new Map<Label, Meeting>(), continue: new Map<Label, Meeting>() };
  private readonly replacements = new Map<Variable, Variable>();
  private readonly outOfScope = new Set<Variable>();
  private reachable = true;

  constructor(
    private readonly assignments: ReadonlyMap<Variable, readonly Expr[]>,
    private readonly settings: Settings,
  ) {}

  private current(variable: Variable): Variable {
    return this.replacements.get(variable) ?? variable;
  }

  private aliasOf(variable: Variable): Expr | undefined {
    const { alias, number } = this.values.get(variable);
    if (alias?.kind !== 'variable') return alias;
    return !this.outOfScope.has(alias.variable) && this.values.get(alias.variable).number === number
      ? alias
      : undefined;
  }

  private readonly expr = (source: Expr): Expr => {
    let expr: Expr;
    if (source.kind === 'variable') {
      const variable = this.current(source.variable);
      const value = this.aliasOf(variable) ?? (variable === source.variable ? source : read(variable));
      expr = converted(value, source.type);
    } else {
      expr = fold(mapOperands(source, this.expr));
    }
    const fact = expr.type === 'bool' ? this.facts.about(expr) : undefined;
    return typeof fact === 'boolean' ? constant('bool', Number(fact)) : expr;
  };

  private know(variable: Variable, value: Expr): Known {
    const number = this.values.numberOf(value);
    if (isKept(variable, this.settings)) return { number };
    // `const i = this.getGlobalId()` reads better than the id at each use.
    const isLeaf = value.kind !== 'op' && value.kind !== 'call' && value.kind !== 'load';
    const stands = value.kind === 'const' || value.kind === 'variable' || (isLeaf && !variable.name);
    return stands ? { number, alias: value } : { number };
  }

  private let(stmt: StmtOf<'let'>): Stmt {
    const value = this.expr(stmt.value);
    const later = this.assignments.get(stmt.variable) ?? [];
    const type = (!isKept(stmt.variable, this.settings) && commonSource([value, ...later])) || value.type;
    const mutable = later.length > 0;
    const same = type === stmt.variable.type && mutable === stmt.variable.mutable;
    const variable = same ? stmt.variable : { name: stmt.variable.name, type, mutable };
    if (!same) this.replacements.set(stmt.variable, variable);
    const stored = converted(value, type);
    this.values.declare(variable, this.know(variable, stored));
    return same && stored === stmt.value ? stmt : { ...stmt, variable, value: stored };
  }

  private assign(stmt: StmtOf<'assign'>, out: Stmt[]): void {
    const variable = this.current(stmt.variable);
    const value = converted(this.expr(stmt.value), variable.type);
    if (isRead(value, variable)) return;
    this.values.assign(variable, this.know(variable, value));
    out.push(variable === stmt.variable && value === stmt.value ? stmt : { ...stmt, variable, value });
  }

  private check(source: StmtOf<'check'>, out: Stmt[]): void {
    const stmt = mapExprs(source, this.expr) as StmtOf<'check'>;
    const { condition } = stmt;
    if ((condition.kind === 'const' && condition.value) || this.facts.about(condition) === 'checked') return;
    if (condition.kind !== 'const') this.facts.learn([[this.values.numberOf(condition), 'checked']]);
    out.push(stmt);
  }

  private arrive({ mark, paths }: Meeting): void {
    if (this.reachable) paths.push(this.values.pathSince(mark));
  }

  private meet(meeting: Meeting): void {
    this.values.join(meeting.mark, meeting.paths);
    this.reachable = meeting.paths.length > 0;
  }

  private meeting(): Meeting {
    return { mark: this.values.mark(), paths: [] };
  }

  private if(stmt: StmtOf<'if'>, out: Stmt[]): void {
    const condition = this.expr(stmt.condition);
    if (condition.kind === 'const') return this.append(condition.value ? stmt.then : stmt.else, out);
    const end = this.meeting();
    const outcomes = [true, false].map((holds) => this.facts.implied(condition, holds));
    const [then, otherwise] = [stmt.then, stmt.else].map((side, i) => {
      const block = this.facts.scoped(() => {
        this.facts.learn(outcomes[i]);
        return this.block(side);
      });
      const completes = this.reachable;
      this.arrive(end);
      this.values.join(end.mark, []);
      this.reachable = true;
      return { block, completes };
    });
    if (then.completes !== otherwise.completes) this.facts.learn(outcomes[then.completes ? 0 : 1]);
    this.meet(end);
    const same = condition === stmt.condition && then.block === stmt.then && otherwise.block === stmt.else;
    out.push(same ? stmt : { ...stmt, condition, then: then.block, else: otherwise.block });
  }

  /** Forgets what a repeated statement may change, but not a constant that it only ever assigns again. */
  private enterRepetition(stmt: Stmt): void {
    const inside = blocksOf(stmt).flat();
    visitStmts(inside, (inner) => this.values.noteWrites(inner));
    for (const [source, assigned] of assignmentsIn(inside)) {
      const variable = this.current(source);
      const { number } = this.values.get(variable);
      const stays = assigned.every((value) => value.kind === 'const' && this.values.numberOf(value) === number);
      if (!stays) this.values.assign(variable, this.values.unknown());
    }
  }

  /** A counted loop's test keeps its form, unless it is settled. */
  private header(loop: Loop): Loop {
    return mapExprs(loop, (root) => {
      const folded = this.expr(root);
      const isTest = loop.count && root === loop.condition && folded.kind !== 'const';
      return isTest ? mapOperands(root, this.expr) : folded;
    }) as Loop;
  }

  private loop(stmt: StmtOf<'loop'>, out: Stmt[]): void {
    this.enterRepetition(stmt);
    const header = this.header(stmt);
    const { condition } = header;
    if (condition.kind === 'const' && !condition.value) return;
    const [end, next] = [this.meeting(), this.meeting()];
    this.meetings.break.set(stmt.label, end);
    this.meetings.continue.set(stmt.label, next);
    if (condition.kind !== 'const') this.arrive(end);
    this.facts.scoped(() => {
      this.facts.learn(this.facts.implied(condition, true));
      const body = this.block(stmt.body);
      this.arrive(next);
      this.meet(next);
      const update = this.block(stmt.update);
      const blocks = [body, update];
      out.push(mapBlocks(header, () => blocks.shift()!));
    });
    this.meet(end);
  }

  private labelled(stmt: StmtOf<'block' | 'eachItem'>): Stmt {
    if (stmt.kind === 'eachItem') this.enterRepetition(stmt);
    const end = this.meeting();
    if (stmt.kind === 'eachItem') this.arrive(end);
    else this.meetings.break.set(stmt.label, end);
    const body = this.block(stmt.body);
    this.arrive(end);
    this.meet(end);
    return body === stmt.body ? stmt : { ...stmt, body };
  }

  private stmt(stmt: Stmt, out: Stmt[]): unknown {
    switch (stmt.kind) {
      case 'let':
        return out.push(this.let(stmt));
      case 'assign':
        return this.assign(stmt, out);
      case 'check':
        return this.check(stmt, out);
      case 'if':
        return this.if(stmt, out);
      case 'loop':
        return this.loop(stmt, out);
      case 'block':
      case 'eachItem':
        return out.push(this.labelled(stmt));
      case 'break':
      case 'continue': {
        const meeting = this.meetings[stmt.kind].get(stmt.label);
        if (meeting) this.arrive(meeting);
        this.reachable = false;
        return out.push(stmt);
      }
      default:
        out.push(mapExprs(stmt, this.expr));
        return this.values.noteWrites(stmt);
    }
  }

  private append(block: Block, out: Stmt[]): void {
    for (const stmt of block) if (this.reachable) this.stmt(stmt, out);
  }

  block(block: Block): Block {
    const out: Stmt[] = [];
    this.facts.scoped(() => this.append(block, out));
    for (const stmt of out) for (const variable of declaredBy(stmt)) this.outOfScope.add(variable);
    return orUnchanged(block, out);
  }
}

export function propagate(body: Block, settings: Settings): Block {
  return new Propagation(assignmentsIn(body), settings).block(body);
}
