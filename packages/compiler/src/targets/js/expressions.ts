import { FRACTION_FUNCTIONS } from '../../../../format/src/tree/builtins.js';
import type { BuiltinName, Dimension, Expr, IrArray, IrFunction, Op } from '../../ir/nodes.js';
import { ELEMENTARY } from '../../ir/operations.js';
import { randomFunction } from '../../library/random.js';
import type { Bindings } from './bindings.js';
import { braces, call, infix, literal, number, type Code, type Line } from './code.js';
import type { Lists } from './lists.js';
import { narrow, printOperation } from './operations.js';
import type { Places } from './places.js';
import { printBlock } from './statements.js';

/** What printing one body needs. */
export interface Context {
  /** In a body that pauses: the variable that counts iterations down to the next pause. */
  readonly countdown?: string;
  readonly bindings: Bindings;
  readonly places: Places;
  /** Whether to print the hooks for `debug`. */
  readonly hooks: boolean;
  /** Whether the loops run by groups, and so count the local and group ids. */
  readonly grouped: boolean;
  /** The ids in the dimensions from this one on are 0. */
  readonly rank: number;
  /** In a body that takes lists as they are. */
  readonly lists?: Lists;
  /** The variables that hold rows, by the code that would fetch each. */
  readonly heldRows?: ReadonlyMap<string, string>;
}

/** Their results never leave float32's range, and no two back ends need agree on their last digit. */
const APPROXIMATE: ReadonlySet<string> = new Set([
  'sin',
  'cos',
  'asin',
  'acos',
  'atan',
  'tanh',
  'log',
  'log2',
  'log10',
]);
/** The operations that round their results. */
export const ROUNDED_LAST: ReadonlySet<string> = new Set([
  'add',
  'sub',
  'mul',
  'div',
  'convert',
  ...FRACTION_FUNCTIONS,
]);

/**
 * Rounding lengthens the wait for each result by an eighth, so an operand goes without where only noise would be lost.
 * Beside a call that must be rounded, V8 runs it a third faster with its rounding.
 */
function operandsToPrint({ op, args }: Op): readonly Expr[] {
  const isRoundedCall = (arg: Expr): boolean =>
    arg.kind === 'op' && ELEMENTARY.includes(arg.op) && !APPROXIMATE.has(arg.op);
  if (!ROUNDED_LAST.has(op) || op === 'convert' || args.some(isRoundedCall)) return args;
  return args.map((arg) => (arg.kind === 'op' && APPROXIMATE.has(arg.op) ? { ...arg, type: 'f64' } : arg));
}

export function printExpr(context: Context, expr: Expr): Code {
  const { bindings, lists } = context;
  const printAll = (args: readonly Expr[]): Code[] => args.map((arg) => printExpr(context, arg));
  switch (expr.kind) {
    case 'const':
      return expr.type === 'bool' ? { text: String(expr.value !== 0) } : number(expr.value);
    case 'variable':
      return lists?.isRow(expr.variable) ? number(0) : { text: bindings.names.of(expr.variable) };
    case 'param': {
      const value = { text: `${bindings.part}.values[${expr.input}]` };
      return bindings.constant('part', expr.name, narrow(bindings, value, expr.type).text);
    }
    case 'inputIs': {
      const test = `${literal(expr.kinds)}.includes(${bindings.part}.kinds[${expr.input}])`;
      return bindings.constant('part', `is_${expr.kinds.join('_')}`, test);
    }
    case 'builtin':
      return printBuiltin(context, expr.name, expr.dimension);
    case 'length':
      if (lists?.holds(expr.array)) return lists.printLength(context, expr.array);
      return bindings.constant('part', `${expr.array.name}Length`, `${arrayName(context, expr.array)}.length | 0`);
    case 'load': {
      if (lists?.holds(expr.array)) return lists.printLoad(context, expr);
      const index = printExpr(context, expr.index).text;
      const element = `${arrayName(context, expr.array)}[${index}]`;
      const watch = expr.at && watchOf(context, expr.array);
      return { text: watch ? `(${watch}?.read(${index}, ${context.places.place(expr.at)}), ${element})` : element };
    }
    case 'call':
      return call(functionName(context, expr.callee), ...printAll(expr.args));
    case 'op':
      if (expr.op === 'random') return call(functionName(context, randomFunction(expr.type)), ...printAll(expr.args));
      return printOperation(bindings, expr.op, printAll(operandsToPrint(expr)), expr.type, expr.args[0].type);
  }
}

