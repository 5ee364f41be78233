/**
 * The threads of a group that run one item, and how they exchange values. All of the group must reach each exchange.
 *
 * Lanes of a subgroup exchange by shuffles, among as many as the device's narrowest subgroup has. Group memory does the rest.
 */
import type { Device } from '../../../../format/src/contracts/schedule.js';
import { fromWords, toWords, uint } from '../../ir/bits.js';
import {
  assign,
  atomic,
  BARRIER,
  builtin,
  countUp,
  declare,
  fixedLengthOf,
  guarded,
  int,
  load,
  named,
  op,
  plus,
  read,
  store,
  times,
  TRUE,
  unsigned,
  variable,
  when,
} from '../../ir/build.js';
import type { Block, Expr, IrArray, Stmt, SubgroupOperation, Variable } from '../../ir/nodes.js';
import { inSubgroup } from '../subgroups.js';

const LANE = builtin('subgroupLane');
/** Up to this many parts, each thread merges all of them itself. */
const FEW_PARTS = 8;
/** What WGSL allows. */
const [LEAST_SUBGROUP, WIDEST_SUBGROUP] = [4, 128];

/** Variables that each thread has part of a result in. */
export interface Parts {
  readonly variables: readonly Variable[];
  merge(others: readonly Expr[]): Block;
}

export const wordsOf = (variables: readonly Variable[]): Expr[] => variables.flatMap((each) => toWords(read(each)));

export function valuesOf(variables: readonly Variable[], wordAt: (word: number) => Expr): Expr[] {
  return fromWords(
    variables.map(({ type }) => type),
    wordsOf(variables).map((_, word) => wordAt(word)),
  );
}

export const assignAll = (variables: readonly Variable[], values: readonly Expr[]): Block =>
  variables.map((each, i) => assign(each, values[i]));

/** Numbers a group's threads so that each subgroup has a run of them. WGSL does not promise that of its own numbers. */
export function indexBySubgroup(into: Stmt[]): Expr {
  const taken: IrArray = { name: 'threadsNumbered', element: 'i32', space: 'group', length: int(1), scratch: true };
  // SwiftShader clears group memory again as each subgroup starts, unless there is a barrier.
  into.push(when(op('eq', builtin('threadIndex'), int(0)), [store(taken, int(0), int(0), true)]), BARRIER);
  const lanes = plus(inSubgroup('max', [LANE], into), int(1));
  const [first, result] = [variable('firstThread', 'i32', true), variable('', 'i32')];
  const take = atomic('add', { array: taken, index: int(0), inBounds: true }, [lanes], result);
  into.push(declare(first, int(0)), when(op('eq', LANE, int(0)), [take, assign(first, read(result))]));
  return named('thread', plus(inSubgroup('shuffle', [read(first), int(0)], into), LANE), into);
}

/** What all the teams of a kernel have in common. */
export class Group {
  readonly cells: IrArray;
  /** Some thread may still be reading the cells. */
  isBusy = false;

  /**
   * @param thread numbers its threads.
   * @param lanes neighbours that surely share a subgroup: 1 for none.
   * @param words the most that a thread has to merge at once.
   */
  constructor(
    readonly size: number,
    readonly thread: Expr,
    readonly lanes: number,
    words: number,
  ) {
    this.cells = {
      name: 'parts',
      element: 'u32',
      space: 'group',
      length: int(Group.cellsFor(size, lanes, words)),
      scratch: true,
    };
  }

  static cellsFor(size: number, lanes: number, words: number): number {
    return (Math.max(2, words) * size) / lanes;
  }
}

export class Team {
  /** Which of the group's teams this thread is in, and which of that team's threads it is. */
  readonly index: Expr;
  readonly member: Expr;
  /** Of the group. */
  readonly count: number;
  readonly #lanes: number;

  /** `isAcross`: neighbouring threads are in neighbouring teams. */
  constructor(
    readonly group: Group,
    readonly size: number,
    private readonly isAcross: boolean,
    into: Stmt[],
  ) {
    this.count = group.size / size;
    this.#lanes = Math.min(size, group.lanes);
    const run = int(isAcross ? this.count : size);
    const [near, far] = [unsigned('rem', group.thread, run), unsigned('div', group.thread, run)];
    const isAlone = this.count === 1;
    this.index = named('team', isAlone ? int(0) : isAcross ? near : far, into);
    this.member = named('member', isAlone ? group.thread : isAcross ? far : near, into);
  }

