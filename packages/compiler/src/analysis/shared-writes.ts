/** Finds elements that all items write without an atomic, as in `total[0] += x`. */
import type { Block, Expr, IrArray, IrKernel, Label, Variable } from '../ir/nodes.js';
import { declaredBy, operandsOf } from '../ir/walk.js';
import type { Problem } from '../lower/problems.js';

/** What a value depends on: an id itself, data that differs by item, and the arrays that it was read from. */
type Source = 'id' | 'data' | IrArray;
type Sources = ReadonlySet<Source>;

const NONE: Sources = new Set();

function union(a: Sources, b: Sources): Sources {
  return [...b].every((source) => a.has(source)) ? a : new Set([...a, ...b]);
}

const varies = (sources: Sources): boolean => sources.has('id') || sources.has('data');

export function sharedWrites(kernel: IrKernel): Problem[] {
  const held = new Map<Variable | IrArray | Label, Sources>();
  const problems = new Map<string, Problem>();
  let grew: boolean;

  function taint(holder: Variable | IrArray | Label, sources: Sources): void {
    const before = held.get(holder) ?? NONE;
    const after = union(before, sources);
    grew ||= after !== before;
    held.set(holder, after);
  }

  function sourcesOf(expr: Expr): Sources {
    if (expr.kind === 'variable') return held.get(expr.variable) ?? NONE;
    if (expr.kind === 'builtin') return ['globalId', 'localId', 'groupId'].includes(expr.name) ? new Set(['id']) : NONE;
    if (expr.kind === 'op' && expr.op === 'random') return new Set(['data']);
    const operands = operandsOf(expr).map(sourcesOf).reduce(union, NONE);
    if (expr.kind !== 'load') return operands;
    if (expr.array.space === 'private') return union(operands, held.get(expr.array) ?? NONE);
    return new Set(varies(operands) || expr.array.space === 'group' ? ['data', expr.array] : [expr.array]);
  }

  /** `open` are the labels around the block. Each holds what decides whether an item jumps to it. */
  function visit(block: Block, guards: Sources, open: readonly Label[]): void {
    for (const stmt of block) {
      const control = open.reduce((all, label) => union(all, held.get(label) ?? NONE), guards);
      if (stmt.kind === 'let') taint(stmt.variable, sourcesOf(stmt.value));
      else if (stmt.kind === 'assign') taint(stmt.variable, union(sourcesOf(stmt.value), control));
      else if (stmt.kind === 'break' || stmt.kind === 'continue') taint(stmt.label, control);
      else if (stmt.kind === 'block') visit(stmt.body, guards, [...open, stmt.label]);
      else if (stmt.kind === 'loop')
        visit([...stmt.body, ...stmt.update], union(guards, sourcesOf(stmt.condition)), [...open, stmt.label]);
      else if (stmt.kind === 'if') visit([...stmt.then, ...stmt.else], union(guards, sourcesOf(stmt.condition)), open);
      else if (stmt.kind === 'store') {
        const { array, at } = stmt;
        const [index, value] = [sourcesOf(stmt.index), sourcesOf(stmt.value)];
        if (array.space === 'private') taint(array, [index, value, control].reduce(union));
        // A flag that some items raise is no update, and neither is a value that all agree on.
        const isUpdate = value.has(array) || (varies(value) && (control.has(array) || !varies(control)));
        if (at && array.space === 'global' && isUpdate && !varies(index) && !control.has('id')) {
          problems.set(`${at.file}:${at.line}:${at.column}`, { reason: 'shared-write', subject: array.name, site: at });
        }
      }
      // An atomic's result tells items apart as an id does.
      else for (const result of declaredBy(stmt)) taint(result, new Set(['id']));
    }
  }

  do {
    grew = false;
    problems.clear();
    visit(kernel.body, NONE, []);
  } while (grew);
  return [...problems.values()];
}
