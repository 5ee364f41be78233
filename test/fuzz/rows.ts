/**
 * Items that walk rows, dense or ragged, in loops that threads could share or must not: totals, extremes and their places,
 * searches, stores, running totals and histograms, with other code between them. Sums are of small integers, and so exact in any order.
 */
import type { Dice } from '../support/dice.js';
import { code, NOTHING, optional, type Piece, type Program } from './program.js';
import { STRAY } from './reference.js';

/** The longest row, and the elements of an item's own in `cells` and `spare`. */
const WIDTH = 320;
/** An item's room for what it packs. */
const PACKED = 4096;
const RESULTS = [
  'sum',
  'count',
  'whole',
  'tally',
  'low',
  'high',
  'best',
  'at',
  'least',
  'last',
  'first',
  'bits',
  'previous',
  'kept',
  'bins[i % 13]',
];

/** A loop's head and foot, its iteration's number within the row, and an element of the inputs. */
interface Walk {
  readonly start: string;
  readonly end: string;
  readonly k: string;
  readonly index: string;
}

class Rows {
  readonly width: number;
  readonly height: number;
  readonly length: number;
  #names = 0;

  constructor(readonly dice: Dice) {
    this.width = dice.pick([1, 2, 5, 8, 13, 37]);
    this.height = dice.chance(0.2) ? 2 : 1;
    this.length = dice.pick([4, 7, 16, 36, 64, 100, 203, 300]);
  }

  walk(): Walk {
    const { dice } = this;
    const k = `k${this.#names++}`;
    const loop = (head: string, index = `i * this.n + ${k}`, number = k): Walk => ({
      start: `for (${head}) {`,
      end: '}',
      k: number,
      index,
    });
    return dice.choose<Walk>(
      [6, () => loop(`let ${k} = 0; ${k} < this.n; ${k}++`)],
      [4, () => loop(`let ${k} = this.start[i]; ${k} < this.start[i + 1]; ${k}++`, k, `(${k} - this.start[i])`)],
      [3, () => this.ragged(k, loop)],
      [1, () => loop(`let ${k} = i * this.n; ${k} < (i + 1) * this.n; ${k}++`, k, `(${k} - i * this.n)`)],
      [1, () => loop(`let ${k} = this.n - 1; ${k} >= 0; ${k}--`)],
      [1, () => loop(`let ${k} = ${dice.pick(['1', 'i'])}; ${k} < this.n; ${k} += ${dice.pick([1, 2, 3])}`)],
      [1, () => loop(`let ${k} = 0; ${k} < this.n; ${k}++`, `${k} * ${this.width * this.height} + i`)],
      [1, () => loop(`let ${k} = 0, ${k}at = i; ${k} < this.n; ${k}++, ${k}at += 3`, `${k}at`)],
      [
        1,
        () => ({
          start: `for (let ${k} = 0; ${k} < 9; ${k}++) for (let ${k}b = 0; ${k}b < ${dice.pick([3, 12])}; ${k}b++) {`,
          end: '}',
          k: `(${k} * 12 + ${k}b)`,
          index: `i * 108 + ${k} * 12 + ${k}b`,
        }),
      ],
    );
  }

  /** Bounds that are sums of data, which the simplifier cannot count. */
  ragged(k: string, loop: (head: string, index?: string, number?: string) => Walk): Walk {
    const [from, to, step] = ['this.start[i]', 'this.start[i + 1]', this.dice.pick([1, 1, 1, 3])];
    const absolute = (head: string): Walk => loop(`let ${k} = ${head}`, k, `(${k} - ${from})`);
    const walk = this.dice.pick([
      loop(`let ${k} = 0; ${k} < ${to} - ${from}; ${k} += ${step}`, `${from} + ${k}`),
      loop(`let ${k} = 0; ${k} + ${from} < ${to}; ${k} += ${step}`, `${from} + ${k}`),
      loop(`let ${k} = 0; ${k} + i < this.n; ${k} += ${step}`),
      absolute(`${from}; ${k} <= ${to} - 1; ${k} += ${step}`),
      absolute(`${from}; ${to} > ${k} + 1; ${k} += ${step}`),
      absolute(`${to} - 1; ${k} >= ${from}; ${k} -= ${step}`),
    ]);
    return { ...walk, start: `${walk.start} bits ^= this.whole[${walk.index}];` };
  }

