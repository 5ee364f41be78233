/**
 * Where items share a minimum or a maximum, the adjoint belongs to the first offer that equals the result. A kernel of
 * three passes finds it: the result, the first item to offer it, and that item's first such offer. Being one program, it
 * computes the same bits each time. For the reverse, that offer is then a plain store, and the others do nothing.
 */
import {
  allOf,
  assign,
  builtin,
  constant,
  convert,
  declare,
  int,
  load,
  named,
  op,
  read,
  store,
  variable,
  when,
} from '../ir/build.js';
import type { Atomic, Block, Expr, IrArray, Stmt } from '../ir/nodes.js';
import { rewriteStmts, someStmt } from '../ir/walk.js';
import { prune } from './liveness.js';
import { writtenBy, type Place } from './places.js';
import type { Sources } from './sources.js';

export const CONTEST_PASSES = 3;

interface Contest {
  /** The array as it was before the call. An offer that only equals that does not win. */
  readonly before: IrArray;
  /** The complement of the winning item's number, and the number of its offer. */
  readonly winners: IrArray;
  readonly offers: IrArray;
}

export interface Extremes {
  readonly body: Block;
  /** It is missing if passes would disturb each other, because the offers depend on what the items store. */
  readonly contest: Block | undefined;
}

export function withWinners(
  body: Block,
  active: ReadonlySet<Place>,
  item: Expr,
  sources: Sources,
): Extremes | undefined {
  const isOffer = (stmt: Stmt): stmt is Atomic =>
    stmt.kind === 'atomic' && (stmt.op === 'min' || stmt.op === 'max') && !stmt.result && active.has(stmt.array);
  if (!someStmt(body, isOffer)) return undefined;

  const contests = new Map<IrArray, Contest>();
  function contestOf(array: IrArray): Contest {
    const memory = sources.memoryOf(array)!;
    const cells = (name: string): IrArray =>
      sources.scratch(name, 'u32', { id: `${name} ${memory}`, length: { memory }, isCleared: true });
    if (!contests.has(array)) {
      const before = sources.array(array.name, array.element, sources.of(array)!);
      contests.set(array, { before, winners: cells('winners'), offers: cells('offers') });
    }
    return contests.get(array)!;
  }

  const own = op('not', convert(item, 'u32'));
  const count = variable('offer', 'u32', true);
  const rewritten = (replace: (offer: Atomic, contest: Contest, isOwn: Expr) => Block): Block => [
    declare(count, constant('u32', 0)),
    ...rewriteStmts(body, (stmt) => {
      if (!isOffer(stmt)) return stmt;
      const head: Stmt[] = [assign(count, op('add', read(count), constant('u32', 1)))];
      const offer = { ...stmt, index: named('', stmt.index, head), operands: [named('', stmt.operands[0], head)] };
      const contest = contestOf(stmt.array);
      return [...head, ...replace(offer, contest, op('eq', load(contest.winners, offer.index, offer.inBounds), own))];
    }),
  ];

  const passes = rewritten((offer, { before, winners, offers }, isOwn) => {
    const { array, index, inBounds } = offer;
    const [value] = offer.operands;
    const isPass = (pass: number): Expr => op('eq', builtin('passId'), int(pass));
    const wins = op(
      'and',
      op('eq', value, load(array, index, inBounds)),
      op('ne', value, load(before, index, inBounds)),
    );
    const isFirst = op('eq', load(offers, index, inBounds), constant('u32', 0));
    const claim: Stmt = { ...offer, op: 'max', array: winners, operands: [own] };
    const note = when(allOf([isOwn, isFirst]), [store(offers, index, read(count), inBounds)]);
    return [when(isPass(0), [offer], [when(wins, [when(isPass(1), [claim], [note])])])];
  });
  const results = [...contests.values()].flatMap(({ winners, offers }) => [winners, offers]);
  const contest = prune(passes, [...results, ...contests.keys()]).body;
  const isRepeatable = [...writtenBy(contest)].every((array) => contests.has(array) || results.includes(array));

  const stores = rewritten(({ array, index, inBounds, operands }, { offers }, isOwn) => [
    when(op('and', isOwn, op('eq', load(offers, index, inBounds), read(count))), [
      store(array, index, operands[0], inBounds),
    ]),
  ]);
  return { body: stores, contest: isRepeatable ? contest : undefined };
}
