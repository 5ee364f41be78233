/** Keeps the statements that have an effect, and those that they need. A loop always stays, since it may not end. */
import { pushTo } from '../../../format/src/maps.js';
import type { Block, IrArray, Stmt, Variable } from '../ir/nodes.js';
import { blocksOf, declaredBy, exprsOf, mapBlocks, orUnchanged, visitExpr } from '../ir/walk.js';
import { isKept, type Settings } from './shared.js';

/** A statement in its place. */
interface Entry {
  readonly stmt: Stmt;
  readonly parent?: Entry;
}

export function removeDeadCode(body: Block, settings: Pick<Settings, 'keepNames'> = { keepNames: false }): Block {
  /** For each variable and private array that the body declares, the statements that give it values. */
  const sources = new Map<Variable | IrArray, Entry[]>();
  const needed = new Set<Entry>();
  const used = new Set<Variable | IrArray>();

  function record(entry: Entry): void {
    const { stmt } = entry;
    if (stmt.kind === 'let' || stmt.kind === 'loadVector' || stmt.kind === 'subgroup') {
      for (const variable of declaredBy(stmt)) {
        pushTo(sources, variable, entry);
        if (isKept(variable, settings)) use(variable);
      }
    } else if (stmt.kind === 'allocate') {
      pushTo(sources, stmt.array, entry);
      if (settings.keepNames) use(stmt.array);
    } else if (stmt.kind === 'assign' || stmt.kind === 'store') {
      const target = stmt.kind === 'assign' ? stmt.variable : stmt.array;
      if (sources.has(target) && !used.has(target)) pushTo(sources, target, entry);
      else needed.add(entry);
    } else if (stmt.kind !== 'if' && stmt.kind !== 'block' && stmt.kind !== 'comment') {
      needed.add(entry);
    }
    for (const block of blocksOf(stmt)) for (const inner of block) record({ stmt: inner, parent: entry });
  }

  function use(target: Variable | IrArray): void {
    if (used.has(target)) return;
    used.add(target);
    for (const entry of sources.get(target) ?? []) needed.add(entry);
  }

  for (const stmt of body) record({ stmt });
  const live = new Set<Stmt>();
  for (const { stmt, parent } of needed) {
    live.add(stmt);
    if (parent) needed.add(parent);
    if ('array' in stmt) use(stmt.array);
    for (const root of exprsOf(stmt)) {
      visitExpr(root, (expr) => {
        if (expr.kind === 'variable') use(expr.variable);
        else if (expr.kind === 'load') use(expr.array);
      });
    }
  }

  function trim(stmt: Stmt): Stmt {
    const unread = stmt.kind === 'atomic' && stmt.result && !used.has(stmt.result) && !isKept(stmt.result, settings);
    return unread && !stmt.result.mutable ? { ...stmt, result: undefined } : mapBlocks(stmt, sweep);
  }

  function sweep(block: Block): Block {
    const kept = block.filter((stmt) => live.has(stmt) || stmt.kind === 'comment');
    return orUnchanged(block, kept.every((stmt) => stmt.kind === 'comment') ? [] : kept.map(trim));
  }

  return sweep(body);
}