  /** Each variable's update has one spelling in a loop, or the loop would seldom be shared. */
  updates({ k, index }: Walk): string[] {
    const { dice } = this;
    const [x, odd, whole] = ['x', 'odd', 'whole'].map((array) => `this.${array}[${index}]`);
    const term = () => dice.pick([x, `${x} * this.x[${k}]`, `this.x[this.column[${index}]]`, `Math.abs(${x} - level)`]);
    const test = () =>
      dice.pick([`${x} > ${dice.pick([0, 3, 4])}`, `${whole} === 3`, `${k} % 5 === 1`, `${odd} < level`]);
    const order = dice.pick(['>', '>=', '<', '<=']);
    const cell = `this.cells[i * ${WIDTH} + ${k}]`;
    const spare = `this.spare[i * ${WIDTH} + ${k}]`;
    const kinds: (readonly string[])[] = [
      [
        `sum += ${term()};`,
        `sum -= ${term()};`,
        `if (${test()}) sum += ${term()};`,
        `sum += ${term()}; ${cell} = sum;`,
      ],
      [`if (${test()}) count++;`, `count += ${whole};`, `count += ${test()} ? 1 : 2;`],
      [`whole += ${whole} * ${dice.pick([1, 2 ** 28])};`, `tally += ${dice.pick([whole, '1'])};`],
      [
        `exact += ${whole} / 7;`,
        `if (${test()}) exact -= 1 / (${k} + 3);`,
        `exact = exact / 2 + ${whole};`,
        `exact = Math.fround(exact) + ${whole} / 7;`,
      ],
      [`low = Math.min(low, ${odd});`, `high = Math.max(high, ${dice.pick([odd, term()])});`],
      [
        `{ const v = ${odd}; if (v ${order} best) { best = v; at = ${k}; } }`,
        `if (${test()} && ${odd} ${order} best) { best = ${odd}; at = ${k}; }`,
        `{ const v = ${odd}; best = best ${order} v ? best : v; }`,
        `{ const v = ${odd}, is = v ${order} best; best = is ? v : best; at = is ? ${k} : at; }`,
        `if (this.odd[${k}] ${order} this.odd[at]) at = ${k};`,
        `if (${odd} ${order} this.odd[at]) at = ${index};`,
      ],
      [
        `least = Math.min(least, ${whole});`,
        `if (${whole} < least) { least = ${whole}; last = this.column[${index}]; }`,
      ],
      [
        `if (${test()}) any = true;`,
        `any = any || ${test()};`,
        `all = all && ${x} > -4;`,
        `if (all && ${test()}) all = false;`,
      ],
      [`if (${test()}) last = ${k};`, `if (first < 0 && ${test()}) first = ${k};`, `bits ^= ${whole} << (${k} & 15);`],
      [`${cell} = ${term()};`, `${cell} += ${x};`, `sum += ${cell};`, `${cell} = this.cells[i * ${WIDTH} + ${k} + 1];`],
      [`own[${k}] = ${term()};`, `sum += own[${k}];`, `this.spare[i * ${WIDTH} + ${k}] = ${whole};`],
      [
        `if (this.marks[this.column[${index}]] === 0) this.marks[this.column[${index}]] = 2;`,
        `this.totals[this.column[${index}] & 63] += ${whole};`,
        `this.atomicAdd(this.floats, ${dice.pick(['0', `${k} & 7`])}, ${x});`,
      ],
      [
        `if (${test()}) continue;`,
        `if (${test()}) { last = ${k}; break; }`,
        `if (${x} > 3 && ${k} > 20) { this.cells[i * ${WIDTH}] = ${k}; return; }`,
      ],
      [`for (let c = 0; c < ${dice.pick(['3', `${whole} + 4`])}; c++) sum += this.x[c + ${k}];`],
      [
        `count += ${x} > previous ? 1 : 0; previous = ${term()};`,
        `{ const v = ${x}, old = previous; previous = v; sum += (v - old) * previous; }`,
        `sum += previous; if (${test()}) previous = ${x};`,
      ],
      [
        `${spare} = count; count += ${whole};`,
        `{ const v = ${spare}; ${spare} = count; count += v & 3; }`,
        `high = Math.max(high, ${odd}); ${cell} = high;`,
        `count += Atomics.exchange(this.spare, i * ${WIDTH} + ${k}, 2); ${cell} = count;`,
        `if (${test()}) this.packed[i * ${PACKED} + kept++] = ${k};`,
        `if (${test()}) { kept += 2; if (kept < 40) this.packed[i * ${PACKED} + kept - 1] = ${k}; }`,
        `this.packed[i * ${PACKED} + kept] = ${k}; if (${test()}) kept++;`,
        `if (${test()} && kept < 9) this.packed[i * ${PACKED} + kept++] = ${k};`,
        `if (${test()}) this.packed[i * ${PACKED} + Atomics.add(this.sizes, i, 1)] = ${k};`,
      ],
      [
        `bins[${whole} + 4]++;`,
        `bins[this.column[${index}] % 24] += ${whole};`,
        `{ const b = ${whole} + 4; bins[b] = Math.max(bins[b], ${k}); }`,
        `if (${test()}) bins[${whole} + 9] = 1;`,
        `bits ^= bins[${whole} + 4] << (${k} & 7);`,
        `count += bins[${whole} + 4]++ & 1;`,
      ],
    ];
    const weights = [5, 2, 1.5, 2, 3, 4, 1, 2, 2, 4, 0.6, 1.5, 2, 0.7, 1.5, 5, 4];
    const chosen = Array.from({ length: dice.pick([1, 1, 2, 3]) }, () =>
      dice.choose(...kinds.map((kind, i) => [weights[i], () => kind] as const)),
    );
    const stray = dice.chance(0.06) ? [`sum += this.stray[i + ${k}]; ${STRAY}`] : [];
    return [...[...new Set(chosen)].map((kind) => dice.pick(kind)), ...stray];
  }

