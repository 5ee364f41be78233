/** Loads and stores for a gang: one scalar, whole vectors, or lane by lane. */
import { HEAP_MARGIN } from '../../../../../format/src/contracts/frame.js';
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import type { ElementType } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat, valueType } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { fold, i32, ins, onLane } from '../encode/instructions.js';
import { isEvenlySpaced, isUniform, isVector, join, shapeOfFunction } from '../layout/shapes.js';
import { isDense, loadLane, loadPack, loadScalar, loadSplat, storeLane, storePack, storeScalar } from './elements.js';
import { constantValue, only, scalar, sequence, vectorType, type Gang, type Value } from './gang.js';
import type { Arithmetic } from './operations.js';
import type { Location } from './storage.js';

/** The elements that a gang's items reach in one access. */
export interface Reach {
  readonly element: ElementType;
  readonly address: Value;
  /** Only for a load: bytes that the instruction adds to the address. */
  readonly offset?: number;
  /** The items that may touch theirs, if not all. */
  readonly mask?: Value;
  /** At least one item is in the mask, and the others may read around it. */
  readonly trusted: boolean;
  /** If it is not trusted: a quick test that every item's element is in memory, where there is one. */
  readonly allInside?: Code;
  /** No other thread touches this memory. */
  readonly owned: boolean;
}

/**
 * An instruction adds its offset without wrapping, so the address must not have wrapped either. It cannot have, if it lies
 * less than the heap's margin below an element.
 */
const OFFSET_BYTES = HEAP_MARGIN / 2;
/** The address of the heap's first margin. */
const ZEROS = constantValue('i32', 0);

export class Memory {
  readonly #gang: Gang;

  constructor(readonly math: Arithmetic) {
    this.#gang = math.gang;
  }

  get #sink(): Value {
    return scalar('i32', this.#gang.frame);
  }

