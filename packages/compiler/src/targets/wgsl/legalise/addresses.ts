/**
 * Rewrites each access to an IR array as accesses to the WGSL array that holds it, and each value that
 * the host supplies as a parameter. No access leaves its array, with or without the device's own guards:
 * an unproven load is clamped, and an unproven store or atomic is skipped.
 */
import { isShared, Sources } from '../../../analysis/sharing/sources.js';
import {
  assign,
  atomic,
  constant,
  convert,
  declare,
  int,
  isConstant,
  load,
  named,
  op,
  read,
  store,
  typedOp,
  variable,
  when,
} from '../../../ir/build.js';
import type { Access, Atomic, Block, Expr, IrArray, Stmt, StmtOf } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../../ir/types.js';
import { mapExprs, rewriteExpr, rewriteStmts, visitStmts } from '../../../ir/walk.js';
import type { Context } from './context.js';
import { rewriteWithFunctions } from './functions.js';
import { laneAt, lanesOf, storeLanes, storeLaneWhole, updateLane, widen } from './lanes.js';
import { type Place, Places } from './places.js';
import { retry, type WordAtomic } from './retry.js';
import { reinterpret, toWords, uint } from '../../../ir/bits.js';

const plus = (a: Expr, b: Expr): Expr => (isConstant(b, 0) ? a : op('add', a, convert(b, a.type)));

export function resolveAddresses(body: Block, context: Context): Block {
  const scattered = scatteredStores(body, ({ element }) => ELEMENT_BYTES[element] < 4);
  const addresses = new Addresses(new Places(body, context), context, scattered);
  return rewriteWithFunctions(body, (block) => rewriteStmts(block, (stmt) => addresses.stmt(stmt)));
}

/** The stores into the arrays that `takes` accepts whose index comes from data, so that several items may hit one element. */
export function scatteredStores(body: Block, takes: (array: IrArray) => boolean): Set<Stmt> {
  const stores: StmtOf<'store'>[] = [];
  visitStmts(body, (stmt) => stmt.kind === 'store' && isShared(stmt.array) && takes(stmt.array) && stores.push(stmt));
  const sources =
    stores.length > 0
      ? new Sources(
          body,
          () => false,
          () => false,
        )
      : undefined;
  // The ids are a thread's by now, so an item's own element of a table looks like one that all read.
  return new Set(stores.filter(({ index }) => sources!.of(index).has('data') || sources!.of(index).has('table')));
}

class Addresses {
  constructor(
    private readonly places: Places,
    private readonly context: Context,
    private readonly scattered: ReadonlySet<Stmt>,
  ) {}

  stmt(source: Stmt): Stmt | Block {
    const stmt = mapExprs(source, (root) => rewriteExpr(root, (expr) => this.expr(expr)));
    switch (stmt.kind) {
      case 'allocate':
        return { ...stmt, array: this.places.of(stmt.array).storage };
      case 'store':
        return this.store(stmt, stmt.value, this.scattered.has(source));
      case 'atomic':
        return this.atomic(stmt);
      case 'loadVector':
        return this.loadVector(stmt);
      case 'storeVector':
        return this.storeVector(stmt);
      default:
        return stmt;
    }
  }

  private expr(expr: Expr): Expr {
    const { context } = this;
    const { type } = expr;
    if (expr.kind === 'load') return this.load(expr);
    if (expr.kind === 'length') return this.places.lengthOf(expr.array);
    if (expr.kind === 'param') return context.parameter(expr.name, { kind: 'scalar', input: expr.input, type });
    if (expr.kind !== 'builtin') return expr;
    const { name: kind, dimension } = expr;
    if (kind === 'passId' || kind === 'seed') return context.parameter(kind, { kind, type });
    if (kind !== 'globalSize' && kind !== 'start' && kind !== 'end') return expr;
    const size = kind === 'globalSize' && context.request.shape.size;
    return size ? int(size[dimension]) : context.parameter(`${kind}${dimension}`, { kind, dimension, type });
  }

  /** A constant index is never trusted: WGSL rejects a bad one even where it cannot run. */
  private isProven({ index, inBounds }: Access, { count }: Place): boolean {
    if (index.kind !== 'const') return inBounds === true;
    return index.value >= 0 && (count.kind === 'const' ? index.value < count.value : inBounds === true);
  }

