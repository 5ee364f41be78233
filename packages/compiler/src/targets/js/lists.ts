/** Prints accesses to `number[]`, `number[][]` and records as they are, where other bodies get flat copies. */
import type { InputKind, InputUse } from '../../../../format/src/descriptor.js';
import type { Input, KernelTree } from '../../../../format/src/tree/nodes.js';
import { int, isConstant, op, read as valueOf } from '../../ir/build.js';
import { definedIn } from '../../ir/loops.js';
import type { Access, Block, Expr, IrArray, Load, Loop, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import {
  exprsOf,
  mayChange,
  operandsOf,
  rewriteExpr,
  rewriteExprs,
  rewriteStmts,
  someStmt,
  usesVariable,
  visitExpr,
  visitExprs,
} from '../../ir/walk.js';
import { infix, number, quote, type Code, type Line } from './code.js';
import { printExpr, type Context } from './expressions.js';

const isList = (input: Input): boolean => input.shape === 'list' || input.shape === 'rows';

/** Whether properties alone lead from the list to its numbers, which may be any. Records' identities may give only their count. */
function isSimple(input: Input, { used, read, written }: InputUse): boolean {
  if (!used) return true;
  if (input.shape === 'local' || 'single' in input) return false;
  if (input.shape === 'rows') return !input.elements && !input.within;
  if (input.shape !== 'list' && input.shape !== 'derived') return true;
  const isPlain =
    input.shape === 'list' ? !input.annotation && !input.optional : input.gives === 'identity' && !read && !written;
  return isPlain && (input.within ?? []).every((step) => typeof step === 'string');
}

/** The kinds for a body that takes lists as they are, if the kernel can have one. Nothing has looked at their numbers. */
export function kindsInPlace(
  { inputs, options }: KernelTree,
  uses: readonly InputUse[],
  likely: readonly InputKind[],
): InputKind[] | undefined {
  const used = inputs.filter((_, i) => uses[i].used);
  if (options.precision !== undefined || options.unchecked || !used.some(isList)) return undefined;
  if (!inputs.every((input, i) => isSimple(input, uses[i]))) return undefined;
  // A setting is read once, and may be a property of one of the records.
  const written = inputs.flatMap((input, i) => (uses[i].written && 'key' in input ? [input.key] : []));
  if (used.some(({ path }) => path?.some((key) => written.includes(key)))) return undefined;
  return likely.map((kind, i) => (isList(inputs[i]) && !('boolean' in inputs[i]) ? 'f64' : kind));
}

/** The operand of an `i32` that is twice it. */
function doubledIn(expr: Expr): Expr | undefined {
  if (expr.kind !== 'op' || expr.type !== 'i32') return undefined;
  const [a, b] = expr.args;
  const isTwice = expr.op === 'add' ? sameExpr(a, b) : expr.op === 'mul' && isConstant(b, 2);
  return isTwice ? a : undefined;
}

/** Takes out the variables that hold twice a row's index. Doubling and halving it would take as long as a light loop. */
export function withRowIndexes(inputs: readonly Input[], body: Block): Block {
  const indexes = new Set<Variable>();
  visitExprs(body, (expr) => {
    if (expr.kind === 'load' && inputs[expr.array.input ?? -1]?.shape === 'rowBounds')
      visitExpr(expr.index, (part) => part.kind === 'variable' && indexes.add(part.variable));
  });
  const halves = new Map<Variable, Expr>();
  const inline = (expr: Expr): Expr => {
    const half = expr.kind === 'variable' && halves.get(expr.variable);
    return half ? op('add', half, half) : expr;
  };
  const declared = rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'let' || stmt.variable.mutable || !indexes.has(stmt.variable)) return stmt;
    const half = doubledIn(stmt.value);
    if (!half) return stmt;
    const isHeld = mayChange(half);
    halves.set(stmt.variable, isHeld ? valueOf(stmt.variable) : rewriteExpr(half, inline));
    return isHeld ? { ...stmt, value: half } : [];
  });
  return rewriteExprs(declared, inline);
}

/**
 * The IR reaches a row's element at the row's start plus an index. Here every start is 0, and the variable that held
 * it holds the row. That needs each such sum to show which row it began with.
 */
export class Lists {
  /** For the variables that hold such a sum: what `#rowOf` gives. */
  readonly #rows = new Map<Variable, Expr>();
  readonly #parities = new Map<Variable, number>();