  /** Unless the index is `trusted`, the items for which it is outside the array are left out. */
  reach(element: ElementType, where: Location, index: Value, trusted: boolean, active: Value | undefined): Reach {
    const { math } = this;
    const owned = where.copies > 1;
    const position = owned
      ? math.op('add', math.op('mul', index, where.copies), this.#itemNumbers(where.copies))
      : index;
    const address = math.op(
      'add',
      math.op('shl', position, Math.log2(ELEMENT_BYTES[element])),
      scalar('i32', where.base),
    );
    if (trusted) return { element, address, mask: active, trusted, owned };
    const [place, count] = [math.op('sub', index, scalar('i32', where.first)), scalar('i32', where.count)];
    const inside = math.op('below', place, count);
    const mask = active ? math.op('and', inside, active) : inside;
    return { element, address, mask, trusted, owned, allInside: this.areAllBelow(place, count) };
  }

  /** For evenly spaced indexes: whether all lie below a length, judged by the least of each row. */
  areAllBelow(index: Value, length: Value): Code | undefined {
    const gang = this.#gang;
    if (!isEvenlySpaced(index.shape, gang.lanes)) return undefined;
    const span = index.shape.stride! * (gang.lanes - 1);
    const limit = only(this.math.op('max', this.math.op('sub', length, Math.abs(span)), 0));
    const least = (row: number): Code => gang.lane(index, row, span > 0 ? 0 : gang.lanes - 1);
    const tests = sequence(gang.rowsOf(index.shape)).map((row) => ins('i32.lt_u', least(row), limit));
    return fold('i32.and', tests);
  }

  /**
   * For a trusted load whose index is a sum. An engine moves the first terms out of the loops that do not change them, and
   * neighbouring elements share one address.
   */
  reachSum(element: ElementType, where: Location, terms: readonly Value[], mask?: Value): Reach {
    const { math } = this;
    const [bytes, owned] = [ELEMENT_BYTES[element], where.copies > 1];
    const constant = terms.reduce((sum, term) => sum + (term.constant ?? 0), 0);
    const distance = Math.imul(constant, where.copies * bytes);
    const offset = distance & (OFFSET_BYTES - 1);
    const inBytes = (elements: Value): Value => math.op('shl', elements, Math.log2(bytes));
    const parts = [
      ...(distance === offset ? [] : [distance - offset]),
      ...(owned ? [inBytes(this.#itemNumbers(where.copies))] : []),
      ...terms.flatMap((term) =>
        term.constant === undefined ? inBytes(owned ? math.op('mul', term, where.copies) : term) : [],
      ),
    ];
    const address = parts.reduce<Value>((sum, part) => math.op('add', part, sum), scalar('i32', where.base));
    return { element, address, offset, mask, trusted: true, owned };
  }

  /** Each item's address, or `spare` for an item that is left out. */
  safeAddresses({ address, mask }: Reach, spare = this.#sink): Value {
    return mask ? this.math.op('select', mask, address, spare) : address;
  }

  load(wanted: Reach): Value {
    const gang = this.#gang;
    const reach = this.#sharedByRows(wanted);
    const { element, address, mask, trusted } = reach;
    const type = valueType(element);
    const stride = this.#strideOf(reach);
    if (stride === 0) return this.#loadScalars(reach);
    if (stride === undefined || !isDense(element, stride)) return this.#gather(reach);
    if (trusted || !mask) return this.#loadPacks(reach, stride, this.rowAddresses(reach, ZEROS));
    const result = gang.place(type, shapeOfFunction([address, mask]));
    gang.fn.when(
      reach.allInside ?? gang.all(mask),
      () => gang.write(result, this.#loadPacks(reach, stride, address)),
      () => gang.write(result, this.#gather(reach)),
    );
    return result;
  }

  store(reach: Reach, value: Value): void {
    const gang = this.#gang;
    const { element, address, mask } = reach;
    if (isUniform(address.shape) && isUniform(value.shape)) {
      gang.fn.emit(storeScalar(element, this.rowAddresses(reach).cells, value.cells));
    } else if (this.#strideOf(reach) !== 1) {
      this.#scatter(reach, value);
    } else if (!mask) {
      this.#storePacks(reach, value);
    } else if (reach.owned && reach.trusted) {
      this.#storePacks(reach, this.math.op('select', mask, value, this.#loadPacks(reach, 1, address)));
    } else {
      // Writing back the old values of the other lanes would race with the items that own them.
      gang.fn.when(
        gang.all(mask),
        () => this.#storePacks(reach, value),
        () => this.#scatter(reach, value),
      );
    }
  }

  /** Rows that load the same elements do so once, for the lanes that any of them needs. */
  #sharedByRows(reach: Reach): Reach {
    const { address, mask } = reach;
    const gang = this.#gang;
    if (!mask || address.shape.byRow || gang.rowsOf(mask.shape) === 1) return reach;
    const or = isVector(mask.shape) ? 'v128.or' : 'i32.or';
    const rows = sequence(gang.gangShape.rows);
    const merged = gang.build('bool', { ...mask.shape, byRow: false }, (_, pack) => [
      fold(
        or,
        rows.map((row) => gang.cell(mask, row, pack)),
      ),
    ]);
    return { ...reach, mask: merged };
  }

  /** Which copy of a private array each item has. */
  #itemNumbers(copies: number): Value {
    const { lanes } = this.#gang;
    const cells = sequence(copies / lanes).map((row) => [i32(row * lanes)]);
    return { type: 'i32', shape: { stride: 1, byRow: copies > lanes }, cells };
  }

  /** In elements. */
  #strideOf({ address, element }: Reach): number | undefined {
    return address.shape.stride && address.shape.stride / ELEMENT_BYTES[element];
  }

  /** The first address of each row, or `spare` for a row that has no item in the mask. */
  rowAddresses({ address, mask, trusted }: Reach, spare = this.#sink): Value {
    const gang = this.#gang;
    const byRow = gang.rowsOf(address.shape) > 1;
    if (!mask || (trusted && !(byRow && mask.shape.byRow))) return address;
    const perRow = mask.cells.length / gang.rowsOf(mask.shape);
    return gang.build('i32', address.shape, (row) => {
      const first = mask.shape.byRow ? row * perRow : 0;
      const own = byRow ? { ...mask, cells: mask.cells.slice(first, first + perRow) } : mask;
      return [ins('select', gang.cell(address, row), only(spare), gang.any(own))];
    });
  }

  #loadScalars(reach: Reach): Value {
    const gang = this.#gang;
    const { element, offset = 0 } = reach;
    const type = valueType(element);
    const addresses = this.rowAddresses(reach, ZEROS);
    const { shape } = addresses;
    if (gang.lanes === 1 || !isFloat(element))
      return gang.build(type, shape, (row) => [loadScalar(element, gang.cell(addresses, row), offset)]);
    // A float's first lane is the scalar, at no cost.
    const splats = addresses.cells.map((address) => gang.fn.hold('v128', loadSplat(element, address, offset)).get);
    return {
      type,
      shape,
      splats,
      cells: splats.map((splat) => [onLane(ins(`${vectorType(type)}.extract_lane`, splat), 0)]),
    };
  }

  #loadPacks({ element, offset = 0 }: Reach, stride: number, addresses: Value): Value {
    const gang = this.#gang;
    const packBytes = PACK * stride * ELEMENT_BYTES[element];
    return gang.build(valueType(element), shapeOfFunction([addresses]), (row, pack) =>
      loadPack(gang, element, stride, gang.cell(addresses, row), offset + pack * packBytes),
    );
  }

  #storePacks({ element, address }: Reach, value: Value): void {
    const gang = this.#gang;
    const lanes = gang.vector(value);
    for (const row of sequence(gang.rowsOf(join(address.shape, value.shape)))) {
      for (const pack of sequence(gang.gangShape.packs)) {
        const offset = pack * PACK * ELEMENT_BYTES[element];
        gang.fn.emit(storePack(gang, element, gang.cell(address, row), offset, gang.cell(lanes, row, pack)));
      }
    }
  }

  #gather(reach: Reach): Value {
    const gang = this.#gang;
    const addresses = this.safeAddresses(reach, ZEROS);
    return gang.assemble(valueType(reach.element), shapeOfFunction([addresses]), (row, lane, at, vector) =>
      loadLane(reach.element, gang.lane(addresses, row, lane), reach.offset ?? 0, at, vector),
    );
  }

  #scatter(reach: Reach, value: Value): void {
    const gang = this.#gang;
    const addresses = this.safeAddresses(reach);
    for (const [row, lane] of gang.items()) {
      const address = gang.lane(addresses, row, lane);
      if (isVector(value.shape))
        gang.fn.emit(storeLane(reach.element, address, ...gang.vectorHolding(value, row, lane)));
      else gang.fn.emit(storeScalar(reach.element, address, gang.lane(value, row, lane)));
    }
  }
}