  private relative({ index }: Access, { first }: Place): Expr {
    return first ? op('sub', index, first) : index;
  }

  /** Threads that pad a group may load what no item does, so a load from a window is always clamped. */
  private clamped(access: Access, place: Place): Expr {
    const position = this.relative(access, place);
    return this.isProven(access, place) && !place.first ? position : op('min', convert(position, 'u32'), place.last);
  }

  private guarded(access: Access, place: Place, work: (position: Expr) => Block): Block {
    const position = this.relative(access, place);
    if (this.isProven(access, place)) return work(position);
    const safe = position.kind === 'const' ? this.clamped(access, place) : position;
    return [when(op('below', position, place.count), work(safe))];
  }

  private load(access: Access): Expr {
    const place = this.places.of(access.array);
    return valueAt(access, place, this.clamped(access, place));
  }

  private store(access: Access, value: Expr, isScattered = false): Block {
    const place = this.places.of(access.array);
    const { storage, bytes, base } = place;
    return this.guarded(access, place, (position) => {
      if (isScattered) return storeLaneWhole(storage, bytes, plus(position, base), value);
      if (bytes < 4) return storeLanes(storage, bytes, plus(position, base), [value]);
      if (bytes > ELEMENT_BYTES[storage.element]) {
        const [start, whole] = [variable('word', position.type), variable('', value.type)];
        const words = toWords(read(whole)).map((word, i) => store(storage, plus(read(start), int(i)), word));
        return [declare(start, firstWord(place, position)), declare(whole, value), ...words];
      }
      const kept = ELEMENT_BYTES[access.array.element] < 4 ? widen(value, uint(0), access.array.element) : value;
      return [store(storage, plus(position, base), reinterpret(kept, valueType(storage.element)))];
    });
  }

  private laneAtomic(stmt: Atomic, place: Place): Block {
    const { result } = stmt;
    const work = this.guarded(stmt, place, (position) => {
      const lane = updateLane(stmt, place.storage, plus(position, place.base), this.places.onlyAddsTo(stmt.array));
      return result ? [...lane.work, assign(result, lane.old)] : lane.work;
    });
    return result ? [declare(result, int(0)), ...work] : work;
  }

  private atomic(stmt: WordAtomic): Block {
    const place = this.places.of(stmt.array);
    if (place.bytes < 4) return this.laneAtomic(stmt, place);
    const type = valueType(place.storage.element);
    const { result, operands } = stmt;
    const isDirect =
      result?.type === type && operands.every((operand) => operand.type === type) && this.isProven(stmt, place);
    const old = isDirect ? result : variable('old', type);
    const perform = (position: Expr): Block => {
      const index =
        stmt.half === undefined ? plus(position, place.base) : plus(firstWord(place, position), int(stmt.half));
      const cell = { array: place.storage, index };
      if ((stmt.op !== 'min' && stmt.op !== 'max') || operands[0].type === type) {
        const words = operands.map((operand) => reinterpret(operand, type));
        return [atomic(stmt.op, cell, words, result && old)];
      }
      // A signed array that shares its binding, whose words are unsigned.
      const [word, value] = [variable('cell', cell.index.type), variable('', 'i32')];
      const update = (bits: Expr): Expr =>
        convert(op(stmt.op as 'min' | 'max', convert(bits, 'i32'), read(value)), type);
      return [
        declare(word, cell.index),
        declare(value, operands[0]),
        ...retry({ ...cell, index: read(word) }, old, update),
      ];
    };
    if (!result || isDirect) return this.guarded(stmt, place, perform);
    const value = reinterpret(read(old), result.type);
    if (this.isProven(stmt, place)) return [...this.guarded(stmt, place, perform), declare(result, value)];
    const work = this.guarded(stmt, place, (position) => [...perform(position), assign(result, value)]);
    return [declare(result, constant(result.type, 0)), ...work];
  }