  private constructor(private readonly inputs: readonly Input[]) {}

  /** Gives nothing if the body uses a row's start in any other way. */
  static of(inputs: readonly Input[], body: Block): Lists | undefined {
    const lists = new Lists(inputs);
    const isStuck = someStmt(body, (stmt) => {
      const index = 'index' in stmt && 'array' in stmt && lists.#isElementOfRow(stmt) ? stmt.index : undefined;
      const held = stmt.kind === 'let' && lists.#note(stmt.variable, stmt.value) ? stmt.value : undefined;
      const isFit = (expr: Expr): boolean =>
        expr === index || expr === held ? lists.#isSum(expr) : lists.#isPlain(expr);
      return !exprsOf(stmt).every(isFit);
    });
    return isStuck ? undefined : lists;
  }

  holds({ input }: IrArray): boolean {
    return input !== undefined && this.inputs[input].shape !== 'array';
  }

  /** Takes each declaration as it is printed. Gives the value of a variable that is to hold a row. */
  printRow(context: Context, variable: Variable, value: Expr): string | undefined {
    this.#note(variable, value);
    return this.isRow(variable) ? this.#rowAt(context, value as Load) : undefined;
  }

  /** Fetches ahead of a loop the rows that each of its rounds uses. Gives those lines, and the context for the loop. */
  holdRows(context: Context, loop: Loop): [Line[], Context] {
    const [inside, heldRows, lines] = [definedIn([loop]), new Map(context.heldRows), [] as Line[]];
    const varies = (expr: Expr): boolean => mayChange(expr) || usesVariable(expr, (used) => inside.has(used));
    const hold = (expr: Expr): void => {
      if (expr.kind !== 'load' || this.#shapeOf(expr.array) !== 'rowBounds' || varies(expr.index)) return;
      const row = this.#rowAt({ ...context, heldRows: undefined }, expr);
      if (heldRows.has(row)) return;
      heldRows.set(row, context.bindings.names.declare({ name: 'row' }));
      lines.push({ text: `const ${heldRows.get(row)} = ${row};` });
    };
    for (const stmt of [loop, ...loop.body]) for (const root of exprsOf(stmt)) visitExpr(root, hold);
    return [lines, { ...context, heldRows }];
  }

  isRow(variable: Variable): boolean {
    const row = this.#rows.get(variable);
    return row?.kind === 'variable' && row.variable === variable;
  }

  printLength(context: Context, array: IrArray): Code {
    const isBounds = this.inputs[array.input!].shape === 'rowBounds';
    const length = `${this.#list(context, array)}.length ${isBounds ? '<< 1' : '| 0'}`;
    return context.bindings.constant('part', `${array.name}Length`, length);
  }

  printLoad(context: Context, load: Load): Code {
    const { bindings } = context;
    const input = this.inputs[load.array.input!];
    if (input.shape === 'rowBounds')
      return this.#isStart(load) ? number(0) : { text: `${this.#rowAt(context, load)}.length` };
    const element = bindings.declared('part', this, 'element', (name) => [{ text: `let ${name};` }]);
    const [type, value] = 'boolean' in input ? ['boolean', `${element} ? 1 : 0`] : ['number', element];
    const test = `typeof (${element} = ${this.#place(context, load)}) === "${type}"`;
    return { text: `${test} ? ${value} : ${bindings.part}.lists.refuse()`, loose: true };
  }

  printStore(context: Context, access: Access, value: Code): string {
    const stored = 'boolean' in this.inputs[access.array.input!] ? infix(value, '!==', 0) : value;
    return `${this.#place(context, access)} = ${stored.text};`;
  }

  /** Gives whether the variable holds a sum with a row's start. */
  #note(variable: Variable, value: Expr): boolean {
    if (variable.mutable) return false;
    const row = this.#isStart(value) ? valueOf(variable) : this.#rowOf(value);
    this.#parities.set(variable, this.#parity(value));
    if (row) this.#rows.set(variable, row);
    return !!row;
  }

