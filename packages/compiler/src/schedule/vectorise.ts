/**
 * Joins loads, or stores, of neighbouring elements into one access of four, or else of two, as a complex number is.
 * A vector must start at a multiple of its width, which the index's affine form has to show.
 */
import { AffineAnalysis, termsDivisibleBy, termsKey } from '../analysis/affine.js';
import { declare, int, load, plus, read, variable } from '../ir/build.js';
import type { Access, Block, Expr, IrArray, Stmt, Store, Variable } from '../ir/nodes.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import {
  type AccessNode,
  exprsOf,
  mapBlocks,
  mapExprs,
  mapOperands,
  someStmt,
  visitAccesses,
  visitExpr,
  writes,
} from '../ir/walk.js';
import { LastWrites } from '../loops/last-writes.js';
import type { GpuContext } from './context.js';
import { listNames, type Memory, type Outcome } from '../loops/context.js';
import { jumpsOut } from '../ir/loops.js';

/** An element's vector and its lane there. */
interface Slot {
  /** Equal for indexes that differ by a constant. */
  readonly line: string;
  readonly vector: number;
  readonly lane: number;
}

const WORD_BYTES = 4;

export function takesVectors(array: IrArray, memory: Memory): boolean {
  return array.space === 'group' ? ELEMENT_BYTES[array.element] <= 4 : memory.factsOf(array)?.vectors === true;
}

class Vectoriser {
  readonly loaded = new Set<IrArray>();
  readonly stored = new Set<IrArray>();
  readonly #affine: AffineAnalysis;
  readonly #numbers = new Map<IrArray, number>();
  readonly #writes: AccessNode[] = [];
  readonly #scalar = new Set<IrArray>();
  readonly #lanes: readonly number[];

