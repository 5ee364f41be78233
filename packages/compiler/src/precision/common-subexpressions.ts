/** Common subexpression elimination, where a driver cannot do it: as for doubles, once it has inlined their branches. */
import { getOrAdd } from '../../../format/src/maps.js';
import { declare, read, variable } from '../ir/build.js';
import { changedBy, changedIn, placesRead, type Location } from '../ir/effects.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { mapBlocks, mapExprs, mapOperands, operandsOf } from '../ir/walk.js';
import { Signatures } from './signatures.js';
import { isOnDoubles } from './doubles.js';
import { tidy } from './tidy.js';

export function shareCommon(body: Block, isWorthSharing = isOnDoubles): Block {
  const signatures = new Signatures();
  const versions = new Map<Location, number>();
  /** Immutable variables that only name another. */
  const aliases = new Map<Variable, Expr>();
  let [lastWrites, isChanged] = [0, false];

  function change(places: Iterable<Location>): void {
    for (const place of places) versions.set(place, ++lastWrites);
  }

  const keyOf = (expr: Expr): string =>
    `${signatures.ofNode(expr)} ${placesRead(expr)
      .map((place) => versions.get(place))
      .join()}(${operandsOf(expr).map(keyOf).join()})`;

  function visit(block: Block, outer: ReadonlyMap<string, Expr>): Block {
    const held = new Map(outer);
    const out: Stmt[] = [];

    function replace(source: Expr): Expr {
      if (source.kind === 'variable') return aliases.get(source.variable) ?? source;
      const expr = mapOperands(source, replace);
      if (!isWorthSharing(expr)) return expr;
      const key = keyOf(expr);
      isChanged ||= held.has(key);
      return getOrAdd(held, key, () => {
        const value = variable('', expr.type);
        out.push(declare(value, expr));
        return read(value);
      });
    }

    for (const source of block) {
      if (source.kind === 'loop') change(changedIn([source]));
      const stmt = source.kind === 'loop' ? source : mapExprs(source, replace);
      if (
        stmt.kind === 'let' &&
        !stmt.variable.mutable &&
        stmt.value.kind === 'variable' &&
        !stmt.value.variable.mutable
      )
        aliases.set(stmt.variable, stmt.value);
      out.push(mapBlocks(stmt, (inner) => visit(inner, held)));
      change([changedBy(stmt) ?? []].flat());
    }
    return out;
  }

  const shared = visit(body, new Map());
  return isChanged ? tidy(shared) : body;
}