  #list({ bindings }: Context, { name, input }: IrArray): string {
    const source = this.inputs[input!];
    const items = `${bindings.part}.lists.items[${source.shape === 'rowBounds' ? source.rows : input}]`;
    // With one name for all the columns of a table, an engine fetches each record once.
    const key = `list ${source.root} ${JSON.stringify(source.path)}`;
    return bindings.declared('part', key, name, (given) => [{ text: `const ${given} = ${items};` }]);
  }

  #place(context: Context, { array, index }: Access): string {
    const input = this.inputs[array.input!];
    const at = `[${printExpr(context, index).text}]`;
    if (input.shape === 'list') {
      const steps = [...(input.within ?? []), ...(input.key === undefined ? [] : [input.key])];
      return this.#list(context, array) + at + steps.map((step) => `[${quote(step as string)}]`).join('');
    }
    const row = this.#rowOf(index)!;
    return (row.kind === 'variable' ? context.bindings.names.of(row.variable) : this.#rowAt(context, row as Load)) + at;
  }

  #rowAt(context: Context, { array, index }: Load): string {
    const row = `${this.#list(context, array)}[${printExpr(context, this.#half(index)).text}]`;
    return context.heldRows?.get(row) ?? row;
  }

  /** The row that an index of the bounds belongs to. Its start and its length must name it alike, or an engine fetches it twice. */
  #half(index: Expr): Expr {
    if (index.kind === 'const') return int(index.value >> 1);
    const [a, b] = index.kind === 'op' && index.op === 'add' ? index.args : [];
    if (b?.kind !== 'const' || this.#parity(a) !== 0) return doubledIn(index) ?? op('shr', index, int(1));
    return b.value >> 1 === 0 ? this.#half(a) : op('add', this.#half(a), this.#half(b));
  }

  #shapeOf({ input }: IrArray): Input['shape'] | undefined {
    return this.inputs[input ?? -1]?.shape;
  }

  #isElementOfRow({ array }: Access): boolean {
    return this.#shapeOf(array) === 'rows';
  }

  /** 0 or 1, or NaN if it is not known. A row's start is at an even index of its bounds, and its length at an odd one. */
  #parity(expr: Expr): number {
    if (expr.kind === 'const') return expr.value & 1;
    if (expr.kind === 'variable') return this.#parities.get(expr.variable) ?? NaN;
    if (expr.kind !== 'op') return NaN;
    const [a, b] = expr.args;
    if (expr.op === 'add' || expr.op === 'sub') {
      return expr.op === 'add' && sameExpr(a, b) ? 0 : (this.#parity(a) + this.#parity(b)) % 2;
    }
    if (expr.op === 'mul') return this.#parity(a) === 0 || this.#parity(b) === 0 ? 0 : NaN;
    return expr.op === 'shl' && b.kind === 'const' && (b.value & 31) > 0 ? 0 : NaN;
  }

  #isStart(expr: Expr): boolean {
    return expr.kind === 'load' && this.#shapeOf(expr.array) === 'rowBounds' && this.#parity(expr.index) === 0;
  }

  /** For a sum that has a row's start as a term: the load of that, or the variable that holds it. */
  #rowOf(expr: Expr): Expr | undefined {
    if (expr.kind === 'variable') return this.#rows.get(expr.variable);
    if (expr.kind !== 'op') return this.#isStart(expr) ? expr : undefined;
    if (expr.op === 'add') return this.#rowOf(expr.args[0]) ?? this.#rowOf(expr.args[1]);
    return expr.op === 'sub' ? this.#rowOf(expr.args[0]) : undefined;
  }

  /** Whether it is one row's start, plus terms that have none. */
  #isSum(expr: Expr, isTerm = false): boolean {
    if (!this.#rowOf(expr)) return false;
    if (expr.kind === 'op') {
      const [a, b] = this.#rowOf(expr.args[0]) ? expr.args : expr.args.toReversed();
      return this.#isSum(a, true) && this.#isPlain(b);
    }
    // A term's row is fetched where the sum is used, which may be later.
    return expr.kind !== 'load' || (this.#isPlain(expr.index) && !(isTerm && mayChange(expr.index)));
  }

  /** Whether its value is the same wherever rows start. */
  #isPlain(expr: Expr): boolean {
    if (expr.kind === 'length') return this.#shapeOf(expr.array) !== 'rows';
    if (expr.kind === 'variable') return !this.#rowOf(expr);
    if (expr.kind === 'load' && this.#isElementOfRow(expr)) return this.#isSum(expr.index);
    if (expr.kind === 'load' && this.#shapeOf(expr.array) === 'rowBounds' && this.#parity(expr.index) !== 1)
      return false;
    return operandsOf(expr).every((operand) => this.#isPlain(operand));
  }
}