  constructor(
    body: Block,
    private readonly memory: Memory,
    private readonly width: 2 | 4,
  ) {
    this.#lanes = Array.from({ length: width }, (_, lane) => lane);
    this.#affine = new AffineAnalysis(body, memory.isFixed);
    visitAccesses(body, (access) => {
      const { kind, array } = access;
      if (writes(access)) this.#writes.push(access);
      if (!this.#numbers.has(array)) this.#numbers.set(array, this.#numbers.size);
      // A store to one component of a vector in group memory is slow, and drivers join such loads by themselves.
      if (kind === 'atomic' || (kind === 'store' && array.space === 'group')) this.#scalar.add(array);
      // An array has vectors of one width, and only words are worth joining in twos.
      const takesPairs = array.space === 'global' && ELEMENT_BYTES[array.element] === WORD_BYTES;
      if (width === 2 && (!takesPairs || kind === 'loadVector' || kind === 'storeVector')) this.#scalar.add(array);
    });
  }

  block(block: Block): Block {
    const inner = block.map((stmt) =>
      stmt.kind === 'loop' ? { ...stmt, body: this.block(stmt.body) } : mapBlocks(stmt, (each) => this.block(each)),
    );
    // Stores go first, while every index is still one that the affine analysis knows.
    return this.#joinLoads(this.#joinStores(inner));
  }

  #slotOf({ array, index, inBounds }: Access, stamp: number): Slot | undefined {
    if (!takesVectors(array, this.memory) || this.#scalar.has(array)) return undefined;
    // Otherwise a bad index could reach what follows the array's end.
    if (!inBounds && !this.memory.factsOf(array)?.wholeVectors) return undefined;
    const form = this.#affine.formOf(index);
    if (!termsDivisibleBy(form, this.width)) return undefined;
    const line = `${this.#numbers.get(array)} ${termsKey(form)} ${stamp}`;
    return { line, vector: Math.floor(form.constant / this.width), lane: form.constant & (this.width - 1) };
  }

  /** Calls `visit` for each statement, with a way to find the slots of its loads. */
  #walk(block: Block, visit: (stmt: Stmt, slotOf: (expr: Expr) => Slot | undefined) => void): void {
    const lastWrites = new LastWrites(this.memory, this.#affine);
    for (const stmt of block) {
      const runsOnce = stmt.kind !== 'loop';
      visit(stmt, (expr) =>
        runsOnce && expr.kind === 'load' ? this.#slotOf(expr, lastWrites.stamp(expr)) : undefined,
      );
      lastWrites.pass(stmt);
    }
  }

  #joinLoads(block: Block): Block {
    const keyOf = ({ line, vector }: Slot): string => `${line} ${vector}`;
    const lanes = new Map<string, Set<number>>();
    this.#walk(block, (stmt, slotOf) => {
      for (const root of exprsOf(stmt)) {
        visitExpr(root, (expr) => {
          const slot = slotOf(expr);
          if (slot) lanes.set(keyOf(slot), (lanes.get(keyOf(slot)) ?? new Set<number>()).add(slot.lane));
        });
      }
    });

    const vectors = new Map<string, Variable[]>();
    const out: Stmt[] = [];
    this.#walk(block, (stmt, slotOf) => {
      const replace = (expr: Expr): Expr => {
        const slot = slotOf(expr);
        if (!slot || expr.kind !== 'load' || lanes.get(keyOf(slot))!.size < 2) return mapOperands(expr, replace);
        let results = vectors.get(keyOf(slot));
        if (!results) {
          const { array, inBounds, type } = expr;
          results = this.#lanes.map(() => variable(array.name, type));
          out.push({ kind: 'loadVector', array, index: plus(replace(expr.index), int(-slot.lane)), inBounds, results });
          vectors.set(keyOf(slot), results);
          this.loaded.add(array);
        }
        return read(results[slot.lane]);
      };
      out.push(mapExprs(stmt, replace));
    });
    return out;
  }

  /** How many lanes of a vector its stores must fill. A narrow element that no item stores can be written back as it is. */
  #lanesToFill(array: IrArray): number {
    const isNarrow = ELEMENT_BYTES[array.element] < 4 && this.memory.factsOf(array)?.wholeVectors;
    if (!isNarrow) return this.width;
    const stored = new Set<number>();
    for (const write of this.#writes.filter((each) => this.memory.mayOverlap(each.array, array))) {
      const slot = write.kind === 'store' && write.array === array && write.inBounds && this.#slotOf(write, 0);
      if (!slot) return this.width;
      stored.add(slot.lane);
    }
    return stored.size;
  }

  /** The positions of stores that fill a vector, by lane. All of them can safely move to the last. */
  #findVectors(block: Block): Map<number, number>[] {
    const lastWrites = new LastWrites(this.memory, this.#affine);
    const complete: Map<number, number>[] = [];
    let open: (Slot & { array: IrArray; positions: Map<number, number>; lanes: number })[] = [];
    block.forEach((stmt, position) => {
      // Inside any other statement, an index may have changed by the time that it is used.
      const isSimple = stmt.kind === 'store' || stmt.kind === 'let' || stmt.kind === 'assign';
      // A load at a bad index reaches some other element. A store at one is skipped, with the rest of its vector.
      const isExact = (access: Access): boolean =>
        access.inBounds || (access === stmt && ELEMENT_BYTES[access.array.element] === WORD_BYTES);
      const slotOf = (access: Access): Slot | undefined =>
        isSimple && isExact(access) ? this.#slotOf(access, lastWrites.stamp(access.index)) : undefined;
      const slot = stmt.kind === 'store' ? slotOf(stmt) : undefined;
      if (jumpsOut([stmt]) || someStmt([stmt], ({ kind }) => ['barrier', 'vote', 'atomic'].includes(kind))) open = [];
      visitAccesses(open.length > 0 ? [stmt] : [], (access) => {
        const touched = slotOf(access);
        const isOtherElement = (each: (typeof open)[number]): boolean =>
          each.line === touched?.line && !(each.vector === touched.vector && each.positions.has(touched.lane));
        open = open.filter((each) => !this.memory.mayOverlap(each.array, access.array) || isOtherElement(each));
      });
      lastWrites.pass(stmt);
      if (!slot || stmt.kind !== 'store') return;
      const { array } = stmt;
      let own = open.find(({ line, vector }) => line === slot.line && vector === slot.vector);
      if (!own) open.push((own = { ...slot, array, positions: new Map(), lanes: this.#lanesToFill(array) }));
      if (own.positions.set(slot.lane, position).size < own.lanes) return;
      complete.push(own.positions);
      open = open.filter((each) => each !== own);
    });
    return complete;
  }

  #joinStores(block: Block): Block {
    const replacements = new Map<number, Block>();
    const vectors = this.#findVectors(block);
    const joinable = new Set(vectors.flatMap((positions) => [...positions.values()]));
    // The stores that are left over would each write a part of a vector, which is slower than a plain store.
    const leftOver = new Set(
      block.flatMap((stmt, position) => (stmt.kind === 'store' && !joinable.has(position) ? [stmt.array] : [])),
    );
    for (const positions of vectors) {
      const [lowest, last] = [Math.min(...positions.keys()), Math.max(...positions.values())];
      const { array, index, value } = block[positions.get(lowest)!] as Store;
      if (leftOver.has(array)) continue;
      const at = (lane: number): Expr => plus(index, int(lane - lowest));
      const held = this.#lanes.map(() => variable('', value.type));
      for (const [lane, position] of positions) {
        replacements.set(position, [declare(held[lane], (block[position] as Store).value)]);
      }
      const values = this.#lanes.map((lane) => (positions.has(lane) ? read(held[lane]) : load(array, at(lane), true)));
      const inBounds = [...positions.values()].every((position) => (block[position] as Store).inBounds);
      const joined: Stmt = { kind: 'storeVector', array, index: at(0), values, inBounds };
      replacements.set(last, [...replacements.get(last)!, joined]);
      this.stored.add(array);
    }
    return block.flatMap((stmt, position) => replacements.get(position) ?? stmt);
  }
}

const WIDTHS = [
  [4, 'four'],
  [2, 'two'],
] as const;

export function vectorise(source: Block, { memory }: GpuContext): Outcome {
  let body = source;
  const texts = WIDTHS.flatMap(([width, word]) => {
    const vectoriser = new Vectoriser(body, memory, width);
    body = vectoriser.block(body);
    const { loaded, stored } = vectoriser;
    const parts = [
      loaded.size > 0 && `loads of ${listNames(loaded)}`,
      stored.size > 0 && `stores to ${listNames(stored)}`,
    ].filter(Boolean);
    return parts.length > 0 ? `${parts.join(' and ')}, ${word} at a time` : [];
  });
  if (texts.length === 0) return 'a thread touches no neighbouring elements that are known to start at an even index';
  return { body, text: texts.join('; ') };
}
