/**
 * The library as the build stores it: lowered and simplified, which would otherwise be most of a kernel's
 * compile time. It is made and read by one version of the package, so the format is free to change.
 */
import { getOrAdd } from '../../../format/src/maps.js';
import { op, read, typedOp } from '../ir/build.js';
import type { Block, ElementType, Expr, IrArray, IrFunction, Label, Stmt, Type, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { valueType } from '../ir/types.js';
import { countFrom } from '../ir/walk.js';

/** What a node is, apart from its children. Nodes refer to these by position, since few are distinct. */
export type Head =
  | readonly ['const', Type, value: string]
  | readonly ['op', Operation, Type?]
  | readonly ['call', name: string]
  | readonly ['load', name: string, ElementType, values: readonly number[]]
  | readonly ['let', name: string, Type, mutable: boolean]
  | readonly ['loop' | 'block' | 'comment', text: string]
  | readonly ['break' | 'continue', depth: number]
  | readonly ['assign' | 'if' | 'list'];

/** A head and its children. A number is a head with none or, if it is negative, a variable, counting back from the latest. */
export type Packed = number | readonly Packed[];

export interface PackedBundle {
  readonly heads: readonly Head[];
  readonly functions: Readonly<Record<string, readonly [parameters: readonly number[], body: Packed, result: Packed]>>;
}

class FunctionReader {
  private readonly variables: Variable[] = [];
  private readonly labels: Label[] = [];

  constructor(private readonly bundle: Bundle) {}

  private open(node: Packed): [Head, Packed[]] {
    const [head, ...children] = typeof node === 'number' ? [node] : node;
    return [this.bundle.packed.heads[head as number], children];
  }

  declare(node: Packed): Variable {
    const [, name, type, mutable] = this.open(node)[0] as Extract<Head, { 0: 'let' }>;
    this.variables.push({ name, type, mutable });
    return this.variables.at(-1)!;
  }

  expr(node: Packed): Expr {
    if (typeof node === 'number' && node < 0) return read(this.variables.at(node)!);
    const [head, children] = this.open(node);
    const args = children.map((child) => this.expr(child));
    switch (head[0]) {
      case 'const':
        return { kind: 'const', type: head[1], value: Number(head[2]) };
      case 'op':
        return head[2] ? typedOp(head[1], head[2], ...args) : op(head[1], ...args);
      case 'load':
        return { kind: 'load', type: valueType(head[2]), array: this.bundle.table(head), index: args[0] };
      case 'call': {
        const callee = this.bundle.function(head[1]);
        return { kind: 'call', type: callee.result.type, callee, args };
      }
      default:
        throw new Error(`A ${head[0]} is no expression`);
    }
  }

  private loop(label: Label, children: Packed[]): Stmt {
    const [condition, from, step] = children.slice(0, -2).map((child) => this.expr(child));
    const [body, update] = children.slice(-2).map((child) => this.block(child));
    const count = step?.kind === 'const' ? countFrom({ condition }, from, step.value) : undefined;
    return { kind: 'loop', label, condition, body, update, count };
  }

  private stmt(node: Packed): Stmt {
    const [head, children] = this.open(node);
    const [a, b, c] = children;
    switch (head[0]) {
      case 'let':
        return { kind: 'let', value: this.expr(a), variable: this.declare(node) };
      case 'assign':
        return { kind: 'assign', variable: this.variables.at(a as number)!, value: this.expr(b) };
      case 'if':
        return { kind: 'if', condition: this.expr(a), then: this.block(b), else: this.block(c) };
      case 'loop':
      case 'block': {
        const label = { name: head[1] };
        this.labels.push(label);
        const stmt: Stmt =
          head[0] === 'loop' ? this.loop(label, children) : { kind: 'block', label, body: this.block(a) };
        this.labels.pop();
        return stmt;
      }
      case 'break':
      case 'continue':
        return { kind: head[0], label: this.labels[head[1]] };
      case 'comment':
        return { kind: 'comment', text: head[1] };
      default:
        throw new Error(`A ${head[0]} is no statement`);
    }
  }

  block(node: Packed): Block {
    return this.open(node)[1].map((child) => this.stmt(child));
  }
}

/** Unpacks each function when it is first asked for. */
export class Bundle {
  private readonly functions = new Map<string, IrFunction>();
  private readonly tables = new Map<Head, IrArray>();

  constructor(readonly packed: PackedBundle) {}

  table(head: Extract<Head, { 0: 'load' }>): IrArray {
    const [, name, element, values] = head;
    const length: Expr = { kind: 'const', type: 'i32', value: values.length };
    return getOrAdd(this.tables, head, () => ({ name, element, space: 'constant', length, values }));
  }

  function(name: string): IrFunction {
    return getOrAdd(this.functions, name, () => {
      if (!Object.hasOwn(this.packed.functions, name)) throw new Error(`The library has no ${name}`);
      const [declarations, body, result] = this.packed.functions[name];
      const reader = new FunctionReader(this);
      const parameters = declarations.map((head) => reader.declare(head));
      return { name, parameters, body: reader.block(body), result: reader.expr(result) };
    });
  }
}
