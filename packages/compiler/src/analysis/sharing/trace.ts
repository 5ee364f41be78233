/** Follows one item without any data, and lists the accesses that it is sure to make. */
import type { InputValue, Launch, Triple } from '../../../../format/src/formula.js';
import type { Block, Expr, IrArray, Label, Stmt, StmtOf, Variable } from '../../ir/nodes.js';
import { evaluate } from '../../ir/operations.js';
import { toType } from '../../ir/types.js';
import { assignedIn, declaredBy, isJump, someStmt, visitStmts, type AccessNode } from '../../ir/walk.js';

export interface Step {
  readonly node: AccessNode;
  readonly index: number;
  /** What a store stores, if that is known. */
  readonly value?: number;
  /** How many barriers the item has passed. */
  readonly phase: number;
}

/** How a statement is left. `perhaps` is a jump that data decides: nothing is sure until its label's end. */
type Exit = { readonly kind: 'break' | 'continue' | 'perhaps'; readonly label: Label } | 'stop' | undefined;

const MOST_STATEMENTS = 2000;
/** The rest of a longer loop is passed over. */
const MOST_TRIPS = 24;

class Tracer {
  readonly steps: Step[] = [];
  readonly #variables = new Map<Variable, number | undefined>();
  readonly #open: Label[] = [];
  #phase = 0;
  #statements = 0;

  constructor(
    private readonly values: readonly InputValue[],
    private readonly launch: Launch,
    private readonly item: Triple,
    private readonly contentsOf: (array: IrArray) => ArrayLike<number> | undefined,
  ) {}

  block(block: Block): Exit {
    for (const stmt of block) {
      const exit = ++this.#statements > MOST_STATEMENTS ? 'stop' : this.#statement(stmt);
      if (exit) return exit;
    }
    return undefined;
  }

  #value(expr: Expr): number | undefined {
    switch (expr.kind) {
      case 'const':
        return expr.value;
      case 'variable':
        return this.#variables.get(expr.variable);
      case 'param':
        return toType(this.values[expr.input] as number, expr.type);
      case 'length': {
        const value = this.values[expr.array.input ?? -1];
        return typeof value === 'object' ? value.length : value;
      }
      case 'builtin':
        return this.#builtin(expr);
      case 'load': {
        const index = this.#touch(expr);
        return index === undefined ? undefined : (expr.array.values ?? this.contentsOf(expr.array))?.[index];
      }
      case 'op': {
        if (expr.op === 'select') {
          const condition = this.#value(expr.args[0]);
          return condition === undefined ? undefined : this.#value(expr.args[condition ? 1 : 2]);
        }
        const args = expr.args.map((arg) => this.#value(arg));
        if (args.every((arg) => arg !== undefined)) return evaluate(expr.op, args, expr.type, expr.args[0].type);
        const settles =
          expr.type === 'bool' && (expr.op === 'and' || expr.op === 'or') && args.includes(Number(expr.op === 'or'));
        return settles ? Number(expr.op === 'or') : undefined;
      }
      default:
        return undefined;
    }
  }

  #builtin({ name, dimension: d }: Extract<Expr, { kind: 'builtin' }>): number | undefined {
    const [id, size, localSize] = [this.item[d], this.launch.size[d], this.launch.localSize[d]];
    const known: Partial<Record<typeof name, number>> = {
      globalId: id,
      globalSize: size,
      localId: id % localSize,
      localSize,
      groupId: Math.floor(id / localSize),
      numGroups: Math.ceil(size / localSize),
      passId: 0,
    };
    return known[name];
  }

  #touch(node: AccessNode, value?: number): number | undefined {
    const index = this.#value(node.index);
    if (index !== undefined) this.steps.push({ node, index, value, phase: this.#phase });
    return index;
  }

  #statement(stmt: Stmt): Exit {
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        return void this.#variables.set(stmt.variable, this.#value(stmt.value));
      case 'store':
        return void this.#touch(stmt, this.#value(stmt.value));
      case 'atomic':
        for (const operand of stmt.operands) this.#value(operand);
        for (const result of declaredBy(stmt)) this.#variables.delete(result);
        return void this.#touch(stmt);
      case 'check':
        return this.#value(stmt.condition) === 0 ? 'stop' : undefined;
      case 'barrier':
        return void this.#phase++;
      case 'break':
      case 'continue':
        return stmt;
      case 'if': {
        const condition = this.#value(stmt.condition);
        return condition === undefined ? this.#skip(stmt) : this.block(condition ? stmt.then : stmt.else);
      }
      case 'block':
      case 'loop': {
        this.#open.push(stmt.label);
        const exit = stmt.kind === 'block' ? this.block(stmt.body) : this.#loop(stmt);
        this.#open.pop();
        if (exit === 'stop' || !exit) return exit;
        return exit.kind === 'perhaps' ? this.#skip(stmt) : exit.label === stmt.label ? undefined : exit;
      }
      default:
        return undefined;
    }
  }

  #loop({ label, condition, body, update }: StmtOf<'loop'>): Exit {
    for (let trip = 0; trip < MOST_TRIPS; trip++) {
      const goesOn = this.#value(condition);
      if (goesOn === undefined) break;
      if (!goesOn) return undefined;
      const left = this.block(body);
      const continues = !left || (left !== 'stop' && left.kind === 'continue' && left.label === label);
      const exit = continues ? this.block(update) : left;
      if (exit) return exit;
    }
    return { kind: 'perhaps', label };
  }

  /** Passes over a statement that may do anything that it holds. */
  #skip(stmt: Stmt): Exit {
    if (someStmt([stmt], ({ kind }) => kind === 'barrier')) return 'stop';
    for (const assigned of assignedIn([stmt])) this.#variables.delete(assigned);
    const targets = new Set<Label>();
    visitStmts([stmt], (inner) => isJump(inner) && targets.add(inner.label));
    const label = this.#open.find((open) => targets.has(open));
    return label && { kind: 'perhaps', label };
  }
}

/** `contentsOf` gives the arrays that are no data. */
export function trace(
  body: Block,
  { values, launch }: { values: readonly InputValue[]; launch: Launch },
  item: Triple,
  contentsOf: (array: IrArray) => ArrayLike<number> | undefined,
): Step[] {
  const tracer = new Tracer(values, launch, item, contentsOf);
  tracer.block(body);
  return tracer.steps;
}
