/** Each thread's own memory in a job, and what it leaves there: a fault, logged lines and partial reductions. */
import { alignUp, CACHE_LINE, copyElement, RECORD, SLOT, SLOT_BYTES } from '../../../../format/src/contracts/frame.js';
import type { Merge } from '../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../format/src/formula.js';
import type { KernelError } from '../../errors.js';
import { ARRAY_TYPES, elementOf } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import { faultError } from '../faults.js';
import { LOG_LIMIT, LogBook } from '../logs.js';
import type { Placement } from './placement.js';

/** A group logs stretch by stretch, not item by item, so its first lines lie among this many times more. */
const SPARE_LINES_FOR_GROUPS = 16;
/** Enough for V8 to notice the code that is on trial, and optimise it. */
const FIRST_TRIAL_CREDIT_MS = 0.3;
/** Some milliseconds of loops. */
const OWN_FUEL = 2 ** 25;

/** The store into the array wraps or rounds. */
const MERGES: Record<Merge, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  min: Math.min,
  max: Math.max,
};

/** Alone in its function, the loop sees few types of array, and is several times as fast. */
function addTo(target: NumberArray, terms: NumberArray): void {
  for (let i = 0; i < terms.length; i++) target[i] += terms[i];
}

const itemOf = (record: Float64Array): Triple => [
  record[RECORD.item],
  record[RECORD.item + 1],
  record[RECORD.item + 2],
];

/** By pass, and then as the range counts its items. */
function compareRecords(a: Float64Array, b: Float64Array): number {
  const field = [RECORD.pass, RECORD.item + 2, RECORD.item + 1, RECORD.item].find((each) => a[each] !== b[each]);
  return field === undefined ? 0 : a[field] - b[field];
}

/** Frame 0 is the calling thread's. */
export class Frames {
  readonly stride: number;
  /** Where the copies of sums of floats start and end. The module itself clears those, and adds them up. */
  readonly sums: [start: number, end: number];
  address = 0;
  readonly #placement: Placement;
  readonly #call: Call;
  readonly #scratch: number;
  readonly #log: number;
  readonly #logCapacity: number;
  /** The offset of the copy of each separate array. */
  readonly #copies: number[] = [];
  /** The headers of the frames that are in use. */
  readonly #headers: Float64Array[] = [];
  #buffer!: ArrayBufferLike;

