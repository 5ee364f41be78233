/** Values for a gang of items, and the ways to move them between scalars and vectors. */
import { SLOT, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import type { Type } from '../../../ir/nodes.js';
import { isWide } from '../../../library/native.js';
import type { Code, ValueType } from '../encode/binary.js';
import type { FunctionWriter, Local } from '../encode/function-writer.js';
import { access, ALL_BITS, float, fold, i32, i64, ins, NO_BITS, onLane } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { lanesOf, type GangShape } from '../layout/gang-shape.js';
import { isVector, shapeOfFunction, UNIFORM, VARYING, type Shape, type Shaped } from '../layout/shapes.js';

/** One scalar, or a pack of four lanes: one vector, or two for a 64-bit type. Each is cheap to repeat. */
export type Cell = readonly Code[];

/**
 * A cell for each row that differs, or for each pack of each such row. A scalar `bool` is 0 or 1, and
 * a lane of one is all zeros or all ones.
 */
export interface Value extends Shaped {
  readonly type: Type;
  readonly cells: readonly Cell[];
  /** For scalars that came from memory: the vector that each was loaded into, which saves a shuffle. */
  readonly splats?: readonly Code[];
}

/** A value in locals, which can be overwritten. */
export interface Place extends Value {
  readonly locals: readonly Local[];
}

export const scalarType = (type: Type): ValueType => (type === 'bool' || type === 'u32' ? 'i32' : type);
export const vectorType = (type: Type): string => `${scalarType(type)}x${isWide(type) ? 2 : 4}`;
export const sequence = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export function scalar(type: Type, code: Code): Value {
  return { type, shape: UNIFORM, cells: [[code]] };
}

export function constantValue(type: Type, constant: number): Value {
  const code = type === 'f32' || type === 'f64' ? float(type, constant) : (type === 'i64' ? i64 : i32)(constant);
  return { ...scalar(type, code), constant };
}

export const laneNumbers: Value = { type: 'i32', shape: { stride: 1, byRow: false }, cells: [[i32(0)]] };

/** The code of a uniform value. */
export function only(value: Value): Code {
  return value.cells[0][0];
}

/** Added to a whole number of up to 51 bits, it leaves that in the double's low bits. A conversion takes a dozen instructions. */
const LOW_BITS_BIAS = 1.5 * 2 ** 52;

export class Gang {
  /** In each row. */
  readonly lanes: number;
  /** The shape of what each item has to itself. */
  readonly own: Shape;
  /** The address of the thread's frame, which is every function's first parameter. */
  readonly frame: Code;

  constructor(
    readonly module: ModuleWriter,
    readonly fn: FunctionWriter,
    readonly gangShape: GangShape,
  ) {
    this.lanes = lanesOf(gangShape);
    this.own = gangShape.packs > 0 ? VARYING : UNIFORM;
    this.frame = fn.parameters[0].get;
  }

  /** An address or a count, in a slot that does not change while the function runs. */
  slot(index: number): Code {
    const biased = ins('f64.add', access('f64.load', this.frame, index * SLOT_BYTES), float('f64', LOW_BITS_BIAS));
    return this.fn.hoist(`${index}`, 'i32', ins('i32.wrap_i64', this.#pinned(ins('i64.reinterpret_f64', biased))));
  }

  /** Any number in such a slot. Integers wrap. */
  number(index: number, type: Type): Code {
    const double = access('f64.load', this.frame, index * SLOT_BYTES);
    const whole = this.#pinned(ins('i64.trunc_sat_f64_s', double));
    const word = ins('i32.wrap_i64', whole);
    const forms = { f64: double, f32: ins('f32.demote_f64', double), i64: whole, i32: word, u32: word, bool: word };
    return this.fn.hoist(`${index} ${type}`, scalarType(type), forms[type]);
  }

  /** V8 would move a conversion into every branch of a loop that uses it. It moves no load. */
  #pinned(whole: Code): Code {
    const offset = SLOT.sink * SLOT_BYTES;
    return [access('i64.store', this.frame, offset, whole), access('i64.load', this.frame, offset)];
  }

  get scratch(): Code {
    return this.fn.hoist('scratch', 'i32', ins('i32.add', this.frame, this.slot(SLOT.scratch)));
  }

  /** Whether the host has told this thread to give up. It reads the high word of the slot. */
  get isStopped(): Code {
    return access('i32.load', this.frame, SLOT.stop * SLOT_BYTES + 4);
  }

  rowsOf(shape: Shape): number {
    return shape.byRow ? this.gangShape.rows : 1;
  }

  cellCount(shape: Shape): number {
    return this.rowsOf(shape) * (isVector(shape) ? this.gangShape.packs : 1);
  }

  place(type: Type, shape: Shape): Place {
    const locals = registersOf(type, shape, this.gangShape).map((register) => this.fn.local(register));
    return placeIn(locals, type, shape);
  }

  write(place: Place, value: Value): void {
    this.fill(place, this.widen(value, place.shape).cells.flat());
  }

  fill(place: Place, registers: readonly Code[]): void {
    place.locals.forEach((local, i) => this.fn.set(local, registers[i]));
  }

  /** Stores a word of each register to the sink. */
  pin({ locals }: Place): void {
    for (const { type, get } of locals) {
      const store = access(
        type === 'v128' ? 'v128.store32_lane' : `${type}.store`,
        this.frame,
        SLOT.sink * SLOT_BYTES,
        get,
      );
      this.fn.emit(type === 'v128' ? onLane(store, 0) : store);
    }
  }

  copy(value: Value, shape = value.shape): Place {
    const place = this.place(value.type, shape);
    this.write(place, value);
    return place;
  }

  /** Computes a new value now, cell by cell. */
  build(type: Type, shape: Shape, make: (row: number, pack: number) => Cell): Place {
    const place = this.place(type, shape);
    const packs = isVector(shape) ? this.gangShape.packs : 1;
    const cells = sequence(this.cellCount(shape)).map((cell) => make(Math.floor(cell / packs), cell % packs));
    this.fill(place, cells.flat());
    return place;
  }

  cell(value: Value, row: number, pack = 0): Cell {
    const own = value.shape.byRow ? row : 0;
    return value.cells[isVector(value.shape) ? own * this.gangShape.packs + pack : own];
  }

  /** Applies vector code to each pack. */
  mapPacks(type: Type, args: readonly Value[], make: (...args: Cell[]) => Cell): Value {
    const vectors = args.map((arg) => this.vector(arg));
    return this.build(type, shapeOfFunction(vectors), (row, pack) =>
      make(...vectors.map((arg) => this.cell(arg, row, pack))),
    );
  }

  /** Applies code to each vector, where the operands and the result are of one width. */
  mapVectors(type: Type, args: readonly Value[], make: (...args: Code[]) => Code): Value {
    return this.mapPacks(type, args, (...cells) => cells[0].map((_, i) => make(...cells.map((cell) => cell[i]))));
  }

  /** The same value in a shape that is at least as wide. */
  widen(value: Value, shape: Shape): Value {
    const source = isVector(shape) ? this.vector(value) : value;
    if (source.shape.byRow || !shape.byRow) return source;
    return { type: source.type, shape, cells: sequence(this.gangShape.rows).flatMap(() => source.cells) };
  }

  vector(value: Value): Value {
    const { type, constant } = value;
    const { stride, byRow } = value.shape;
    if (stride === undefined) return value;
    const shape = { stride: undefined, byRow };
    const splats = value.splats ?? value.cells.map(([code]) => this.#splat(type, code, constant));
    if (stride === 0) {
      const cells = splats.flatMap((splat) =>
        Array<Cell>(this.gangShape.packs).fill(isWide(type) ? [splat, splat] : [splat]),
      );
      return { type, shape, cells };
    }
    const steps = (pack: number): number[] => sequence(PACK).map((lane) => Math.imul(pack * PACK + lane, stride));
    return this.build(type, shape, (row, pack) => [ins('i32x4.add', splats[row], this.pooled('i32', steps(pack)))]);
  }

  /** A constant vector. V8 would rebuild a `v128.const` from two 64-bit halves at each use, so this is a load. */
  pooled(type: Type, lanes: readonly number[]): Code {
    const contents = (): ArrayBufferView => {
      if (type === 'i64') return BigInt64Array.from(lanes, BigInt);
      return (type === 'f64' ? Float64Array : type === 'f32' ? Float32Array : Int32Array).from(lanes);
    };
    const key = [type, ...lanes.map((lane) => (Object.is(lane, -0) ? '-0' : lane))].join();
    return access('v128.load', this.frame, this.module.constant(key, contents));
  }

  /** The scalar that one item has. */
  lane(value: Value, row: number, lane: number): Code {
    const { stride } = value.shape;
    if (stride !== undefined) {
      const [first] = this.cell(value, row);
      return stride * lane === 0 ? first : ins('i32.add', first, i32(Math.imul(stride, lane)));
    }
    const [vector, position] = this.vectorHolding(value, row, lane);
    const code = onLane(ins(`${vectorType(value.type)}.extract_lane`, vector), position);
    return value.type === 'bool' ? ins('i32.and', code, i32(1)) : code;
  }

  vectorHolding(value: Value, row: number, lane: number): [vector: Code, position: number] {
    const cell = this.cell(value, row, Math.floor(lane / PACK));
    const width = PACK / cell.length;
    return [cell[Math.floor((lane % PACK) / width)], lane % width];
  }

  /** For a 32-bit place in which each item has its own value. */
  setLane(place: Place, row: number, lane: number, value: Code): void {
    const width = isWide(place.type) && isVector(place.shape) ? 2 : PACK;
    const local = place.locals[Math.floor((row * this.lanes + lane) / width)];
    if (!isVector(place.shape)) return this.fn.set(local, value);
    this.fn.set(local, onLane(ins(`${vectorType(place.type)}.replace_lane`, local.get, value), lane % width));
  }

  /** Builds vectors lane by lane. `insert` gets no vector for the first lane of each. */
  assemble(type: Type, shape: Shape, insert: (row: number, lane: number, at: number, vector?: Code) => Code): Value {
    const width = isWide(type) ? 2 : PACK;
    const vector = (row: number, first: number): Code =>
      sequence(width - 1).reduce((code, i) => insert(row, first + i + 1, i + 1, code), insert(row, first, 0));
    return this.build(type, shape, (row, pack) =>
      sequence(PACK / width).map((i) => vector(row, pack * PACK + i * width)),
    );
  }

  fromLanes(type: Type, shape: Shape, make: (row: number, lane: number) => Code): Value {
    if (!isVector(shape)) return this.build(type, shape, (row) => [make(row, 0)]);
    return this.assemble(type, shape, (row, lane, at, vector) => {
      if (vector === undefined) return ins(`${vectorType(type)}.splat`, make(row, lane));
      return onLane(ins(`${vectorType(type)}.replace_lane`, vector, make(row, lane)), at);
    });
  }

  /** Applies scalar code to each item, or once where the items agree. Only then may it give a `bool`. */
  mapLanes(type: Type, args: readonly Value[], make: (...args: Code[]) => Code): Value {
    return this.fromLanes(type, shapeOfFunction(args), (row, lane) =>
      make(...args.map((arg) => this.lane(arg, row, lane))),
    );
  }

  /** Each row and lane, in the order of the items. */
  items(): [row: number, lane: number][] {
    return sequence(this.gangShape.rows * this.lanes).map((i) => [Math.floor(i / this.lanes), i % this.lanes]);
  }

  any(condition: Value): Code {
    if (!isVector(condition.shape)) return fold('i32.or', condition.cells);
    return ins('v128.any_true', fold('v128.or', condition.cells));
  }

  all(condition: Value): Code {
    if (!isVector(condition.shape)) return fold('i32.and', condition.cells);
    return ins('i32.eq', ins('i32x4.bitmask', fold('v128.and', condition.cells)), i32(2 ** PACK - 1));
  }

  /** A bit for each of `items`, of which there are at most 32. */
  bits(condition: Value): Code {
    const { cells } = this.widen(condition, VARYING);
    const shifted = cells.map((cell, i) => ins('i32.shl', ins('i32x4.bitmask', cell), i32(i * PACK)));
    return fold('i32.or', shifted);
  }

  #splat(type: Type, code: Code, constant: number | undefined): Code {
    if (Object.is(constant, 0)) return NO_BITS;
    if (constant === undefined) {
      return ins(`${vectorType(type)}.splat`, type === 'bool' ? ins('i32.sub', i32(0), code) : code);
    }
    if (type === 'bool') return ALL_BITS;
    return this.fn.hold('v128', this.pooled(type, Array<number>(isWide(type) ? 2 : PACK).fill(constant))).get;
  }
}

export function registersOf(type: Type, shape: Shape, gangShape: GangShape): ValueType[] {
  const rows = shape.byRow ? gangShape.rows : 1;
  if (!isVector(shape)) return Array<ValueType>(rows).fill(scalarType(type));
  return Array<ValueType>(rows * gangShape.packs * (isWide(type) ? 2 : 1)).fill('v128');
}

export function placeIn(locals: readonly Local[], type: Type, shape: Shape): Place {
  const size = isVector(shape) && isWide(type) ? 2 : 1;
  const cells = sequence(locals.length / size).map((i) => locals.slice(i * size, (i + 1) * size).map(({ get }) => get));
  return { type, shape, cells, locals };
}
