/**
 * Tracks which items of a gang take part in the code being written. Code that no item takes part in is
 * skipped, unless it only computes, so an access can count on one lane being valid.
 */
import type { BranchTarget } from '../encode/function-writer.js';
import { ins } from '../encode/instructions.js';
import { VARYING } from '../layout/shapes.js';
import { constantValue, type Gang, type Place, type Value } from './gang.js';

/** A stretch of code that a jump can leave. */
export interface Region {
  end: BranchTarget;
  /** Set if items may wait at its end while others run on: those that have jumped there. */
  readonly waiting?: Place;
  /** The regions further out at whose ends items from inside this one may be waiting. */
  readonly escapes: Set<Region>;
}

export interface Arm {
  /** The condition's value for the items that take it. */
  readonly value: boolean;
  /** A `tiny` one runs even if no item takes it. A `long` one gets a copy without masks, for when all do. */
  readonly size: 'tiny' | 'usual' | 'long';
  readonly write: () => void;
}

export class Masks {
  readonly #gang: Gang;
  readonly #mask: Place;
  readonly #open: Region[] = [];
  /** The mask, or a copy that is known to be the same for all rows. It is absent if all items are known to take part. */
  #active: Value | undefined;

  constructor(gang: Gang, initial?: Value) {
    this.#gang = gang;
    this.#mask = gang.copy(initial ?? constantValue('bool', 1), gang.own);
    this.#active = initial && this.#narrowest(initial);
  }

  /** The items that take part, or `undefined` if all do. */
  get active(): Value | undefined {
    return this.#active;
  }

  /** Those for which a condition has the given value. */
  where(condition: Value, value = true): Value {
    return !this.#active && value ? condition : this.#keep(this.#active ?? this.#everyone, condition, value);
  }

  /** At the top of a loop whose later rounds may have fewer items. */
  expectFewer(): void {
    this.#active = this.#mask;
  }

  region(waitsAt: boolean, write: (region: Region) => void): void {
    const gang = this.#gang;
    const waiting = waitsAt ? gang.copy(constantValue('bool', 0), VARYING) : undefined;
    const entered = waitsAt ? gang.copy(this.#mask) : undefined;
    const escapes = new Set<Region>();
    const before = this.#active;
    gang.fn.block((end) => {
      const region = { end, waiting, escapes };
      this.#open.push(region);
      write(region);
      this.#open.pop();
    });
    this.#active = escapes.size === 0 ? before : this.#mask;
    if (!entered) return;
    const gone = [...escapes].flatMap((outer) => outer.waiting ?? []);
    gang.write(
      this.#mask,
      gone.reduce<Value>((left, others) => this.#keep(left, others, false), entered),
    );
    if (gone.length > 0) this.#skipIfEmpty();
  }

  /** An `if` on which all items agree. */
  choose(condition: Value, then: () => void, otherwise?: () => void): void {
    const before = this.#active;
    let after = before;
    const arm = (write: () => void) => (): void => {
      this.#active = before;
      write();
      if (this.#active !== before) after = this.#mask;
    };
    this.#gang.fn.when(this.#gang.any(condition), arm(then), otherwise && arm(otherwise));
    this.#active = after;
  }

  /** An `if` on which they may differ. */
  split(condition: Value, arms: readonly Arm[]): void {
    const gang = this.#gang;
    const masks = arms.map(({ value }) => {
      const items = this.where(condition, value);
      return gang.copy(items, { ...VARYING, byRow: items.shape.byRow });
    });
    this.region(true, (region) => {
      arms.forEach(({ size, write }, i) => {
        gang.fn.block((end) => {
          region.end = end;
          gang.write(this.#mask, masks[i]);
          const run = (active: Value | undefined) => (): void => {
            this.#active = active;
            if (active && size !== 'tiny') this.#skipIfEmpty();
            write();
          };
          const masked = run(this.#narrowest(masks[i]));
          if (size === 'long') gang.fn.when(gang.all(masks[i]), run(undefined), masked);
          else masked();
        });
      });
    });
  }

  /** All that take part jump. */
  jump(target: Region): void {
    const waiting = this.#crossedBy(target).findLast((region) => region.waiting);
    if (waiting) this.#park(target, this.#mask);
    this.#gang.fn.branch((waiting ?? target).end);
  }

  /** The whole gang leaves a region that it entered whole, even those that are waiting inside it. */
  abandon(target: Region): void {
    this.#gang.write(this.#mask, constantValue('bool', 1));
    this.#gang.fn.branch(target.end);
  }

  /** Those for which a condition has the given value jump, and the others go on. */
  jumpWhere(target: Region, condition: Value, value: boolean): void {
    this.#park(target, this.where(condition, value));
    this.#gang.write(this.#mask, this.where(condition, !value));
    this.#active = this.#mask;
    this.#skipIfEmpty();
  }

  /** A mask of all items. It is right only while all take part. */
  get #everyone(): Value {
    return this.#gang.gangShape.rows > 1 ? constantValue('bool', 1) : this.#mask;
  }

  /** For items that have just been written to the mask: the same, in one row if that serves for all. */
  #narrowest(items: Value): Value {
    return this.#gang.gangShape.rows > 1 && !items.shape.byRow ? items : this.#mask;
  }

  #crossedBy(target: Region): Region[] {
    return this.#open.slice(this.#open.indexOf(target) + 1);
  }

  #park(target: Region, items: Value): void {
    const gang = this.#gang;
    const { waiting } = target;
    if (!waiting) throw new Error('Items part ways where the analysis found that they do not');
    gang.write(
      waiting,
      gang.mapVectors('bool', [waiting, items], (a, b) => ins('v128.or', a, b)),
    );
    for (const region of this.#crossedBy(target)) region.escapes.add(target);
  }

  #keep(mask: Value, condition: Value, value: boolean): Value {
    return this.#gang.mapVectors('bool', [mask, condition], (a, b) => ins(value ? 'v128.and' : 'v128.andnot', a, b));
  }

  #skipIfEmpty(): void {
    const { end } = this.#open.findLast((region) => region.waiting)!;
    this.#gang.fn.branch(end, ins('i32.eqz', this.#gang.any(this.#active!)));
  }
}
