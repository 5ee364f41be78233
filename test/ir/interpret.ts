/** Runs IR by the definitions in `operations.ts`, as a reference for passes. */
import { read } from '../../packages/compiler/src/ir/build.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../../packages/compiler/src/ir/nodes.js';
import { evaluate } from '../../packages/compiler/src/ir/operations.js';

export interface Outcome {
  readonly arrays: Record<string, number[]>;
  readonly faultLine?: number;
}

class Fault {
  constructor(readonly line: number) {}
}

/** Runs one item. `arrays` holds the global arrays by name, and is not changed. */
export function interpret(body: Block, params: readonly number[], arrays: Record<string, number[]>): Outcome {
  const globals = structuredClone(arrays);
  const variables = new Map<Variable, number>();
  const privates = new Map<IrArray, number[]>();
  const contents = (array: IrArray) => (array.values as number[]) ?? privates.get(array) ?? globals[array.name];

  function value(expr: Expr): number {
    if (expr.kind === 'const') return expr.value;
    if (expr.kind === 'variable') return variables.get(expr.variable)!;
    if (expr.kind === 'param') return params[expr.input];
    if (expr.kind === 'length') return contents(expr.array).length;
    if (expr.kind === 'op') return evaluate(expr.op, expr.args.map(value), expr.type, expr.args[0].type)!;
    const element = expr.kind === 'load' ? contents(expr.array)[value(expr.index)] : undefined;
    if (element === undefined) throw new Error(`Cannot evaluate this ${expr.kind}`);
    return element;
  }

  /** Gives the jump that ends the statement early. */
  function step(stmt: Stmt): Stmt | undefined {
    const caught = (jump: Stmt | undefined, kind: string) =>
      jump?.kind === kind && 'label' in jump && 'label' in stmt && jump.label === stmt.label ? undefined : jump;
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        return void variables.set(stmt.variable, value(stmt.value));
      case 'allocate':
        return void privates.set(stmt.array, new Array(value(stmt.array.length!)).fill(0));
      case 'store':
        return void (contents(stmt.array)[value(stmt.index)] = value(stmt.value));
      case 'check':
        if (!value(stmt.condition)) throw new Fault(stmt.at.line);
        return undefined;
      case 'if':
        return run(value(stmt.condition) ? stmt.then : stmt.else);
      case 'block':
        return caught(run(stmt.body), 'break');
      case 'loop':
        if (stmt.count && value(stmt.count.from) !== value(read(stmt.count.counter))) throw new Error('A stale count');
        while (value(stmt.condition)) {
          const jump = caught(run(stmt.body), 'continue') ?? run(stmt.update);
          if (jump) return caught(jump, 'break');
        }
        return undefined;
      case 'break':
      case 'continue':
        return stmt;
      default:
        throw new Error(`Cannot run a ${stmt.kind}`);
    }
  }

  function run(block: Block): Stmt | undefined {
    for (const stmt of block) {
      const jump = step(stmt);
      if (jump) return jump;
    }
    return undefined;
  }

  try {
    run(body);
    return { arrays: globals };
  } catch (error) {
    if (error instanceof Fault) return { arrays: globals, faultLine: error.line };
    throw error;
  }
}
