/** Runs integer IR as a GPU would, on past failed checks and bad indexes, and tells a listener what happens. */
import type { Block, Expr, Stmt, Variable } from '../../packages/compiler/src/ir/nodes.js';
import { evaluate } from '../../packages/compiler/src/ir/operations.js';
import { isInteger, toType } from '../../packages/compiler/src/ir/types.js';
import type { AccessNode } from '../../packages/compiler/src/ir/walk.js';
import type { InputValue, Launch } from '../../packages/format/src/formula.js';

export interface Listener {
  access?(node: AccessNode, index: number, inside: boolean, stored?: number): void;
  operation?(node: Extract<Expr, { kind: 'op' }>, operands: number[], result: number): void;
  assignment?(variable: Variable, value: number): void;
  check?(stmt: Stmt, passed: boolean): void;
}

/** Thrown to end the whole run. */
export const STOP = Symbol('stop');

const FUEL = 1500;

/** Arrays are only lengths: their contents are a function of the index. Gives whether every item ran to its end. */
export function trace(body: Block, values: readonly InputValue[], launch: Launch, listener: Listener): boolean {
  const variables = new Map<Variable, number>();
  let [id, pass, fuel] = [[0, 0, 0], 0, FUEL];
  const lengthOf = ({ array }: Pick<AccessNode, 'array'>) =>
    (array.values ?? (values[array.input!] as number[])).length;

  function access(node: AccessNode, stored?: number): number {
    const index = value(node.index);
    const inside = index >= 0 && index < lengthOf(node);
    listener.access?.(node, index, inside, stored);
    const content = inside ? (node.array.values?.[index] ?? [3, 0, -1, 7, 2 ** 31 - 1, 1][index % 6]) : -77;
    return node.array.element === 'u8' ? content & 255 : content;
  }

  function builtin({ name, dimension: d }: Extract<Expr, { kind: 'builtin' }>): number {
    const [size, localSize] = [launch.size[d], launch.localSize[d]];
    const [groupId, numGroups] = [Math.floor(id[d] / localSize), Math.ceil(size / localSize)];
    const known = {
      globalId: id[d],
      globalSize: size,
      localSize,
      localId: id[d] % localSize,
      groupId,
      numGroups,
      passId: pass,
    };
    return known[name as keyof typeof known];
  }

  function value(expr: Expr): number {
    if (expr.kind === 'const') return expr.value;
    if (expr.kind === 'variable') return variables.get(expr.variable)!;
    if (expr.kind === 'param') return values[expr.input] as number;
    if (expr.kind === 'length') return lengthOf(expr);
    if (expr.kind === 'builtin') return builtin(expr);
    if (expr.kind === 'load') return access(expr);
    if (expr.kind !== 'op') throw new Error(`Cannot evaluate a ${expr.kind}`);
    const operands = expr.args.map(value);
    const isUndefined = (expr.op === 'div' || expr.op === 'rem') && isInteger(expr.type) && operands[1] === 0;
    const result = isUndefined ? toType(-12345, expr.type) : evaluate(expr.op, operands, expr.type, expr.args[0].type)!;
    listener.operation?.(expr, operands, result);
    return result;
  }

  type Jump = Extract<Stmt, { kind: 'break' | 'continue' }> | undefined;

  function step(stmt: Stmt): Jump {
    const caught = (jump: Jump, kind: string) =>
      jump?.kind === kind && 'label' in stmt && jump.label === stmt.label ? undefined : jump;
    if (stmt.kind === 'let' || stmt.kind === 'assign') {
      variables.set(stmt.variable, value(stmt.value));
      listener.assignment?.(stmt.variable, variables.get(stmt.variable)!);
    } else if (stmt.kind === 'store') access(stmt, value(stmt.value));
    else if (stmt.kind === 'check') listener.check?.(stmt, value(stmt.condition) === 1);
    else if (stmt.kind === 'if') return run(value(stmt.condition) ? stmt.then : stmt.else);
    else if (stmt.kind === 'block') return caught(run(stmt.body), 'break');
    else if (stmt.kind === 'break' || stmt.kind === 'continue') return stmt;
    else if (stmt.kind === 'loop') {
      while (value(stmt.condition)) {
        if (fuel-- === 0) throw STOP;
        const jump = caught(run(stmt.body), 'continue') ?? run(stmt.update);
        if (jump) return caught(jump, 'break');
      }
    }
    return undefined;
  }

  function run(block: Block): Jump {
    for (const stmt of block) {
      const jump = step(stmt);
      if (jump) return jump;
    }
    return undefined;
  }

  try {
    for (; pass < launch.passes; pass++) {
      for (let y = launch.start[1]; y < launch.end[1]; y++) {
        for (let x = launch.start[0]; x < launch.end[0]; x++) {
          id = [x, y, 0];
          run(body);
        }
      }
    }
    return true;
  } catch (error) {
    if (error !== STOP) throw error;
    return false;
  }
}