  loop(): Piece {
    const walk = this.walk();
    return code`${walk.start}\n${this.updates(walk).map((line) => optional(code`${line}`))}${walk.end}`;
  }

  condition(): string {
    return this.dice.pick([
      'i % 3 !== 1',
      'this.x[i] > -2',
      'level > 0',
      'count > 2',
      `this.spare[i * ${WIDTH} + 1] !== 3`,
    ]);
  }

  between(): Piece {
    const { dice } = this;
    return code`${dice.pick([
      'level = Math.sign(sum) + 1;',
      'level = high > 2 ? 1 : 3;',
      `level = this.cells[i * ${WIDTH} + ${dice.below(3)}] > 1 ? 2 : 0;`,
      `this.cells[i * ${WIDTH} + 2] = level;`,
      `this.spare[i * ${WIDTH} + 1] += 2;`,
      `if (!(${this.condition()})) return;`,
      'this.totals[0] += count & 7;',
      `level += this.stray[i + this.column[i] % 3] & 1; ${STRAY}`,
    ])}`;
  }

  statement(depth = 0): Piece {
    const { dice } = this;
    const inner = () => Array.from({ length: dice.pick([1, 2]) }, () => this.statement(depth + 1));
    const round = `round${this.#names++}`;
    const nests = depth < 2 ? 1 : 0;
    const rounds = () =>
      dice.pick([
        `for (let ${round} = 0; ${round} < ${dice.pick(['2', 'i % 3'])}; ${round}++) { level = (level + ${round}) % 3;`,
        `for (let ${round} = 0; ${round} < 3; ${round}++) { if (count > 9) ${dice.pick(['break', 'continue'])};`,
      ]);
    return optional(
      dice.choose<Piece>(
        [6, () => this.loop()],
        [2, () => this.between()],
        [
          1.5 * nests,
          () => code`if (${this.condition()}) {\n${inner()}}${dice.chance(0.3) ? code` else {\n${inner()}}` : NOTHING}`,
        ],
        [0.8 * nests, () => code`${rounds()}\n${inner()}}`],
      ),
    );
  }
}

