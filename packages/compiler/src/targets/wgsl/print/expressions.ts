/** Prints legalised expressions. */
import type { BuiltinName, Expr, IrArray, Op, Type } from '../../../ir/nodes.js';
import { evaluate, type Operation } from '../../../ir/operations.js';
import { isWide } from '../../../library/native.js';
import type { Form } from '../layout.js';
import { COMPUTED_TABLES, GROUP_OR } from '../legalise/context.js';
import { isOrdinary } from '../legalise/places.js';
import type { Namer } from './namer.js';

/** How tightly a piece of text binds. WGSL mixes the loosest operators with nothing, so they always get parentheses. */
const [LOOSE, SUM, PRODUCT, TIGHT] = [0, 1, 2, 3];

type Printed = readonly [text: string, binds: number];

const ARITHMETIC: Partial<Record<Operation, Printed>> = {
  add: ['+', SUM],
  sub: ['-', SUM],
  mul: ['*', PRODUCT],
  div: ['/', PRODUCT],
  rem: ['%', PRODUCT],
};
const COMPARISONS: Partial<Record<Operation, string>> = { eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' };
const BITWISE: Partial<Record<Operation, string>> = { and: '&', or: '|', xor: '^' };
const FUNCTIONS: Partial<Record<Operation, string>> = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  clz: 'countLeadingZeros',
  countOnes: 'countOneBits',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  fma: 'fma',
  opaque: 'opaque',
  roundToEven: 'round',
  nativeSqrt: 'sqrt',
  nativeInverseSqrt: 'inverseSqrt',
  nativeMin: 'min',
  nativeMax: 'max',
  nativeExp2: 'exp2',
  nativeLog2: 'log2',
  nativeSin: 'sin',
  nativeCos: 'cos',
};

/** The entry point's parameter for each builtin: its name, WGSL's name for it, and its type. */
export const BUILTINS: Partial<Record<BuiltinName, readonly [string, string, 'u32' | 'vec3u']>> = {
  threadIndex: ['thread_index', 'local_invocation_index', 'u32'],
  workgroupId: ['group_id', 'workgroup_id', 'vec3u'],
  workgroupCount: ['group_count', 'num_workgroups', 'vec3u'],
  subgroupLane: ['subgroup_lane', 'subgroup_invocation_id', 'u32'],
};

export const typeName = (type: Type): string => (isWide(type) ? 'vec2u' : type);

const hex = (bits: number | undefined): string => `0x${bits!.toString(16)}u`;

export function literal(type: Type, value: number): string {
  if (type === 'bool') return String(value === 1);
  if (type === 'i32') return String(value);
  if (type === 'u32') return value > 0xffff ? hex(value) : `${value}u`;
  if (type !== 'f32') {
    const [low, high] = (['lowWord', 'highWord'] as const).map((word) => hex(evaluate(word, [value], 'u32', type)));
    return `vec2u(${low}, ${high})`;
  }
  if (!isOrdinary(value)) return `from_bits(${hex(evaluate('bitcast', [value], 'u32', 'f32'))})`;
  // Digits that round up past the largest float are an error, however close they are.
  for (let digits = 1; digits <= 9 && Math.abs(value) < 3e38; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return `${short}f`;
  }
  return `${value}f`;
}

export class ExpressionPrinter {
  constructor(
    protected readonly namer: Namer,
    protected readonly forms: ReadonlyMap<IrArray, Form>,
  ) {}

  expr(expr: Expr, atLeast = LOOSE): string {
    const [text, binds] = this.print(expr);
    return binds < atLeast ? `(${text})` : text;
  }

  protected unsigned(expr: Expr): string {
    if (expr.kind === 'const') return literal('u32', expr.value >>> 0);
    return expr.type === 'u32' ? this.expr(expr, TIGHT) : `u32(${this.expr(expr)})`;
  }