/** One dimension of a triple in the `JsPart`. */
export function sizeFromPart({ bindings }: Context, hint: string, path: string, dimension: Dimension): Code {
  return bindings.constant('part', hint + dimension, `${bindings.part}.${path}[${dimension}] | 0`);
}

export function printBuiltin(context: Context, name: BuiltinName, dimension: Dimension): Code {
  const { bindings, grouped } = context;
  const other = (each: BuiltinName): Code => printBuiltin(context, each, dimension);
  switch (name) {
    case 'globalId':
      return dimension < context.rank ? bindings.counter(name + dimension) : number(0);
    case 'localId':
      return grouped ? bindings.counter(name + dimension) : infix(other('globalId'), '%', other('localSize'));
    case 'groupId':
      if (grouped) return bindings.counter(name + dimension);
      return infix(infix(other('globalId'), '/', other('localSize')), '|', 0);
    case 'globalSize':
      return sizeFromPart(context, name, 'launch.size', dimension);
    case 'localSize':
    case 'start':
    case 'end':
      return sizeFromPart(context, name, `launch.${name}`, dimension);
    case 'numGroups': {
      const groups = call(bindings.standard('Math', 'ceil'), infix(other('globalSize'), '/', other('localSize')));
      return bindings.constant('part', name + dimension, infix(groups, '|', 0).text);
    }
    case 'passId':
      return bindings.fromPart(name, 'pass');
    case 'seed':
      return bindings.fromPart(name, 'seed');
    default:
      throw new Error(`${name} exists only on the GPU`);
  }
}

/** Private arrays are made ahead of the loops too, and cleared where the kernel allocates them. */
export function arrayName(context: Context, array: IrArray): string {
  const { bindings } = context;
  const { name, element, input, length, values } = array;
  if (input !== undefined) {
    // V8 folds a closure's constant only where it is read outside the loops.
    const bound = bindings.constant('bind', `${name}Bound`, `${bindings.arrays}[${input}]`);
    return bindings.constant('part', name, bound.text).text;
  }
  if (values) return bindings.constant('load', name, bindings.newArray(element, literal(values))).text;
  if (!length) throw new Error(`${name} has no length`);
  return bindings.declared(length.kind === 'const' ? 'load' : 'part', array, name || 'array', (given) => {
    // The kernel's own check reports a negative length.
    const size = printExpr(context, length);
    const safeSize = length.kind === 'const' ? size : call(bindings.standard('Math', 'max'), size, number(0));
    return [{ text: `const ${given} = ${bindings.newArray(element, safeSize.text)};` }];
  });
}

/** The name of the array's `ArrayWatch`, if this body has hooks for it. */
export function watchOf(context: Context, { name, input }: IrArray): string | undefined {
  if (!context.hooks || input === undefined) return undefined;
  return context.bindings.fromPart(`${name}Watch`, `watch?.array(${input})`).text;
}

function functionName(context: Context, fn: IrFunction): string {
  const { names } = context.bindings;
  const print = (name: string): Line[] => {
    const parameters = fn.parameters.map((parameter) => names.declare(parameter));
    const body = printBlock(context, fn.body);
    const result = { text: `return ${printExpr(context, fn.result).text};` };
    // The library's own lines are nothing for a user to step into.
    const unmapped = body.map(({ text, depth }) => ({ text, depth }));
    return braces(`const ${name} = (${parameters.join(', ')}) => {`, [...unmapped, result], '};');
  };
  return context.bindings.declared('load', fn, fn.name, (name) => names.scope(() => print(name)));
}
