/**
 * Sums a gang's lanes early. Where all its items add to one element, only the sum of their terms matters, and
 * Σ u·x = u·Σx for any u on which they agree. So a variable or an array that reaches nothing but such sums, and those
 * linearly, holds one number for the whole gang. That changes the order of additions, which only a derivative allows.
 */
import { getOrAdd } from '../../../../../format/src/maps.js';
import { constant, op, read, variable } from '../../../ir/build.js';
import { definedIn } from '../../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Op, Stmt, Variable } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import { exprsOf, mapBlocks, operandsOf, visitAccesses, visitExpr, visitStmts } from '../../../ir/walk.js';
import { addsToOneElement } from './choose-schedule.js';
import { Divergence } from './divergence.js';
import { ALONE, lanesOf, type GangShape } from './gang-shape.js';
import { isUniform } from './shapes.js';

type Place = Variable | IrArray;

/** A loop, and the sums that are taken before it. */
interface Level {
  readonly defined: ReadonlySet<Variable>;
  readonly before: Stmt[];
  readonly sums: Map<Variable, Expr>;
}

const placeOf = (node: Expr | Stmt): Place | undefined =>
  'variable' in node ? node.variable : node.kind === 'load' || node.kind === 'store' ? node.array : undefined;

function summed(value: Expr, into: Stmt[]): Expr {
  const result = variable('lanes', value.type);
  into.push({ kind: 'subgroup', op: 'add', operands: [value], result });
  return read(result);
}

class LaneSums {
  /** The places that hold sums. */
  readonly #places = new Set<Place>();
  readonly #divergence: Divergence;
  readonly #masked: ReadonlySet<Stmt>;

  constructor(
    body: Block,
    private readonly gangShape: GangShape,
  ) {
    const places = this.#places;
    this.#divergence = new Divergence(body, gangShape);
    this.#masked = this.#divergence.maskedStatements();
    visitStmts(body, (stmt) => {
      if (
        stmt.kind === 'allocate' &&
        !stmt.array.scratch &&
        isFloat(stmt.array.element) &&
        this.#divergence.isOwn(stmt.array)
      )
        places.add(stmt.array);
      if (stmt.kind === 'let' && isFloat(stmt.variable.type) && !this.#isUniform(read(stmt.variable)))
        places.add(stmt.variable);
    });
    visitAccesses(body, ({ kind, array, index }) => {
      if (kind === 'atomic' || !this.#isUniform(index)) places.delete(array);
    });
    for (const stmt of this.#masked) places.delete(placeOf(stmt)!);
    for (let known = Infinity; places.size < known;) {
      known = places.size;
      visitStmts(body, (stmt) => {
        const term = this.#termOf(stmt);
        for (const root of exprsOf(stmt)) this.#noteReads(root, root === term);
      });
    }
  }

  #isUniform(expr: Expr): boolean {
    return isUniform(this.#divergence.ofExpr(expr));
  }

  /** What a statement needs only the sum of. */
  #termOf(stmt: Stmt): Expr | undefined {
    if (stmt.kind !== 'atomic') return 'value' in stmt && this.#places.has(placeOf(stmt)!) ? stmt.value : undefined;
    const isSum = stmt.op === 'add' && isFloat(stmt.array.element) && stmt.array.space === 'global';
    return isSum && addsToOneElement(stmt, this.#divergence) && !this.#masked.has(stmt) ? stmt.operands[0] : undefined;
  }

  /** The operands whose sums give that of the operation. */
  #linearIn({ op: name, args }: Op): readonly Expr[] {
    if (name === 'add' || name === 'sub' || name === 'neg' || name === 'opaque') return args;
    if (name === 'convert') return args.filter(({ type }) => isFloat(type));
    if ((name === 'mul' || name === 'div') && this.#isUniform(args[1])) return [args[0]];
    return name === 'mul' && this.#isUniform(args[0]) ? [args[1]] : [];
  }

  /** A place that is read for more than its sum keeps its lanes. */
  #noteReads(root: Expr, isSummed: boolean): void {
    if (!isSummed) return visitExpr(root, (expr) => this.#places.delete(placeOf(expr)!));
    const linear = root.kind === 'op' ? this.#linearIn(root) : [];
    for (const operand of operandsOf(root)) this.#noteReads(operand, linear.includes(operand));
  }

  #sumOf(expr: Expr, out: Stmt[], levels: readonly Level[]): Expr {
    if (this.#isUniform(expr)) return op('mul', expr, constant(expr.type, lanesOf(this.gangShape)));
    if (this.#places.has(placeOf(expr)!)) return expr;
    if (expr.kind === 'variable') {
      const level = levels.find(({ defined }) => !defined.has(expr.variable));
      if (level) return getOrAdd(level.sums, expr.variable, () => summed(expr, level.before));
    }
    const linear = expr.kind === 'op' ? this.#linearIn(expr) : [];
    if (expr.kind !== 'op' || linear.length === 0) return summed(expr, out);
    return { ...expr, args: expr.args.map((arg) => (linear.includes(arg) ? this.#sumOf(arg, out, levels) : arg)) };
  }

  /** `levels` are the loops around the block, the outermost first. */
  block(block: Block, levels: readonly Level[] = []): Block {
    const out: Stmt[] = [];
    for (const stmt of block) out.push(this.#stmt(stmt, out, levels));
    return out;
  }

  #stmt(stmt: Stmt, before: Stmt[], levels: readonly Level[]): Stmt {
    const term = this.#termOf(stmt);
    const value = term && this.#sumOf(term, before, levels);
    if (value && stmt.kind === 'atomic') {
      const label: Label & { lanes: GangShape } = { name: 'once', lanes: ALONE };
      return { kind: 'block', label, body: [{ ...stmt, operands: [value] }] };
    }
    if (value && 'value' in stmt) return { ...stmt, value };
    const inner = stmt.kind === 'loop' ? [...levels, { defined: definedIn([stmt]), before, sums: new Map() }] : levels;
    return mapBlocks(stmt, (block) => this.block(block, inner));
  }
}

/** The gang must be one whole row. */
export function withLaneSums(body: Block, gangShape: GangShape): Block {
  return new LaneSums(body, gangShape).block(body);
}
