/** The IR as text, for tests and for debugging a pass. Nothing reads it back. */
import { getOrAdd } from '../../../format/src/maps.js';
import type { Access, Block, Expr, IrFunction, IrKernel, Stmt, Type, Variable } from './nodes.js';
import type { Operation } from './operations.js';
import { resultType } from './operations.js';
import { functionsOf } from './walk.js';

const INFIX: Partial<Record<Operation, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  and: '&',
  or: '|',
  xor: '^',
  shl: '<<',
  shr: '>>',
  eq: '==',
  ne: '!=',
  lt: '<',
  le: '<=',
  gt: '>',
  ge: '>=',
};

const SUFFIXES: Record<Type, string> = { bool: '', i32: '', u32: 'u', i64: 'l', f32: 'f', f64: 'd' };

function printConstant(value: number, type: Type): string {
  if (type === 'bool') return value ? 'true' : 'false';
  return (Object.is(value, -0) ? '-0' : String(value)) + SUFFIXES[type];
}

class Printer {
  private readonly names = new Map<object, string>();
  private readonly counts = new Map<string, number>();

  /** Temporaries are `$1`, `$2` and so on. The second `x` is `x$2`. */
  private name(named: { readonly name: string }): string {
    return getOrAdd(this.names, named, () => {
      const count = (this.counts.get(named.name) ?? 0) + 1;
      this.counts.set(named.name, count);
      return count === 1 && named.name ? named.name : `${named.name}$${count}`;
    });
  }

  private typed(variable: Variable): string {
    return `${this.name(variable)}: ${variable.type}`;
  }

  private declaration(variable: Variable): string {
    return `${variable.mutable ? 'var' : 'let'} ${this.typed(variable)} = `;
  }

  /** A `!` marks an index that is proven to be in bounds. */
  private access({ array, index, inBounds }: Access): string {
    return `${this.name(array)}[${this.expr(index)}]${inBounds ? '!' : ''}`;
  }

  private list(exprs: readonly Expr[]): string {
    return exprs.map((expr) => this.expr(expr)).join(', ');
  }

  private operand(expr: Expr): string {
    return expr.kind === 'op' && INFIX[expr.op] ? `(${this.expr(expr)})` : this.expr(expr);
  }

  expr(expr: Expr): string {
    switch (expr.kind) {
      case 'const':
        return printConstant(expr.value, expr.type);
      case 'variable':
        return this.name(expr.variable);
      case 'param':
        return `@${expr.name}`;
      case 'inputIs':
        return `inputIs(${[expr.input, ...expr.kinds].join(', ')})`;
      case 'builtin':
        return `${expr.name}.${'xyz'[expr.dimension]}`;
      case 'length':
        return `${this.name(expr.array)}.length`;
      case 'load':
        return this.access(expr);
      case 'call':
        return `${this.name(expr.callee)}(${this.list(expr.args)})`;
      case 'op': {
        const { op, args, type } = expr;
        if (INFIX[op]) return args.map((arg) => this.operand(arg)).join(` ${INFIX[op]} `);
        if (op === 'not') return (type === 'bool' ? '!' : '~') + this.operand(args[0]);
        if (op === 'convert') return `${type}(${this.list(args)})`;
        return `${op}${resultType(op, [type, type]) ? '' : `<${type}>`}(${this.list(args)})`;
      }
    }
  }

  private braces(block: Block): string {
    if (block.length === 0) return '{}';
    return `{\n${this.block(block).replace(/^/gm, '  ')}\n}`;
  }

  private stmt(stmt: Stmt): string {
    switch (stmt.kind) {
      case 'let':
        return this.declaration(stmt.variable) + this.expr(stmt.value);
      case 'assign':
        return `${this.name(stmt.variable)} = ${this.expr(stmt.value)}`;
      case 'allocate':
        return `allocate ${this.name(stmt.array)}: ${stmt.array.element}[${stmt.array.length ? this.expr(stmt.array.length) : ''}]`;
      case 'store':
        return `${this.access(stmt)} = ${this.expr(stmt.value)}`;
      case 'atomic': {
        const target = stmt.result ? this.declaration(stmt.result) : '';
        const operands = [this.access(stmt), ...stmt.operands.map((operand) => this.expr(operand))];
        return `${target}atomic.${stmt.op}(${operands.join(', ')})`;
      }
      case 'if':
        return `if ${this.expr(stmt.condition)} ${this.braces(stmt.then)}${stmt.else.length > 0 ? ` else ${this.braces(stmt.else)}` : ''}`;
      case 'loop':
        if (stmt.count) {
          const { counter, from, to, step } = stmt.count;
          const range = `${this.name(counter)} from ${this.expr(from)} to ${this.expr(to)}${step === 1 ? '' : ` by ${step}`}`;
          return `${this.name(stmt.label)}: for ${range} ${this.braces(stmt.body)}`;
        }
        return `${this.name(stmt.label)}: while ${this.expr(stmt.condition)} ${this.braces(stmt.body)}${stmt.update.length > 0 ? ` update ${this.braces(stmt.update)}` : ''}`;
      case 'block':
        return `${this.name(stmt.label)}: ${this.braces(stmt.body)}`;
      case 'break':
      case 'continue':
        return `${stmt.kind} ${this.name(stmt.label)}`;
      case 'barrier':
        return `barrier ${stmt.scope}`;
      case 'check':
        return `check ${this.expr(stmt.condition)} else ${stmt.fault.code}`;
      case 'log':
        return `${stmt.level}(${stmt.parts.map((part) => (typeof part === 'string' ? JSON.stringify(part) : this.expr(part))).join(', ')})`;
      case 'comment':
        return `// ${stmt.text}`;
      case 'debugger':
        return 'debugger';
      case 'vote':
        return `${this.declaration(stmt.result)}vote(${this.expr(stmt.value)})`;
      case 'eachItem':
        return `eachItem ${this.braces(stmt.body)}`;
      case 'loadVector':
        return `let (${stmt.results.map((result) => this.typed(result)).join(', ')}) = ${this.access(stmt)}`;
      case 'storeVector':
        return `${this.access(stmt)} = (${this.list(stmt.values)})`;
      case 'subgroup':
        return `${this.declaration(stmt.result)}subgroup.${stmt.op}(${this.list(stmt.operands)})`;
    }
  }

  block(block: Block): string {
    return block.map((stmt) => this.stmt(stmt)).join('\n');
  }

  function(fn: IrFunction): string {
    const head = `function ${this.name(fn)}(${fn.parameters.map((parameter) => this.typed(parameter)).join(', ')})`;
    return `${head} ${this.braces(fn.body)} => ${this.expr(fn.result)}`;
  }

  kernel({ name, body }: IrKernel): string {
    return [...functionsOf(body).map((fn) => this.function(fn)), `kernel ${name} ${this.braces(body)}`].join('\n\n');
  }
}

export const printExpr = (expr: Expr): string => new Printer().expr(expr);
export const printBlock = (block: Block): string => new Printer().block(block);
export const printFunction = (fn: IrFunction): string => new Printer().function(fn);
export const printKernel = (kernel: IrKernel): string => new Printer().kernel(kernel);
