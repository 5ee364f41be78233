/** Prints legalised statements, as lines. */
import { fixedLengthOf } from '../../../ir/build.js';
import type { Block, IrArray, Stmt, StmtOf, Variable } from '../../../ir/nodes.js';
import { valueType } from '../../../ir/types.js';
import { assignedIn, jumpsTo } from '../../../ir/walk.js';
import type { Form } from '../layout.js';
import { ExpressionPrinter, typeName } from './expressions.js';
import type { Namer } from './namer.js';

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** Users' text must not end the comment. */
export const comment = (text: string): string => `// ${text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, ' ')}`;

const capitalised = (name: string): string => name[0].toUpperCase() + name.slice(1);

export function elementType(array: IrArray, form: Form = 1): string {
  const scalar = typeName(valueType(array.element));
  return form === 1 ? scalar : `${form === 'atomic' ? form : `vec${form}`}<${scalar}>`;
}

export function declaredLength(array: IrArray, form: Form = 1): number {
  return Math.ceil(fixedLengthOf(array) / (form === 'atomic' ? 1 : form));
}

export function arrayType(array: IrArray, form?: Form): string {
  return `array<${elementType(array, form)}${array.space === 'global' ? '' : `, ${declaredLength(array, form)}`}>`;
}

export class StatementPrinter extends ExpressionPrinter {
  private readonly assigned: ReadonlySet<Variable>;

  constructor(namer: Namer, forms: ReadonlyMap<IrArray, Form>, body: Block) {
    super(namer, forms);
    this.assigned = assignedIn(body);
  }

  block(block: Block): string[] {
    return block.flatMap((stmt) => this.stmt(stmt));
  }

  /** Always with a value: Dawn does not reset a `var` without one when a loop comes round. */
  declare(variable: Variable, value: string): string {
    return `${this.assigned.has(variable) ? 'var' : 'let'} ${this.namer.name(variable)} = ${value};`;
  }

  private braces(head: string, body: Block): string[] {
    return [`${head} {`, ...indent(this.block(body)), '}'];
  }

  private stmt(stmt: Stmt): string | string[] {
    switch (stmt.kind) {
      case 'let':
        return this.declare(stmt.variable, this.expr(stmt.value));
      case 'assign':
        return `${this.namer.name(stmt.variable)} = ${this.expr(stmt.value)};`;
      case 'allocate':
        return `var ${this.namer.name(stmt.array)} = ${arrayType(stmt.array)}();`;
      case 'store': {
        const [element, value] = [this.element(stmt.array, stmt.index), this.expr(stmt.value)];
        return this.forms.get(stmt.array) === 'atomic'
          ? `atomicStore(&${element}, ${value});`
          : `${element} = ${value};`;
      }
      case 'atomic':
        return this.atomic(stmt);
      case 'if':
        return this.branch(stmt);
      case 'loop':
        return this.loop(stmt);
      case 'block':
        return this.scope(stmt);
      case 'break':
      case 'continue':
        return `${stmt.kind};`;
      case 'barrier':
        return [...(stmt.scope === 'global' ? ['storageBarrier();'] : []), 'workgroupBarrier();'];
      case 'comment':
        return comment(stmt.text);
      case 'debugger':
        return [];
      case 'loadVector': {
        const vector = this.namer.fresh(`${stmt.array.name}_${stmt.results.length === 2 ? 'two' : 'four'}`);
        const parts = stmt.results.map((result, i) => this.declare(result, `${vector}.${'xyzw'[i]}`));
        return [`let ${vector} = ${this.vector(stmt.array, stmt.index)};`, ...parts];
      }
      case 'storeVector':
        return `${this.vector(stmt.array, stmt.index)} = ${this.call(`vec${stmt.values.length}<${stmt.array.element}>`, stmt.values)};`;
      case 'subgroup':
        return this.declare(stmt.result, this.subgroup(stmt));
      default:
        throw new Error(`WGSL has no ${stmt.kind} statement.`);
    }
  }

  private branch({ condition, then, else: otherwise }: StmtOf<'if'>): string[] {
    const lines = this.braces(`if ${this.expr(condition)}`, then);
    if (otherwise.length === 0) return lines;
    const [first] = otherwise;
    const rest = otherwise.length === 1 && first.kind === 'if' ? this.branch(first) : this.braces('', otherwise);
    return [...lines.slice(0, -1), `} else ${rest[0].trimStart()}`, ...rest.slice(1)];
  }

  private loop({ condition, body, update }: StmtOf<'loop'>, start = ';'): string[] {
    const test = this.expr(condition);
    if (update.length === 0 && start === ';') return this.braces(`while ${test}`, body);
    return this.braces(`for (${start} ${test}; ${this.block(update).join('').slice(0, -1)})`, body);
  }

  /** A `switch` is the one scope that `break` leaves and `continue` passes through. */
  private scope({ label, body }: StmtOf<'block'>): string[] {
    const [start, loop] = body;
    if (loop?.kind === 'loop' && !jumpsTo(body, label)) return this.loop(loop, this.block([start]).join(''));
    return [`switch 0 { default { ${comment(label.name)}`, ...indent(this.block(body)), '} }'];
  }

  private atomic({ op, array, index, operands, result }: StmtOf<'atomic'>): string | string[] {
    const cell = `&${this.element(array, index)}`;
    const values = operands.map((operand) => this.expr(operand));
    if (op !== 'compareExchange') {
      const call = `atomic${capitalised(op)}(${[cell, ...values].join(', ')})`;
      return result ? this.declare(result, call) : `${op === 'load' ? '_ = ' : ''}${call};`;
    }

    // WGSL's may fail although the cell holds what was expected.
    const [pointer, expected, wanted, attempt] = ['cell', 'expected', 'wanted', 'attempt'].map((hint) =>
      this.namer.fresh(hint),
    );
    const call = `atomicCompareExchangeWeak(${pointer}, ${expected}, ${wanted})`;
    return [
      `let ${pointer} = ${cell};`,
      `let ${expected} = ${values[0]};`,
      `let ${wanted} = ${values[1]};`,
      `var ${attempt} = ${call};`,
      `while !${attempt}.exchanged && ${attempt}.old_value == ${expected} { ${attempt} = ${call}; }`,
      ...(result ? [this.declare(result, `${attempt}.old_value`)] : []),
    ];
  }

  private subgroup({ op, operands: [value, lane] }: StmtOf<'subgroup'>): string {
    return `subgroup${capitalised(op)}(${this.expr(value)}${lane ? `, ${this.unsigned(lane)}` : ''})`;
  }
}