  constructor(placement: Placement, call: Call, templateBytes: number) {
    const { program, arrays, separate } = placement;
    [this.#placement, this.#call] = [placement, call];
    this.#scratch = templateBytes;
    this.#log = this.#scratch + alignUp(program.scratchBytes, CACHE_LINE);
    this.#logCapacity = LOG_LIMIT * (program.localSize ? SPARE_LINES_FOR_GROUPS : 1);
    let end = this.#log + alignUp(this.#logCapacity * program.logRecordLength * SLOT_BYTES, CACHE_LINE);
    const place = (input: number): void => {
      this.#copies[input] = end;
      end += alignUp(arrays[input]!.length * this.#copyType(input).BYTES_PER_ELEMENT, CACHE_LINE);
    };
    const start = end;
    for (const input of separate) if (this.#isSum(input)) place(input);
    this.sums = [start, end];
    for (const input of separate) if (!this.#isSum(input)) place(input);
    // Processors fetch cache lines in pairs.
    this.stride = end + CACHE_LINE;
  }

  moveTo(buffer: ArrayBufferLike, address: number): void {
    this.#buffer = buffer;
    this.address = address;
  }

  describe(template: Float64Array): void {
    template[SLOT.scratch] = this.#scratch;
    template[SLOT.log] = this.#log;
    template[SLOT.logCapacity] = this.#logCapacity;
  }

  offsetOfCopy(input: number): number | undefined {
    return this.#copies[input];
  }

  /** Readies the frames of this thread and of some workers. Gives how many are ready. */
  enlist(workers: number): number {
    const { program, separate } = this.#placement;
    for (let thread = this.#headers.length; thread <= workers; thread++) {
      const header = new Float64Array(this.#buffer, this.address + thread * this.stride, SLOT.size).fill(0);
      this.#headers.push(header);
      header[SLOT.fuel] = Number.MAX_SAFE_INTEGER;
      if (program.favourite) {
        const first = [program.favourite === 'alone' ? 0.5 : -1.5, FIRST_TRIAL_CREDIT_MS];
        header.set(program.standings[thread] ?? program.standings.at(-1) ?? first, SLOT.votes);
      }
      // A total without a copy may keep its rounding errors there.
      if (program.separable.size > separate.length)
        new Uint8Array(this.#buffer, header.byteOffset + this.#scratch, program.scratchBytes).fill(0);
      for (const input of separate)
        if (!this.#isSum(input)) this.#copyIn(header, input).fill(program.separable.get(input)!.identity);
    }
    this.#headers[0][SLOT.alone] = Number(workers === 0);
    return this.#headers.length;
  }

  /** Makes this thread trap rather than stay long in an item. */
  limitOwnFuel(): void {
    this.#headers[0][SLOT.fuel] = OWN_FUEL;
  }

  keepStandings(): void {
    const { favourite, standings } = this.#placement.program;
    if (favourite)
      this.#headers.forEach((header, thread) => (standings[thread] = [header[SLOT.votes], header[SLOT.credit]]));
  }

  stopAll(): void {
    for (const header of this.#headers) header[SLOT.stop] = 1;
  }

  unitsDone(): number {
    return this.#headers.reduce((sum, header) => sum + header[SLOT.done], 0);
  }

  threadsUsed(): number {
    return this.#headers.filter((header) => header[SLOT.done] > 0).length;
  }

  /** The earliest, if several threads met one. */
  fault(): KernelError | undefined {
    const records = this.#headers.map((header) => header.subarray(SLOT.fault));
    const [record] = records.filter((each) => each[RECORD.statement] > 0).sort(compareRecords);
    const check = record && this.#placement.program.reports[record[RECORD.statement] - 1];
    if (check?.kind !== 'check') return undefined;
    const values = [...record.subarray(RECORD.values, RECORD.values + check.values)];
    return faultError({
      fault: check.fault,
      site: check.site,
      item: itemOf(record),
      size: this.#call.launch.size,
      values,
    });
  }

  printLogs(): void {
    const { reports, logRecordLength } = this.#placement.program;
    if (logRecordLength === 0) return;
    const book = new LogBook(this.#call.launch.size);
    for (const header of this.#headers) {
      const count = Math.min(header[SLOT.logCount], this.#logCapacity);
      book.omit(header[SLOT.logCount] - count);
      for (let line = 0; line < count; line++) {
        const record = new Float64Array(
          this.#buffer,
          header.byteOffset + this.#log + line * logRecordLength * SLOT_BYTES,
          logRecordLength,
        );
        const log = reports[record[RECORD.statement] - 1];
        if (log.kind !== 'log') continue;
        let field = RECORD.values;
        const parts = log.parts.map((part) => {
          if (typeof part === 'string') return part;
          return part.type === 'bool' ? record[field++] !== 0 : record[field++];
        });
        book.add(log.level, record[RECORD.pass], itemOf(record), parts);
      }
    }
    book.print();
  }

  /** The sums of floats must have been added up. */
  mergeCopies(): void {
    const { program, arrays, separate } = this.#placement;
    for (const input of separate) {
      const { merge, identity } = program.separable.get(input)!;
      const [target, combine, total] = [arrays[input]!, MERGES[merge], this.#copyIn(this.#headers[0], input)];
      if (this.#isSum(input)) {
        addTo(target, total);
        continue;
      }
      for (const header of this.#headers.slice(1).filter((each) => each[SLOT.done] > 0)) {
        const copy = this.#copyIn(header, input);
        for (let i = 0; i < copy.length; i++) total[i] = combine(total[i], copy[i]);
      }
      for (let i = 0; i < total.length; i++) if (total[i] !== identity) target[i] = combine(target[i], total[i]);
    }
  }

  #isSum(input: number): boolean {
    return this.#placement.program.separable.get(input)!.merge === 'add' && this.#copyType(input) === Float64Array;
  }

  #copyType(input: number): (typeof ARRAY_TYPES)[keyof typeof ARRAY_TYPES] {
    const { program, arrays } = this.#placement;
    return ARRAY_TYPES[copyElement(elementOf(arrays[input]!)!, program.separable.get(input)!.merge)];
  }

  #copyIn(header: Float64Array, input: number): NumberArray {
    const array = this.#placement.arrays[input]!;
    return new (this.#copyType(input))(this.#buffer, header.byteOffset + this.#copies[input], array.length);
  }
}