  /** Leaves the same bits in the variables of all its threads. */
  combine(parts: Parts): Block {
    const { variables } = parts;
    const out: Stmt[] = [];
    if (variables.length === 0) return out;
    for (let mask = 1; mask < this.#lanes; mask *= 2)
      out.push(...parts.merge(this.#shuffled(variables, 'shuffleXor', int(mask), out)));
    const count = this.size / this.#lanes;
    // A driver may fuse each lane's last product into its own addition, and so round it differently.
    if (count === 1) return [...out, ...this.broadcast(variables.filter(({ type }) => type === 'f32'))];

    const fetched = (part: Expr): Expr[] => this.#fetched(variables, part);
    const merged = (first: Expr, apart: number, length: number): Block => [
      ...assignAll(variables, fetched(first)),
      ...countUp('part', int(1), int(length), (part) => parts.merge(fetched(plus(first, times(part, apart))))),
    ];
    out.push(...this.#published(variables));
    const left = count <= FEW_PARTS ? count : 2 ** Math.floor(Math.log2(count) / 2);
    if (left < count)
      out.push(
        when(op('lt', this.member, int(left)), [
          ...merged(this.member, left, count / left),
          ...this.#stored(variables, this.member),
        ]),
        BARRIER,
      );
    return [...out, ...merged(int(0), 1, left)];
  }

  /** Merges into `earlier` what the threads before each have in `own`, which it uses up. */
  scan(own: Parts, earlier: Parts): Block {
    const { variables } = own;
    const out: Stmt[] = [];
    for (let mask = 1; mask < this.#lanes; mask *= 2) {
      const others = this.#shuffled(variables, 'shuffleXor', int(mask), out);
      out.push(when(op('ne', op('and', this.member, int(mask)), int(0)), earlier.merge(others)), ...own.merge(others));
    }
    if (this.size === this.#lanes) return out;
    const gather = (part: Expr): Block => earlier.merge(this.#fetched(variables, part));
    return [...out, ...this.#published(variables), ...countUp('part', int(0), this.#part, gather)];
  }

  /** Gives all its threads the values that the first has. */
  broadcast(variables: readonly Variable[]): Block {
    const out: Stmt[] = [];
    if (variables.length === 0) return out;
    if (this.size === this.#lanes) {
      const values = this.#shuffled(variables, 'shuffle', op('and', LANE, int(-this.size)), out);
      return [...out, ...assignAll(variables, values)];
    }
    // The cells hold at least two words for each part, and a team has at least two parts.
    const [now, later] = [variables.slice(0, 2), variables.slice(2)];
    const { cells } = this.group;
    const room = fixedLengthOf(cells) / this.count;
    while (later.length > 0 && wordsOf([...now, later[0]]).length <= room) now.push(later.shift()!);
    const cellOf = (word: number): Expr => plus(int(word * this.count), this.index);
    return [
      ...this.#awaitCells(),
      when(
        op('eq', this.member, int(0)),
        wordsOf(now).map((value, word) => store(cells, cellOf(word), value, true)),
      ),
      BARRIER,
      ...assignAll(
        now,
        valuesOf(now, (word) => load(cells, cellOf(word), true)),
      ),
      ...this.broadcast(later),
    ];
  }

  /** The lanes that exchange by shuffles form one part of the team. */
  get #part(): Expr {
    return unsigned('div', this.member, int(this.#lanes));
  }

  #cellOf(word: number, part: Expr): Expr {
    const parts = this.size / this.#lanes;
    return plus(
      int(word * this.count * parts),
      this.isAcross ? plus(times(part, this.count), this.index) : plus(times(this.index, parts), part),
    );
  }

  #fetched(variables: readonly Variable[], part: Expr): Expr[] {
    return valuesOf(variables, (word) => load(this.group.cells, this.#cellOf(word, part), true));
  }

  #stored(variables: readonly Variable[], part: Expr): Block {
    return wordsOf(variables).map((value, word) => store(this.group.cells, this.#cellOf(word, part), value, true));
  }

  /** Puts each part's values where all of the team can fetch them. */
  #published(variables: readonly Variable[]): Block {
    const isFirstLane = this.#lanes === 1 ? TRUE : op('eq', unsigned('rem', this.member, int(this.#lanes)), int(0));
    return [...this.#awaitCells(), ...guarded(isFirstLane, this.#stored(variables, this.#part)), BARRIER];
  }

  #shuffled(variables: readonly Variable[], name: SubgroupOperation, lane: Expr, into: Stmt[]): Expr[] {
    const words = wordsOf(variables);
    return valuesOf(variables, (word) => inSubgroup(name, [words[word], lane], into));
  }

  #awaitCells(): Block {
    const wasBusy = this.group.isBusy;
    this.group.isBusy = true;
    return wasBusy ? [BARRIER] : [];
  }
}

/** The union of the bits that a group's threads give, as a value that may decide whether they reach a barrier. */
export function unionInGroup(name: string, bits: Expr, into: Stmt[]): Expr {
  const result = variable(name, 'u32');
  into.push({ kind: 'vote', value: bits, result, at: { file: '', line: 0, column: 0, function: '' } });
  return read(result);
}

export const NONE = uint(0xffffffff);

/** How many neighbours in a group of this size surely share a subgroup. A group of another size might leave lanes empty. */
export function lanesFor(groupSize: number, { subgroups, leastSubgroup = LEAST_SUBGROUP }: Device): number {
  return subgroups && groupSize % WIDEST_SUBGROUP === 0 ? leastSubgroup : 1;
}