export function rowProgram(dice: Dice): Program {
  const rows = new Rows(dice);
  const items = rows.width * rows.height;
  const statements = [...Array.from({ length: dice.below(3) }, () => rows.statement()), optional(rows.loop())];
  const values = (step: number) => `{ length: ${(items + 3) * WIDTH} }, (_, j) => ((j * ${step} + (j >> 4)) % 9) - 4`;
  const strange = dice.pick(['v', 'v', '(j % 67 === 5 ? NaN : v)', '(j % 7 === 0 ? -Infinity : v)']);
  const lengths = Array.from({ length: items }, () => dice.pick([0, 1, 3, 4, 9, 20, 21, 77, 300]));
  const starts = [0, ...lengths].map((_, i) => lengths.slice(0, i).reduce((a, b) => a + b, 0));
  const body = code`class Rows extends Kernel {
  n = ${rows.length};
  x = Float32Array.from(${values(7)});
  odd = Float32Array.from(${values(5)}).map((v, j) => ${strange});
  whole = ${dice.pick(['Int32Array', 'Int32Array', 'Int8Array'])}.from(${values(2)});
  column = Int32Array.from({ length: ${(items + 3) * WIDTH} }, (_, j) => (j * 31) % 200);
  start = ${dice.pick(['Int32Array', 'Int32Array', 'Uint32Array'])}.of(${starts.join()});
  stray = new Int32Array(${items + dice.pick([1, 30, WIDTH, WIDTH])});
  cells = new Float32Array(${items * WIDTH}).fill(1);
  spare = new ${dice.pick(['Int32Array', 'Int8Array'])}(${items * WIDTH}).fill(1);
  marks = Int32Array.from({ length: 200 }, (_, j) => j % 3);
  packed = new Int32Array(${items * PACKED});
  sizes = new Int32Array(${items});
  totals = new Int32Array(64);
  floats = new Float32Array(8);
  out = new Float32Array(${items * (RESULTS.length + 1)});
  doubles = new Float64Array(${items});
  exact = new Float64Array(${items});
  run() {
    const i = this.getGlobalId(1) * ${rows.width} + this.getGlobalId(0);
    let sum = 0, count = 0, whole = 0, tally = 0, low = Infinity, high = -Infinity, best = this.odd[i], at = 0;
    let least = Infinity, last = -1, first = -1, bits = 0, any = false, all = true, level = 1, previous = this.x[i];
    let kept = 0, exact = 0;
    const own = new Float32Array(${WIDTH}), bins = new ${dice.pick(['Int32Array', 'Int32Array', 'Float32Array', 'Uint8Array'])}(24);
${statements}
    this.exact[i] = exact;
    const place = i * ${RESULTS.length + 1};
${RESULTS.map((name, j) => optional(code`${name === 'tally' ? 'this.doubles[i] = tally;' : `this.out[place + ${j}] = ${name};`}`))}
    this.out[place + ${RESULTS.length}] = (any ? 1 : 0) + (all ? 2 : 0);
  }
}
return new Rows();`;
  return { body, size: [rows.width, rows.height] };
}
