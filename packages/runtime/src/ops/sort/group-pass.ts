/**
 * A pass for the GPU: a group sorts its tile in a local array, so that keys with one digit leave
 * together. It needs no subgroups, and only the 16 KiB of group memory that every device has.
 */
import { countOnes } from '../../../../format/src/intrinsics.js';
import { Range } from '../../call/range.js';
import { localArray } from '../../memory/local.js';
import { DIGIT_BITS, DIGITS } from './order.js';
import { PassKernel, type PassShape } from './pass.js';

/** One item for each digit. */
const LANES = DIGITS;
/** Each item has one key a round. */
const ROUNDS = 15;
const TILE = ROUNDS * LANES;
/** A team ranks a stretch of the tile, and has one bit of a word for each of its items. */
const TEAM = 32;
const TEAMS = LANES / TEAM;

// The local array is used twice. While ranking, it has a mask and then a counter for each team and digit.
const COUNTERS = TEAMS * DIGITS;
// After that it has the sorted tile, and then for each digit the distance from there to the output.
const DISTANCES = TILE;

class CountByGroup extends PassKernel {
  private readonly seen = localArray(Int32Array, DIGITS);

  run(): void {
    const { from, counts, tiles } = this.pass;
    const tile = this.getGroupId();
    const lane = this.getLocalId();
    const keys = new Int32Array(ROUNDS);
    const first = tile * TILE + lane;
    for (let round = 0; round < ROUNDS; round++) keys[round] = readOrLast(from.keys, first + round * LANES);
    for (let round = 0; round < ROUNDS; round++) {
      if (first + round * LANES < from.keys.length) Atomics.add(this.seen, this.digit(keys[round]), 1);
    }
    this.localBarrier();
    counts[lane * tiles + tile] = this.seen[lane];
  }
}

/** A load with no branch, so that all of an item's loads are in flight at once. */
function readOrLast(array: Int32Array, i: number): number {
  return array[Math.min(i, array.length - 1)];
}

class MoveByGroup extends PassKernel {
  private readonly shared = localArray(Int32Array, TILE + DIGITS);

  run(): void {
    const { from, movesValues } = this.pass;
    const keys = new Int32Array(ROUNDS);
    const places = new Int32Array(ROUNDS);
    for (let round = 0; round < ROUNDS; round++) keys[round] = readOrLast(from.keys, this.source(round));
    for (let round = 0; round < ROUNDS; round++) places[round] = this.rankInTeam(this.slot(keys[round], round));
    const distance = this.placeTeams();
    for (let round = 0; round < ROUNDS; round++) places[round] += this.shared[COUNTERS + this.slot(keys[round], round)];
    this.localBarrier();

    for (let round = 0; round < ROUNDS; round++) this.shared[places[round]] = keys[round];
    this.shared[DISTANCES + this.getLocalId()] = distance;
    this.localBarrier();
    const targets = new Int32Array(ROUNDS);
    this.visitSorted((round, place, inside) => {
      const key = this.shared[place];
      targets[round] = place + this.shared[DISTANCES + this.digit(key)];
      if (inside) this.pass.to.keys[targets[round]] = key;
    });
    if (movesValues) this.moveValues(places, targets);
  }

  private moveValues(places: Int32Array, targets: Int32Array): void {
    const values = new Int32Array(ROUNDS);
    for (let round = 0; round < ROUNDS; round++) values[round] = readOrLast(this.pass.from.values, this.source(round));
    this.localBarrier();
    for (let round = 0; round < ROUNDS; round++) this.shared[places[round]] = values[round];
    this.localBarrier();
    this.visitSorted((round, place, inside) => {
      if (inside) this.pass.to.values[targets[round]] = this.shared[place];
    });
  }

  private visitSorted(visit: (round: number, place: number, inside: boolean) => void): void {
    const count = this.pass.from.keys.length - this.getGroupId() * TILE;
    for (let round = 0; round < ROUNDS; round++) {
      const place = round * LANES + this.getLocalId();
      visit(round, place, place < count);
    }
  }

  private team(): number {
    return Math.floor(this.getLocalId() / TEAM);
  }

  /** The index of this item's key. Teams, then rounds, then items follow the keys' order, which makes the sort stable. */
  private source(round: number): number {
    return this.getGroupId() * TILE + (this.team() * ROUNDS + round) * TEAM + (this.getLocalId() % TEAM);
  }

  /** Keys past the end take the last digit, so they sort to the end of the tile. */
  private slot(key: number, round: number): number {
    return this.team() * DIGITS + (this.source(round) < this.pass.from.keys.length ? this.digit(key) : DIGITS - 1);
  }

  /** How many of the team's keys with this digit come before this item's. */
  private rankInTeam(slot: number): number {
    const bit = 1 << (this.getLocalId() % TEAM);
    Atomics.or(this.shared, slot, bit);
    this.localBarrier();
    const alike = this.shared[slot];
    const earlierRounds = this.shared[COUNTERS + slot];
    this.localBarrier();
    const earlierItems = countOnes((alike & (bit - 1)) >>> 0);
    if (earlierItems === 0) {
      this.shared[slot] = 0;
      this.shared[COUNTERS + slot] = earlierRounds + countOnes(alike >>> 0);
    }
    this.localBarrier();
    return (earlierRounds + earlierItems) | 0;
  }

  /** Turns each team's counter for this item's digit into its first place in the tile. Gives the digit's distance. */
  private placeTeams(): number {
    const digit = this.getLocalId();
    let count = 0;
    for (let team = 0; team < TEAMS; team++) count = (count + this.shared[COUNTERS + team * DIGITS + digit]) | 0;
    const start = this.sumOfEarlierItems(count);
    let place = start;
    for (let team = 0; team < TEAMS; team++) {
      const counter = COUNTERS + team * DIGITS + digit;
      const next = (place + this.shared[counter]) | 0;
      this.shared[counter] = place;
      place = next;
    }
    this.localBarrier();
    return (this.pass.counts[digit * this.pass.tiles + this.getGroupId()] - start) | 0;
  }

  /** Each step doubles the reach, in a part of the masks' space that no other step uses. */
  private sumOfEarlierItems(value: number): number {
    const lane = this.getLocalId();
    let sum = value;
    for (let step = 0; step < DIGIT_BITS; step++) {
      this.shared[step * LANES + lane] = sum;
      this.localBarrier();
      if (lane >= 1 << step) sum = (sum + this.shared[step * LANES + lane - (1 << step)]) | 0;
    }
    return (sum - value) | 0;
  }
}

export const GROUP_PASS: PassShape = {
  tile: TILE,
  range: (tiles) => Range.create(tiles * LANES, LANES),
  Count: CountByGroup,
  Move: MoveByGroup,
};
