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
import { hasLoops, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Label, Stmt, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import {
  assignedIn,
  declaredBy,
  declaredIn,
  exprsOf,
  mapBlocks,
  mapExprs,
  mapOperands,
  rewriteStmts,
  someExpr,
  someStmt,
  variablesUsedIn,
  visitExprs,
  visitStmts,
  withoutBlocks,
} from '../ir/walk.js';
import { isDouble } from './doubles.js';
import { fastPathOf, isDecision, isEstimable, type Estimating } from './fast-path.js';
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

const isPure = (stmt: Stmt): boolean => !jumpsOut([stmt]) && !someStmt([stmt], ({ kind }) => !PURE.includes(kind));

/** Whether `later` reads or changes what `earlier` changes, or changes what it reads. */
function conflicts(earlier: Block, later: Stmt): boolean {
  const uses = (block: Block, changed: ReturnType<typeof changedIn>): boolean =>
    someStmt(block, (stmt) => exprsOf(stmt).some((root) => dependsOn(root, changed)));
  const [first, second] = [changedIn(earlier), changedIn([later])];
  return uses([later], first) || uses(earlier, second) || [...second].some((place) => first.has(place));
}

function withLoopsMarked(body: Block, marks: Partial<Label>): Block {
  const labels = new Map<Label, Label>();
  visitStmts(body, (stmt) => void (stmt.kind === 'loop' && labels.set(stmt.label, { ...stmt.label, ...marks })));
  return rewriteStmts(body, (stmt) =>
    'label' in stmt ? { ...stmt, label: labels.get(stmt.label) ?? stmt.label } : stmt,
  );
}

/** Marks loops as rare, and hides their lengths, so that neither the passes nor a driver unrolls them. */
function asRare(body: Block): Block {
  const zero = typedOp('bitcast', 'i32', op('opaque', constant('f32', 0)));
  return rewriteStmts(withLoopsMarked(body, { isShort: true, isRare: true }), (stmt) => {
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

const MOST_SEPARATE = 4;

/**
 * The results of a loop that can each be computed again alone, such as a pixel's channels. All the threads of a
 * subgroup wait for one that is in doubt, so it should repeat no more than it must.
 */
function separableIn(body: Block, results: readonly Variable[]): Variable[] {
  const used = variablesUsedIn(body);
  const found = body
    .filter(decides)
    .flatMap(declaredBy)
    .filter((each) => results.includes(each) && !used.has(each));
  return hasLoops(body) && found.length <= MOST_SEPARATE ? found : [];
}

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
      const opens = (first.kind === 'let' && this.uses.isPinned(first.variable)) || (decides(first) && isPure(first));
      const region = opens ? this.#regionOf(pending) : undefined;
      if (region && this.#pays(region.body)) {
        pending.splice(0, region.before.length + region.body.length + region.after.length, ...region.after);
        out.push(...region.before, ...this.#filtered(region.body, variablesUsedIn(pending)));
        continue;
      }
      // Where no region can hold a double's whole life it stays a double, and its uses start from there.
      if (first.kind === 'let' && this.uses.isPinned(first.variable)) this.uses.keepExact(first.variable);
      out.push(mapBlocks(pending.shift()!, (inner) => this.block(inner)));
    }
    return out;
  }

  /** The region that starts with the first statement. It takes in later decisions that share its doubles. */
  #regionOf(block: Block): Region | undefined {
    const mentions = block.map((stmt) => this.uses.estimatedBehind(variablesUsedIn([stmt])));
    const region: Region = { before: [], body: [], after: [] };
    const declared = new Set<Variable>();
    const doubles = new Set<Variable>();
    let best: Region | undefined;
    for (const [position, stmt] of block.entries()) {
      const shares = [...mentions[position]].some((double) => doubles.has(double));
      const needsRegion = [...variablesUsedIn([stmt])].some((used) => declared.has(used));
      const isIndependent = position > 0 && !shares && !needsRegion && !conflicts(region.body, stmt);
      if (stmt.kind === 'store') region.after.push(stmt);
      else if (!isPure(stmt) || conflicts(region.after, stmt)) break;
      else if (
        isIndependent &&
        stmt.kind === 'let' &&
        !stmt.variable.mutable &&
        !decides(stmt) &&
        !this.uses.isPinned(stmt.variable)
      ) {
        region.before.push(stmt);
      } else {
        region.body.push(stmt);
        for (const each of declaredBy(stmt)) declared.add(each);
        const isOpen = !best || shares;
        if (!isOpen) continue;
        for (const double of [...mentions[position], ...declaredBy(stmt).filter(isDouble)]) doubles.add(double);
        const outlives = (double: Variable): boolean => declared.has(double) && this.uses.isPinned(double);
        const isOver = !mentions.slice(position + 1).some((later) => [...later].some(outlives));
        if (isOver) best = { before: [...region.before], body: [...region.body], after: [...region.after] };
      }
    }
    return best;
  }

  /** The definitions, in order, of the estimated doubles that a region uses and does not declare. */
  #borrowedBy(body: Block): Stmt[] {
    const own = declaredIn(body);
    const borrowed = [...this.uses.estimatedBehind(variablesUsedIn(body))].filter((double) => !own.has(double));
    return borrowed.map((double) => declare(double, this.uses.definitionOf(double)!));
  }

  /** Both paths hold the doubles that stay exact, so those must be the lesser part. */
  #pays(body: Block): boolean {
    let gain = 0;
    visitStmts([...this.#borrowedBy(body), ...body], (stmt) => {
      const isExact = 'variable' in stmt && isDouble(stmt.variable) && this.uses.isExact(stmt.variable);
      visitExprs([withoutBlocks(stmt)], (expr) => {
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
    const inner = declaredIn(body);
    // An immutable double is declared again after the region, so what it reads must leave the region too.
    const redeclared = body.filter(
      (stmt) => stmt.kind === 'let' && isEstimated(stmt.variable) && !uses.isPinned(stmt.variable),
    );
    const needed = new Set([...usedLater, ...variablesUsedIn(redeclared)]);
    const results = declared.filter((each) => needed.has(each) && !isEstimated(each));
    const changed = [...assignedIn(body)].filter((each) => !inner.has(each));

    const fast = this.#fastPath(whole, changed.length === 0 ? separableIn(body, results) : []);
    const inFast = new Map(changed.map((each) => [each, { ...each }]));
    const out = [
      ...changed.map((each) => declare(inFast.get(each)!, read(each))),
      ...cloneBlock(withLoopsMarked(fast.body, { hasBounds: true }), undefined, inFast),
    ];
    const held = new Map(results.map((each) => [each, variable(each.name, each.type, true)]));
    for (const [each, holder] of held) out.push(declare(holder, read(inFast.get(each)!)));

    const again = (flag: Variable, slow: Block, wanted: readonly Variable[], otherwise: Block = []): Stmt => {
      const inSlow = new Map<Variable, Variable>();
      const copy = cloneBlock(asRare(this.#slowPath(slow)), undefined, inSlow);
      const then = [...copy, ...wanted.map((each) => assign(held.get(each)!, read(inSlow.get(each)!)))];
      const isOmitted = this.settings.omitsRarePaths && !iterates(body);
      return when(op('not', read(inFast.get(flag)!)), isOmitted ? [] : then, otherwise);
    };
    const commit = changed.map((each) => assign(each, read(inFast.get(each)!)));
    out.push(...(fast.isSure ? [again(fast.isSure, whole, results, commit)] : commit));
    const unchecked = rewriteStmts(whole, (stmt) => (stmt.kind === 'check' ? [] : stmt));
    for (const [result, flag] of fast.flags) out.push(again(flag, unchecked, [result]));
    return [...out, ...[...held].map(([each, holder]) => declare(each, read(holder))), ...redeclared];
  }

  /** The separable results get flags of their own only if they are the region's only decisions. */
  #fastPath(whole: Block, separable: readonly Variable[]): ReturnType<typeof fastPathOf> & Pick<Estimating, 'flags'> {
    const flags = new Map(separable.map((result) => [result, variable('sure', 'bool', true)]));
    const fast = fastPathOf(whole, {
      fastMath: this.settings.fastMath,
      isExact: (double) => this.uses.isExact(double),
      flags,
    });
    return fast.isSure && flags.size > 0 ? this.#fastPath(whole, []) : { ...fast, flags };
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
