import { reportedValues } from '../../ir/reports.js';
import { updatedValue } from '../../ir/atomics.js';
import { convert, declare, isConstant, load, op, read, variable } from '../../ir/build.js';
import { bodyWithoutContinue, hasLoops } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Stmt, StmtOf } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { jumpsTo, operandsOf } from '../../ir/walk.js';
import { braces, indent, list, operand, quote, type Line } from './code.js';
import { arrayName, printBuiltin, printExpr, ROUNDED_LAST, watchOf, type Context } from './expressions.js';
import { eachLocalItem, itemIds, watchName } from './loops.js';

/** Up to this length, stores clear an array faster than a call of `fill`. */
const CLEARED_BY_STORES = 16;

/** A power of two. */
const ITERATIONS_BETWEEN_PAUSES = 4096;

/** Declares in the current scope. */
export function printBlock(context: Context, block: Block): Line[] {
  return block.flatMap((stmt) => printStmt(context, stmt));
}

export function printScope(context: Context, block: Block): Line[] {
  return context.bindings.names.scope(() => printBlock(context, block));
}

function printStmt(context: Context, stmt: Stmt): Line[] {
  const { bindings, hooks } = context;
  const { names } = bindings;
  const text = (expr: Expr): string => printExpr(context, expr).text;
  const line = (code: string): Line[] => [{ text: code, site: stmt.at }];
  switch (stmt.kind) {
    case 'let': {
      const head = `${stmt.variable.mutable ? 'let' : 'const'} ${names.declare(stmt.variable)}`;
      return line(`${head} = ${context.lists?.printRow(context, stmt.variable, stmt.value) ?? text(stmt.value)};`);
    }
    case 'assign':
      return line(`${names.of(stmt.variable)} = ${text(stmt.value)};`);
    case 'allocate':
      return line(clearArray(context, stmt.array));
    case 'store':
      return printStore(context, stmt, false);
    case 'atomic':
      return printAtomic(context, stmt);
    case 'if':
      return printIf(context, stmt);
    case 'loop': {
      const [rows, inner] = context.lists?.holdRows(context, stmt) ?? [[], context];
      return [...rows, ...names.scope(() => printLoop(inner, stmt))];
    }
    case 'block':
      return names.scope(() => braces(`${names.declare(stmt.label)}: {`, printBlock(context, stmt.body)));
    case 'break':
      return line(`break ${names.of(stmt.label)};`);
    case 'check':
      return line(printCheck(context, stmt));
    case 'log': {
      const parts = stmt.parts.map((part) =>
        typeof part === 'string' ? { text: quote(part) } : printExpr(context, part),
      );
      const pass = printBuiltin(context, 'passId', 0).text;
      return line(`${bindings.part}.logs.add("${stmt.level}", ${pass}, [${itemIds(context)}], [${list(parts)}]);`);
    }
    case 'barrier':
      return hooks && stmt.at ? line(`${watchName(context)}?.barrier("${stmt.scope}");`) : [];
    case 'debugger':
      return hooks ? line(`if (${watchName(context)}) debugger;`) : [];
    case 'eachItem':
      return eachLocalItem(context, printScope(context, stmt.body));
    case 'comment':
      return [];
    default:
      throw new Error(`The js back end has no ${stmt.kind}`);
  }
}

export function clearArray(context: Context, array: IrArray): string {
  const name = arrayName(context, array);
  const length = array.length?.kind === 'const' ? array.length.value : 0;
  if (length === 0 || length > CLEARED_BY_STORES) return `${name}.fill(0);`;
  return `${Array.from({ length }, (_, index) => `${name}[${index}] = `).join('')}0;`;
}

function printCheck(context: Context, check: StmtOf<'check'>): string {
  const { condition, fault, at } = check;
  const { bindings, places } = context;
  const details = reportedValues(check)
    .map((expr) => `, ${printExpr(context, expr).text}`)
    .join('');
  const error = `${bindings.fault}(${bindings.part}, ${places.fault(fault, at)}, [${itemIds(context)}]${details})`;
  return `if (!${operand(printExpr(context, condition))}) throw ${error};`;
}

function printIf(context: Context, stmt: StmtOf<'if'>): Line[] {
  const head = `if (${printExpr(context, stmt.condition).text}) {`;
  const lines = [{ text: head, site: stmt.at }, ...indent(printScope(context, stmt.then))];
  if (stmt.else.length === 0) return [...lines, { text: '}' }];
  return [...lines, ...braces('} else {', printScope(context, stmt.else))];
}

/** An innermost counted loop ends within seconds. Any other may take for ever. */
export function mayRunLong(stmt: Stmt): boolean {
  return stmt.kind === 'loop' && (!stmt.count || hasLoops(stmt.body));
}