  /** A reference to one element. */
  protected element(array: IrArray, index: Expr): string {
    if (array === COMPUTED_TABLES)
      return `params.${array.name}[${this.unsigned(index)} / 4][${this.unsigned(index)} % 4]`;
    const form = this.forms.get(array) ?? 1;
    if (form === 1 || form === 'atomic') return `${this.namer.name(array)}[${this.expr(index)}]`;
    return `${this.vector(array, index)}[${this.unsigned(index)} % ${form}]`;
  }

  protected vector(array: IrArray, index: Expr): string {
    return `${this.namer.name(array)}[${this.unsigned(index)} / ${this.forms.get(array)}]`;
  }

  /** Without parentheses, `f(a < b, c > d)` would read as a template. */
  protected call(name: string, args: readonly Expr[]): string {
    const texts = args.map((arg, i) => this.expr(arg, i < args.length - 1 ? SUM : LOOSE));
    return `${name}(${texts.join(', ')})`;
  }

  private print(expr: Expr): Printed {
    if (expr.kind === 'op') return this.operation(expr);
    return [this.atom(expr), expr.kind === 'const' && expr.value < 0 ? PRODUCT : TIGHT];
  }

  private atom(expr: Expr): string {
    switch (expr.kind) {
      case 'const':
        return literal(expr.type, expr.value);
      case 'variable':
        return this.namer.name(expr.variable);
      case 'builtin': {
        const [name, , type] = BUILTINS[expr.name]!;
        return `i32(${name}${type === 'u32' ? '' : `.${'xyz'[expr.dimension]}`})`;
      }
      case 'load': {
        const element = this.element(expr.array, expr.index);
        return this.forms.get(expr.array) === 'atomic' ? `atomicLoad(&${element})` : element;
      }
      case 'call':
        return this.call(expr.callee === GROUP_OR ? GROUP_OR.name : this.namer.name(expr.callee), expr.args);
      default:
        throw new Error(`WGSL has no ${expr.kind}.`);
    }
  }

  private operation(expr: Op): Printed {
    const { type, args } = expr;
    const [a, b, c] = args;
    const name = expr.op === 'xor' && type === 'bool' ? 'ne' : expr.op;
    const tight = (operand: Expr): string => this.expr(operand, TIGHT);
    const compare = (x: Expr, sign: string, y: Expr): string => `${this.expr(x, SUM)} ${sign} ${this.expr(y, SUM)}`;

    if (ARITHMETIC[name]) {
      const [sign, binds] = ARITHMETIC[name];
      return [`${this.expr(a, binds)} ${sign} ${this.expr(b, binds + 1)}`, binds];
    }
    if (COMPARISONS[name]) return [compare(a, COMPARISONS[name], b), LOOSE];
    if (BITWISE[name]) return [`${tight(a)} ${BITWISE[name]} ${tight(b)}`, LOOSE];
    if (FUNCTIONS[name]) return [this.call(FUNCTIONS[name], args), TIGHT];
    switch (name) {
      case 'neg':
        return type === 'u32' ? [`0u - ${tight(a)}`, SUM] : [`-${tight(a)}`, PRODUCT];
      case 'not':
        return [`${type === 'bool' ? '!' : '~'}${tight(a)}`, TIGHT];
      case 'shl':
      case 'shr':
        return [`${tight(a)} ${name === 'shl' ? '<<' : '>>'} ${this.unsigned(b)}`, LOOSE];
      case 'below':
        return [`${this.unsigned(a)} < ${this.unsigned(b)}`, LOOSE];
      case 'within':
        return [`(${compare(a, '>=', b)}) & (${compare(a, '<=', c)})`, LOOSE];
      case 'select':
        return [this.call('select', [c, b, a]), TIGHT];
      case 'convert':
        return [this.call(type, args), TIGHT];
      case 'bitcast':
        return [this.call(`bitcast<${type}>`, args), TIGHT];
      case 'fromWords':
        return [this.call('vec2u', [b, a]), TIGHT];
      case 'lowWord':
      case 'highWord':
        return [`${tight(a)}.${name === 'lowWord' ? 'x' : 'y'}`, TIGHT];
      default:
        throw new Error(`WGSL has no ${name} of ${a.type}.`);
    }
  }
}
