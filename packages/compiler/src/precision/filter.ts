/**
 * A floating-point filter. Where doubles are only cut to integers or compared, a region of statements runs in
 * float32 with error bounds, and runs again in doubles if some bound straddles a boundary. Results do not change.
 *
 * A region has no effects, so that it can run twice, and holds the whole life of each mutable double in it.
 * An immutable double may be used in many regions, each of which computes it for itself.
 */
import { assign, constant, declare, op, read, typedOp, variable, when } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { changedIn, dependsOn } from '../ir/effects.js';
import { jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Label, Stmt, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import {
  assignedIn,
  declaredBy,
  exprsOf,
  mapBlocks,
  mapExprs,
  mapOperands,
  rewriteStmts,
  someExpr,
  someStmt,
  visitExprs,
  visitStmts,
} from '../ir/walk.js';
import { isDouble } from './doubles.js';
import { fastPathOf, isDecision, isEstimable } from './fast-path.js';
import { isolate, Uses } from './isolate.js';
import { tidy } from './tidy.js';

/** As doubles, these cost about what their estimates do. */
const CHEAP: readonly Operation[] = [
  'convert',
  'select',
  'neg',
  'abs',
  'min',
  'max',
  'floor',
  'ceil',
  'trunc',
  'round',
];
const PURE: readonly Stmt['kind'][] = ['let', 'assign', 'if', 'loop', 'block', 'break', 'continue', 'check', 'comment'];

/** A run of statements, sorted into those that can go first, the region, and those that can wait. */
interface Region {
  readonly before: Stmt[];
  readonly body: Stmt[];
  readonly after: Stmt[];
}

function mentionedIn(block: Block): Set<Variable> {
  const found = assignedIn(block);
  visitExprs(block, (expr) => void (expr.kind === 'variable' && found.add(expr.variable)));
  return found;
}

const isPure = (stmt: Stmt): boolean => !jumpsOut([stmt]) && !someStmt([stmt], ({ kind }) => !PURE.includes(kind));

/** Whether `later` reads or changes what `earlier` changes, or changes what it reads. */
function conflicts(earlier: Block, later: Stmt): boolean {
  const uses = (block: Block, changed: ReturnType<typeof changedIn>): boolean =>
    someStmt(block, (stmt) => exprsOf(stmt).some((root) => dependsOn(root, changed)));
  const [first, second] = [changedIn(earlier), changedIn([later])];
  return uses([later], first) || uses(earlier, second) || [...second].some((place) => first.has(place));
}

/** Marks loops as rare, and hides their lengths, so that neither the passes nor a driver writes out their doubles. */
function asRare(body: Block): Block {
  const labels = new Map<Label, Label>();
  visitStmts(
    body,
    (stmt) => void (stmt.kind === 'loop' && labels.set(stmt.label, { ...stmt.label, isShort: true, isRare: true })),
  );
  const zero = typedOp('bitcast', 'i32', op('opaque', constant('f32', 0)));
  return rewriteStmts(body, (source) => {
    const stmt = 'label' in source ? { ...source, label: labels.get(source.label) ?? source.label } : source;
    if (stmt.kind !== 'loop' || stmt.count?.to.kind !== 'const' || stmt.count.to.type !== 'i32') return stmt;
    const { to } = stmt.count;
    const hide = (operand: Expr): Expr => (operand === to ? op('add', to, zero) : operand);
    return mapExprs(stmt, (root) => mapOperands(root, hide));
  });
}

const decides = (stmt: Stmt): boolean => exprsOf(stmt).some((root) => someExpr(root, isDecision));

/** Errors that decide when a loop ends have often grown large, so such a loop's slow path is not rare. */
const iterates = (body: Block): boolean =>
  someStmt(body, (stmt) => stmt.kind === 'loop' && someStmt(stmt.body, decides));

export interface Filtering {
  readonly fastMath: boolean;
  /** For an estimate of cost. The result is then wrong. */
  readonly omitsRarePaths?: boolean;
}

class Filter {
  isChanged = false;

  constructor(
    private readonly uses: Uses,
    private readonly settings: Filtering,
  ) {}

  block(block: Block): Block {
    const out: Stmt[] = [];
    const pending = [...block];
    while (pending.length > 0) {
      const [first] = pending;
      const opens = (first.kind === 'let' && this.uses.isTied(first.variable)) || (decides(first) && isPure(first));
      const region = opens ? this.#regionOf(pending) : undefined;
      if (region && this.#pays(region.body)) {
        pending.splice(0, region.before.length + region.body.length + region.after.length, ...region.after);
        out.push(...region.before, ...this.#filtered(region.body, mentionedIn(pending)));
        continue;
      }
      // Where no region can hold a double's whole life it stays a double, and its uses start from there.
      if (first.kind === 'let' && this.uses.isTied(first.variable)) this.uses.keepExact(first.variable);
      out.push(mapBlocks(pending.shift()!, (inner) => this.block(inner)));
    }
    return out;
  }

  /** The region that starts with the first statement. It takes in later decisions that share its doubles. */
  #regionOf(block: Block): Region | undefined {
    const mentions = block.map((stmt) => this.uses.estimatedBehind(mentionedIn([stmt])));
    const region: Region = { before: [], body: [], after: [] };
    const declared = new Set<Variable>();
    const doubles = new Set<Variable>();
    let best: Region | undefined;
    for (const [position, stmt] of block.entries()) {
      const shares = [...mentions[position]].some((double) => doubles.has(double));
      const needsRegion = [...mentionedIn([stmt])].some((used) => declared.has(used));
      const isIndependent = position > 0 && !shares && !needsRegion && !conflicts(region.body, stmt);
      if (stmt.kind === 'store') region.after.push(stmt);
      else if (!isPure(stmt) || conflicts(region.after, stmt)) break;
      else if (
        isIndependent &&
        stmt.kind === 'let' &&
        !stmt.variable.mutable &&
        !decides(stmt) &&
        !this.uses.isTied(stmt.variable)
      ) {
        region.before.push(stmt);
      } else {
        region.body.push(stmt);
        for (const each of declaredBy(stmt)) declared.add(each);
        const isOpen = !best || shares;
        if (!isOpen) continue;
        for (const double of [...mentions[position], ...declaredBy(stmt).filter(isDouble)]) doubles.add(double);
        const outlives = (double: Variable): boolean => declared.has(double) && this.uses.isTied(double);
        const isOver = !mentions.slice(position + 1).some((later) => [...later].some(outlives));
        if (isOver) best = { before: [...region.before], body: [...region.body], after: [...region.after] };
      }
    }
    return best;
  }

  /** The definitions, in order, of the estimated doubles that a region uses and does not declare. */
  #borrowedBy(body: Block): Stmt[] {
    const own = new Set<Variable>();
    visitStmts(body, (stmt) => declaredBy(stmt).forEach((each) => own.add(each)));
    const borrowed = [...this.uses.estimatedBehind(mentionedIn(body))].filter((double) => !own.has(double));
    return borrowed.map((double) => declare(double, this.uses.definitionOf(double)!));
  }

  /** Both paths hold the doubles that stay exact, so those must be the lesser part. */
  #pays(body: Block): boolean {
    let gain = 0;
    visitStmts([...this.#borrowedBy(body), ...body], (stmt) => {
      const isExact = 'variable' in stmt && isDouble(stmt.variable) && this.uses.isExact(stmt.variable);
      visitExprs([mapBlocks(stmt, () => [])], (expr) => {
        if (expr.kind === 'op' && isEstimable(expr, this.settings.fastMath) && !CHEAP.includes(expr.op))
          gain += isExact ? -1 : 1;
      });
    });
    return gain > 0 && someStmt(body, decides);
  }

  #filtered(body: Block, usedLater: ReadonlySet<Variable>): Block {
    this.isChanged = true;
    const { uses } = this;
    const isEstimated = (each: Variable): boolean => isDouble(each) && !uses.isExact(each);
    const whole = [...this.#borrowedBy(body), ...body];
    const declared = body.flatMap(declaredBy);
    const inner = new Set<Variable>();
    visitStmts(body, (stmt) => declaredBy(stmt).forEach((each) => inner.add(each)));
    // An immutable double is declared again after the region, so what it reads must leave the region too.
    const redeclared = body.filter(
      (stmt) => stmt.kind === 'let' && isEstimated(stmt.variable) && !uses.isTied(stmt.variable),
    );
    const needed = new Set([...usedLater, ...mentionedIn(redeclared)]);
    const results = declared.filter((each) => needed.has(each) && !isEstimated(each));
    const changed = [...assignedIn(body)].filter((each) => !inner.has(each));

    const copies = new Map(changed.map((each) => [each, { ...each }]));
    const fast = fastPathOf(whole, {
      fastMath: this.settings.fastMath,
      isExact: (double) => uses.isExact(double),
    });
    const inFast = new Map(copies);
    const fastBody = cloneBlock([...fast.body, declare(variable('', 'bool'), fast.isSure)], undefined, inFast);
    const isSure = read(declaredBy(fastBody.at(-1)!)[0]);

    const held = results.map(({ name, type }) => variable(name, type, true));
    const inSlow = new Map<Variable, Variable>();
    const slowBody = cloneBlock(asRare(this.#slowPath(whole)), undefined, inSlow);
    const slow = [...slowBody, ...results.map((each, i) => assign(held[i], read(inSlow.get(each)!)))];
    return [
      ...changed.map((each) => declare(copies.get(each)!, read(each))),
      ...fastBody,
      ...results.map((each, i) => declare(held[i], read(inFast.get(each)!))),
      when(
        op('not', isSure),
        this.settings.omitsRarePaths && !iterates(body) ? [] : slow,
        changed.map((each) => assign(each, read(copies.get(each)!))),
      ),
      ...results.map((each, i) => declare(each, read(held[i]))),
      ...redeclared,
    ];
  }

  /** A loop that runs in doubles may still make its own decisions from estimates. */
  #slowPath(body: Block): Block {
    if (!iterates(body)) return body;
    const filter = new Filter(this.uses.copy(), this.settings);
    return body.map((stmt) => {
      if (stmt.kind === 'let' && isDouble(stmt.variable)) filter.uses.keepExact(stmt.variable);
      return mapBlocks(stmt, (inner) => filter.block(inner));
    });
  }
}

export function filterDecisions(body: Block, settings: Filtering): Block {
  if (!someStmt(body, decides)) return body;
  const { fastMath } = settings;
  const isolated = isolate(body, fastMath);
  const filter = new Filter(new Uses(isolated, fastMath), settings);
  const filtered = filter.block(isolated);
  return filter.isChanged ? tidy(filtered) : body;
}