/** A `continue` must reach the update, which is statements and so cannot stand in a `for`'s header. */
function printLoop(context: Context, loop: StmtOf<'loop'>): Line[] {
  const { label, condition, body, update, at } = loop;
  const countdown = mayRunLong(loop) && context.countdown;
  const pause = countdown
    ? [{ text: `if ((${countdown} = (${countdown} - 1) & ${ITERATIONS_BETWEEN_PAUSES - 1}) === 0) yield;` }]
    : [];
  const name = jumpsTo([...body, ...update], label, 'break') ? `${context.bindings.names.declare(label)}: ` : '';
  const head = isConstant(condition, 1) ? 'for (;;)' : `while (${printExpr(context, condition).text})`;
  return braces(
    `${name}${head} {`,
    [...pause, ...printBlock(context, [...bodyWithoutContinue(loop), ...update])],
    '}',
    at,
  );
}

/** Gives an expression that may be printed twice, after the lines that it needs. */
function hold(context: Context, value: Expr, { at }: Stmt, lines: Line[]): Expr {
  if (operandsOf(value).length === 0) return value;
  const held = variable('', value.type);
  lines.push(...printStmt(context, { ...declare(held, value), at }));
  return read(held);
}

/** A `Float32Array` rounds what it is given, and an engine does not see that one rounding is enough. */
function printStored(context: Context, value: Expr): string {
  const isRounded = !context.hooks && value.kind === 'op' && value.type === 'f32' && ROUNDED_LAST.has(value.op);
  return printExpr(context, isRounded ? { ...value, type: 'f64' } : value).text;
}

function printStore(context: Context, stmt: StmtOf<'store'>, atomic: boolean): Line[] {
  const { array, at } = stmt;
  if (context.lists?.holds(array))
    return [{ text: context.lists.printStore(context, stmt, printExpr(context, stmt.value)), site: at }];
  const watch = at && watchOf(context, array);
  const lines: Line[] = [];
  const operands = [stmt.index, stmt.value].map((expr) => (watch ? hold(context, expr, stmt, lines) : expr));
  const index = printExpr(context, operands[0]).text;
  const value = printStored(context, operands[1]);
  const plain = `${arrayName(context, array)}[${index}] = ${value};`;
  if (!watch) return [{ text: plain, site: at }];
  const watched = `${watch}.write(${index}, ${value}, ${context.places.place(at)}${atomic ? ', true' : ''});`;
  return [...lines, { text: `if (${watch}) ${watched} else ${plain}`, site: at }];
}

/** One thread runs the items in turn, so an atomic is a load and a store. */
function printAtomic(context: Context, stmt: StmtOf<'atomic'>): Line[] {
  const { array, at } = stmt;
  const lines: Line[] = [];
  const index = hold(context, stmt.index, stmt, lines);
  const old = stmt.result ?? variable('old', valueType(array.element));
  if (stmt.op !== 'store') {
    const watch = at && watchOf(context, array);
    const hook = watch && `${watch}?.read(${printExpr(context, index).text}, ${context.places.place(at)}, true);`;
    if (hook) lines.push({ text: hook, site: at });
    lines.push(...printStmt(context, { ...declare(old, load(array, index)), at }));
  }
  if (stmt.op === 'load') return lines;
  if (context.bindings.floatSums.has(array))
    return [...lines, ...printFloatSum(context, { ...stmt, index }, read(old))];
  const value = updatedValue(stmt.op, array.element, read(old), stmt.operands);
  return [...lines, ...printStore(context, { kind: 'store', array, index, value, at }, true)];
}

function printFloatSum(context: Context, stmt: StmtOf<'atomic'>, old: Expr): Line[] {
  const { array, index, operands, at } = stmt;
  const { bindings } = context;
  const text = (expr: Expr): string => operand(printExpr(context, expr));
  const fresh = bindings.newArray('f32', `${arrayName(context, array)}.length`);
  const carries = bindings.constant(
    'part',
    `${array.name}Carries`,
    `(${bindings.part}.carries[${array.input}] ??= ${fresh})`,
  );
  const carry = `${carries.text}[${text(index)}]`;
  const [sum, lost] = [variable('sum', 'f64'), variable('lost', 'f64')];
  const value = convert(read(sum), 'f32');
  return [
    { text: `const ${bindings.names.declare(sum)} = ${text(old)} + ${text(operands[0])} + ${carry};`, site: at },
    ...printStore(context, { kind: 'store', array, index, value, at }, true),
    ...printStmt(context, declare(lost, op('sub', read(sum), convert(value, 'f64')))),
    { text: `${carry} = ${text(op('isFinite', read(lost)))} ? ${text(read(lost))} : 0;` },
  ];
}
