/**
 * Moves work on doubles to the host. What is the same for all items becomes a param, and a function of a byte or
 * of short loops' counters becomes a table. The host's arithmetic is JavaScript's, so results do not change.
 */
import { getOrAdd } from '../../../format/src/maps.js';
import { constant, convert, declare, int, isRead, load, op, plus, read, times, variable } from '../ir/build.js';
import { isComputedArray, type ComputedArray, type ComputedParam } from '../ir/computed.js';
import { constantTrips } from '../ir/loops.js';
import type { Block, BuiltinName, ElementType, Expr, IrArray, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { tabulator } from '../ir/tabulate.js';
import { ELEMENT_BYTES, isWord, rangeOf, type Interval } from '../ir/types.js';
import { arraysOf, assignedIn, mapBlocks, mapExprs, mapOperands, operandsOf } from '../ir/walk.js';
import { computationOf, dependsOnDispatch, entriesOf, nodesOf, type Closed, type Key } from './closed.js';
import { isDouble, isOnDoubles } from './doubles.js';
import { Signatures } from './signatures.js';
import { tidy } from './tidy.js';

const MOST_ENTRIES = 256;
/** Tables that depend on fields travel with each dispatch's parameters. */
const MOST_COMPUTED_BYTES = 2 ** 13;
/** Bounds the work of the compiler, and of the host at a dispatch. */
const MOST_NODES = 200;

export interface Precomputing {
  /** The builtins that the host knows. */
  readonly builtins: readonly BuiltinName[];
  /** Whether these nodes, the last of which gives the value, cost more than what would replace them. */
  readonly pays: (nodes: readonly Expr[], replacement: 'scalar' | 'table' | 'computed table') => boolean;
}

/** An expression's closed form, if it has one, and the expression with only its parts replaced. */
interface Found {
  readonly closed?: Closed;
  readonly byParts: () => Expr;
  /** It reads a variable whose value has been replaced already, if that pays. */
  readonly isReplaced?: boolean;
}

/** The closed forms of the mutable variables at one point. */
type State = Map<Variable, Closed>;

let lastParam = 0;

/** The range of a byte or of a field of bits. */
function smallRange(expr: Expr): Interval | undefined {
  if (!isWord(expr.type)) return undefined;
  if (expr.kind === 'load') return ELEMENT_BYTES[expr.array.element] === 1 ? rangeOf(expr.array.element) : undefined;
  if (expr.kind !== 'op') return undefined;
  if (expr.op === 'clampToByte') return rangeOf('u8');
  const last = expr.args.at(-1)!;
  if (last.kind !== 'const' || last.value < 0) return undefined;
  if (expr.op === 'and') return [0, last.value];
  if (expr.type !== 'u32') return undefined;
  if (expr.op === 'shr') return [0, ~0 >>> last.value];
  return expr.op === 'rem' && last.value > 0 ? [0, last.value - 1] : undefined;
}

function combine(node: Expr, operands: readonly (Closed | undefined)[]): Closed | undefined {
  if (!operands.every((operand) => operand !== undefined)) return undefined;
  const keys = [...new Set(operands.flatMap((operand) => operand.keys))];
  let next = 0;
  const expr = mapOperands(node, () => operands[next++].expr);
  return entriesOf(keys) <= MOST_ENTRIES && nodesOf(expr).size <= MOST_NODES ? { expr, keys } : undefined;
}

class Precomputer {
  isChanged = false;
  readonly #constants = new Map<Variable, Closed>();
  /** The forms that a variable was given in one statement, as opposed to a choice between branches. */
  readonly #assigned = new Set<Closed>();
  readonly #replacements = new Map<Closed, Expr | undefined>();
  readonly #signatures = new Signatures();
  readonly #scalars = new Map<string, Expr>();
  readonly #tables = new Map<string, IrArray>();
  #state: State = new Map();
  /** The keys that the current statement needs declared. A loop's condition has no place for any. */
  #head: StmtOf<'let'>[] | undefined;

  constructor(private readonly settings: Precomputing) {}

  block(block: Block): Block {
    const out = block.flatMap((stmt) => this.#stmt(stmt));
    const leaving = new Set(out.flatMap((stmt) => (stmt.kind === 'let' ? stmt.variable : [])));
    for (const [target, { keys }] of this.#state) {
      if (keys.some((key) => leaving.has(key.variable))) this.#state.delete(target);
    }
    return out;
  }

  #stmt(source: Stmt): Stmt[] {
    if (source.kind === 'loop') this.#forget(source);
    const head = (this.#head = source.kind === 'loop' ? undefined : []);
    let closed: Closed | undefined;
    const stmt = mapExprs(source, (root) => {
      const found = this.#find(root);
      closed = found.closed;
      return this.#replaced(found);
    });
    if (stmt.kind === 'let' || stmt.kind === 'assign') {
      const forms = stmt.variable.mutable ? this.#state : this.#constants;
      forms.delete(stmt.variable);
      if (closed) {
        forms.set(stmt.variable, closed);
        this.#assigned.add(closed);
      }
    }
    return [...(head ?? []), stmt.kind === 'if' ? this.#branch(stmt, closed) : this.#nested(stmt)];
  }

  #forget(stmt: Stmt): void {
    for (const target of assignedIn([stmt])) this.#state.delete(target);
  }

  #nested(source: Stmt): Stmt {
    const counted = source.kind === 'loop' ? source.count : undefined;
    const trips = counted && Math.abs(counted.step) === 1 && constantTrips(counted);
    let isBody = true;
    return mapBlocks(source, (inner) => {
      if (isBody && trips && trips <= MOST_ENTRIES && counted.from.kind === 'const') {
        const first = counted.from.value - (counted.step < 0 ? trips - 1 : 0);
        const key = { variable: counted.counter, first, count: trips };
        this.#state.set(key.variable, { expr: read(key.variable), keys: [key] });
      }
      isBody = false;
      const out = this.block(inner);
      this.#forget(source);
      return out;
    });
  }

  /** After a branch on a closed condition, a variable that is closed on both sides is a choice between them. */
  #branch(stmt: StmtOf<'if'>, condition: Closed | undefined): Stmt {
    const before = this.#state;
    const sides: State[] = [];
    const out = mapBlocks(stmt, (inner) => {
      this.#state = new Map(before);
      const side = this.block(inner);
      sides.push(this.#state);
      return side;
    });
    this.#state = new Map();
    for (const [target, first] of sides[0]) {
      const second = sides[1].get(target);
      const choice = op('select', stmt.condition, read(target), read(target));
      const merged = first === second ? first : combine(choice, [condition, first, second]);
      if (merged) this.#state.set(target, merged);
    }
    return out;
  }

  #find(expr: Expr): Found {
    const leaf = (closed: Closed | false | undefined): Found => ({ closed: closed || undefined, byParts: () => expr });
    const alone = { expr, keys: [] };
    switch (expr.kind) {
      case 'const':
      case 'param':
        return leaf(alone);
      case 'length':
        return leaf(expr.array.space === 'global' && alone);
      case 'builtin':
        return leaf(this.settings.builtins.includes(expr.name) && alone);
      case 'variable': {
        const closed = (expr.variable.mutable ? this.#state : this.#constants).get(expr.variable);
        return { ...leaf(closed), isReplaced: closed && this.#assigned.has(closed) };
      }
    }
    const operands = operandsOf(expr).map((operand) => this.#find(operand));
    const forms = operands.map((operand) => operand.closed);
    const isKnown = expr.kind === 'load' ? expr.array.space === 'constant' : expr.kind === 'op' && expr.op !== 'random';
    const closed = isKnown ? combine(expr, forms) : undefined;
    const byParts = (): Expr => {
      let next = 0;
      return mapOperands(expr, () => this.#replaced(operands[next++]));
    };
    if (!closed) return this.#asKey(byParts());
    // What follows the last double is cheap, and other passes may need to see it.
    const last = !isDouble(expr) && isOnDoubles(expr) && this.#replacementOf(closed);
    return last ? { closed: { ...closed, expr: last }, byParts: () => last } : { closed, byParts };
  }

  #asKey(expr: Expr): Found {
    const [first, last] = smallRange(expr) ?? [0, Infinity];
    if (!this.#head || last - first >= MOST_ENTRIES) return { byParts: () => expr };
    let target = this.#head.find(({ value }) => sameExpr(value, expr))?.variable;
    if (!target) {
      this.#head.push(declare((target = variable('', expr.type)), expr));
      this.#constants.set(target, { expr: read(target), keys: [{ variable: target, first, count: last - first + 1 }] });
    }
    return this.#find(read(target));
  }

  #replaced({ closed, byParts, isReplaced }: Found): Expr {
    return (closed && !isReplaced && isDouble(closed.expr) && this.#replacementOf(closed)) || byParts();
  }

  #replacementOf(closed: Closed): Expr | undefined {
    const replacement = getOrAdd(this.#replacements, closed, () => this.#newReplacement(closed));
    this.isChanged ||= replacement !== undefined;
    return replacement;
  }

  #newReplacement(closed: Closed): Expr | undefined {
    const { expr, keys } = closed;
    const { type } = expr;
    const nodes = [...nodesOf(expr)];
    const isComputed = nodes.some(dependsOnDispatch);
    const kind = keys.length === 0 ? 'scalar' : isComputed ? 'computed table' : 'table';
    if (!this.settings.pays(nodes, kind)) return undefined;
    const signature = this.#signatureOf(nodes, keys);
    if (kind === 'scalar') return getOrAdd(this.#scalars, signature, () => scalarOf(closed, isComputed));
    if (type === 'i64') return undefined;
    const isByte = type === 'bool' || (expr.kind === 'op' && expr.op === 'clampToByte');
    const table = getOrAdd(this.#tables, signature, () => tableOf(closed, isByte ? 'u8' : type, isComputed));
    const value = load(table, indexOf(keys), true);
    return type === 'bool' ? op('ne', value, int(0)) : value;
  }

  /** The same for one function of different keys, such as each channel of a pixel. */
  #signatureOf(nodes: readonly Expr[], keys: readonly Key[]): string {
    const texts = nodes.map((node) => {
      const at = keys.findIndex((key) => isRead(node, key.variable));
      if (at >= 0) return `key ${node.type} ${at} ${keys[at].first} ${keys[at].count}`;
      return `${this.#signatures.ofNode(node)} ${operandsOf(node)
        .map((operand) => nodes.indexOf(operand))
        .join()}`;
    });
    return texts.join(';');
  }
}

function indexOf(keys: readonly Key[]): Expr {
  const offsets = keys.map((key) => plus(convert(read(key.variable), 'i32'), int(-key.first)));
  return offsets.reduce((index, offset, i) => plus(times(index, keys[i].count), offset));
}

function tableOf(closed: Closed, element: ElementType, isComputed: boolean): IrArray {
  const shape = { name: 'table', space: 'constant', element, length: int(entriesOf(closed.keys)) } as const;
  if (isComputed) return { ...shape, computation: computationOf(closed, element) } satisfies ComputedArray as IrArray;
  let values: readonly number[] | undefined;
  // Most tables are of values on the way to another, and are dropped unread.
  return {
    ...shape,
    get values() {
      return (values ??= tabulator(computationOf(closed, element))());
    },
  };
}

function scalarOf(closed: Closed, isComputed: boolean): Expr {
  const { type } = closed.expr;
  const computation = computationOf(closed, 'f64');
  if (!isComputed) return constant(type, tabulator(computation)()[0]);
  return { kind: 'param', type, input: --lastParam, name: 'computed', computation } satisfies ComputedParam as Expr;
}

function computedBytes(body: Block): number {
  const sizes = arraysOf(body)
    .filter(isComputedArray)
    .map(({ element, length }) => ELEMENT_BYTES[element] * (length?.kind === 'const' ? length.value : 0));
  return sizes.reduce((a, b) => a + b, 0);
}

export function precompute(body: Block, settings: Precomputing): Block {
  const precomputer = new Precomputer(settings);
  const rewritten = precomputer.block(body);
  if (!precomputer.isChanged) return body;
  const result = tidy(rewritten);
  if (computedBytes(result) <= Math.max(MOST_COMPUTED_BYTES, computedBytes(body))) return result;
  const pays: Precomputing['pays'] = (nodes, kind) => kind !== 'computed table' && settings.pays(nodes, kind);
  return precompute(body, { ...settings, pays });
}
