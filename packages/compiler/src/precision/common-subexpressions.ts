/** Common subexpression elimination for doubles. A driver cannot do it, once it has inlined their branches. */
import { declare, read, variable } from '../ir/build.js';
import { changedBy, changedIn, placesRead, type Location } from '../ir/effects.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { mapBlocks, mapExprs, mapOperands, operandsOf } from '../ir/walk.js';
import { Signatures } from './signatures.js';
import { isOnDoubles } from './doubles.js';
import { tidy } from './tidy.js';

export function shareCommon(body: Block): Block {
  const signatures = new Signatures();
  const versions = new Map<Location, number>();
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
      const expr = mapOperands(source, replace);
      if (!isOnDoubles(expr)) return expr;
      const key = keyOf(expr);
      isChanged ||= held.has(key);
      if (!held.has(key)) {
        const value = variable('', expr.type);
        out.push(declare(value, expr));
        held.set(key, read(value));
      }
      return held.get(key)!;
    }

    for (const source of block) {
      if (source.kind === 'loop') change(changedIn([source]));
      const stmt = source.kind === 'loop' ? source : mapExprs(source, replace);
      out.push(mapBlocks(stmt, (inner) => visit(inner, held)));
      change([changedBy(stmt) ?? []].flat());
    }
    return out;
  }

  const shared = visit(body, new Map());
  return isChanged ? tidy(shared) : body;
}