  private loadVector(stmt: StmtOf<'loadVector'>): Block {
    const place = this.places.of(stmt.array);
    const { results } = stmt;
    if (!takesVectors(place)) {
      return results.map((result, i) => declare(result, this.load({ ...stmt, index: plus(stmt.index, int(i)) })));
    }
    if (place.bytes > 4) return [0, 2].flatMap((first) => this.loadPair(stmt, first, place));
    const clamped = this.clamped(stmt, place);
    const start = plus(clamped === stmt.index ? clamped : op('and', clamped, uint(-results.length)), place.base);
    if (place.bytes < 4) {
      const { head, values } = lanesOf(place.storage, stmt.array.element, start);
      return [...head, ...results.map((result, i) => declare(result, values[i]))];
    }
    const type = valueType(place.storage.element);
    if (type === results[0].type) return [{ ...stmt, array: place.storage, index: start }];
    const words = results.map(() => variable('', type));
    return [
      { ...stmt, array: place.storage, index: start, results: words },
      ...results.map((result, i) => declare(result, reinterpret(read(words[i]), result.type))),
    ];
  }

  /** Two doubles, from one vector of words. */
  private loadPair(stmt: StmtOf<'loadVector'>, first: number, place: Place): Block {
    const index = plus(stmt.index, int(first));
    const clamped = this.clamped({ ...stmt, index }, place);
    const start = firstWord(place, clamped === index ? index : op('and', clamped, uint(~1)));
    const words = [0, 1, 2, 3].map(() => variable('', 'u32'));
    const doubleAt = (i: number): Expr => typedOp('fromWords', 'f64', read(words[2 * i + 1]), read(words[2 * i]));
    return [
      { ...stmt, array: place.storage, index: start, results: words },
      ...[0, 1].map((i) => declare(stmt.results[first + i], doubleAt(i))),
    ];
  }

  private storeVector(stmt: StmtOf<'storeVector'>): Block {
    const place = this.places.of(stmt.array);
    const { storage, bytes } = place;
    const canBeGuarded = bytes === 4 && !place.first && stmt.index.kind !== 'const';
    if (!takesVectors(place) || !(this.isProven(stmt, place) || canBeGuarded)) {
      return storesOf(stmt, (index, value) => this.store({ ...stmt, index }, value));
    }
    if (bytes > 4) {
      const head: Stmt[] = [];
      const word = named('word', firstWord(place, this.relative(stmt, place)), head);
      const words = stmt.values.flatMap((value) => toWords(named('', value, head)));
      const pairAt = (i: number): Stmt => ({
        ...stmt,
        array: storage,
        index: plus(word, int(i)),
        values: words.slice(i, i + 4),
      });
      return [...head, pairAt(0), pairAt(4)];
    }
    if (bytes < 4) return storeLanes(storage, bytes, plus(this.relative(stmt, place), place.base), stmt.values);
    const values = stmt.values.map((value) => reinterpret(value, valueType(storage.element)));
    return this.guarded(stmt, place, (at) => [{ ...stmt, array: storage, index: plus(at, place.base), values }]);
  }
}

/** A vector store as stores of its elements, after all its operands are evaluated. */
export function storesOf({ index, values }: StmtOf<'storeVector'>, each: (index: Expr, value: Expr) => Block): Block {
  const operands = [index, ...values];
  const copies = operands.map(({ type }) => variable('', type));
  const [start, ...held] = copies.map(read);
  const stores = held.flatMap((value, i) => each(plus(start, int(i)), value));
  return [...copies.map((copy, i) => declare(copy, operands[i])), ...stores];
}

const takesVectors = ({ aligned, bytes, storage }: Place): boolean =>
  aligned && (bytes <= 4 || storage.element === 'u32');

function firstWord({ base }: Place, position: Expr): Expr {
  return plus(op('mul', position, constant(position.type, 2)), base);
}

function valueAt({ array }: Access, place: Place, position: Expr): Expr {
  const { storage, bytes, base } = place;
  if (bytes < 4) {
    const { word, shift } = laneAt(plus(position, base), bytes);
    return widen(load(storage, word), shift, array.element);
  }
  if (bytes > ELEMENT_BYTES[storage.element]) {
    const start = firstWord(place, position);
    return typedOp('fromWords', 'f64', load(storage, plus(start, int(1))), load(storage, start));
  }
  return reinterpret(load(storage, plus(position, base)), valueType(array.element));
}
