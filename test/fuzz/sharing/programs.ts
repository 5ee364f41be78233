/** Random kernels whose items add to, read and overwrite each other's elements. */
import type { Dice } from '../../support/dice.js';
import { code, optional, type Program } from '../program.js';

export interface SharingProgram extends Program {
  /** Every use of the shared arrays is a total of one kind, so the items must run at once. */
  readonly onlyTotals: boolean;
}

const TYPES = ['Int32Array', 'Int32Array', 'Uint32Array', 'Uint8Array', 'Int16Array', 'Float64Array', 'Array'];
const LENGTH = 1024;
const KINDS = ['add', 'max', 'min', 'or', 'xor'] as const;

class Writer {
  constructor(
    private readonly dice: Dice,
    private readonly arrays: readonly string[],
  ) {}

  #small(): number {
    return this.dice.pick([1, 1, 2, 3, 8, 12]);
  }

  /** It follows from ids and fields. `own` leans towards those that keep items apart. */
  index(own: boolean): string {
    const { dice } = this;
    const c = this.#small();
    if (own || dice.chance(0.3))
      return dice.pick(['i', 'i', 'y * this.w + x', `i + this.n`, `2 * i + ${c % 2}`, 'i ^ this.m']);
    return dice.pick([
      `i + ${c}`,
      `${c}`,
      'i >> 1',
      'this.n - 1 - i',
      '(i * 7) % this.n',
      `x * ${c} + y`,
      'x',
      'y',
      'i + this.w',
      'i + this.getPassId()',
      `Math.min(i + ${c}, this.n - 1)`,
      `i - (i % ${c})`,
      `i & ~this.m`,
      `(i + this.m) | 1`,
      'Math.floor(i / 1.5)',
    ]);
  }

  #element(index: string): string {
    return `${this.dice.pick(this.arrays)}[${index}]`;
  }

  #operand(): string {
    return this.dice.pick(['this.v[i]', '(i & 63)', '3', '(this.v[i] >> 1)']);
  }

  total(kind: (typeof KINDS)[number], index: string): string {
    const [cell, x] = [this.#element(index), this.#operand()];
    const [wins, loses] = kind === 'max' ? ['>', '<='] : ['<', '>='];
    if (kind === 'or' || kind === 'xor') return `${cell} ${kind === 'or' ? '|' : '^'}= ${x};`;
    if (kind === 'add') {
      return this.dice.pick([
        `${cell} += ${x};`,
        `${cell}--;`,
        `${cell} = ${x} + ${cell};`,
        `{ const old = ${cell}; ${cell} = old - ${x} + 1; }`,
        `{ let sum = ${cell}; for (let j = 0; j < (i & 3); j++) sum += j; ${cell} = sum; }`,
        `${cell} = i % 3 ? ${cell} + ${x} : ${cell};`,
        `[1, 2].forEach((step) => { ${cell} += step; });`,
      ]);
    }
    return this.dice.pick([
      `${cell} = Math.${kind}(${cell}, ${x});`,
      `if (${x} ${wins} ${cell}) ${cell} = ${x};`,
      `if (!(${x} ${loses} ${cell})) ${cell} = ${x};`,
      `${cell} = ${x} ${loses} ${cell} ? ${cell} : ${x};`,
    ]);
  }

  update(index: string): string {
    const cell = this.#element(index);
    return this.dice.pick([`${cell} = (${cell} * 3 + ${this.#operand()}) & 127;`, `this.out[i] += ${cell}++ & 127;`]);
  }

  /** Loads and stores at indexes from data are left out: any order of theirs is right. */
  plain(own: boolean): string {
    const [first, second] = [0, 1].map(() => this.#element(this.index(own)));
    return this.dice.pick([
      `${first} = ${this.#operand()};`,
      `${first} = 5;`,
      `${first} = (${second} + 1) & 127;`,
      `this.out[i] += ${first} & 127;`,
      `if (${first} === 2) ${second} = 5;`,
      `if (${first} < 4) ${first} = 5;`,
      `if (${first} > ${second}) { const t = ${first}; ${first} = ${second}; ${second} = t; }`,
      this.update(this.index(own)),
      this.total(this.dice.pick(KINDS), this.index(own)),
    ]);
  }

  guarded(statement: string): string {
    const tests = [
      'i % 2 === 0',
      '(x + y) & 1',
      `i < ${this.#small()}`,
      'i === 5',
      'this.v[i] > 40',
      'x > y',
      '(i ^ this.m) > i',
    ];
    return this.dice.chance(0.4) ? `if (${this.dice.pick(tests)}) { ${statement} }` : statement;
  }
}

export function sharingProgram(dice: Dice): SharingProgram {
  const size = dice.pick([[64], [97], [12, 8], [5, 16]]);
  const [width, height = 1] = size;
  const type = dice.pick(TYPES);
  const aliases = type === 'Array' ? ['this.a'] : ['this.a', `this.a.subarray(${dice.pick([1, 8, 300])})`];
  const fresh = `${type}.from({ length: ${LENGTH} }, (_, i) => (i * 5) % 7)`;
  const writer = new Writer(dice, dice.pick([['this.a'], ['this.a', 'this.b']]));
  const indirect = (): string => dice.pick(['this.key[i]', 'this.order[i]', 'this.order[i]']);
  const kind = dice.pick(KINDS);
  const theme = dice.pick(['totals', 'own', 'own', 'any', 'any', 'indirect']);
  const statement = {
    totals: () => writer.total(kind, dice.chance(0.4) ? indirect() : writer.index(false)),
    own: () => writer.plain(true),
    any: () => writer.plain(false),
    indirect: () => (dice.chance(0.6) ? writer.update(indirect()) : writer.total(dice.pick(KINDS), indirect())),
  }[theme];
  const lines = Array.from({ length: 1 + dice.below(3) }, () => optional(code`${writer.guarded(statement())}`));
  const n = width * height;
  const body = code`return new (class extends Kernel {
    a = ${fresh};
    b = ${dice.chance(0.5) ? dice.pick(aliases) : fresh};
    v = Uint8Array.from({ length: ${n} }, (_, i) => (i * 37) % 101);
    key = Int32Array.from({ length: ${n} }, (_, i) => (i * 11) % 13);
    order = Int32Array.from({ length: ${n} }, (_, i) => (i * 31) % ${n});
    out = new Int32Array(${n});
    w = ${width};
    n = ${n};
    m = ${dice.pick([1, 4, 6])};
    run() {
      const x = this.getGlobalId(0), y = ${height > 1 ? 'this.getGlobalId(1)' : '0'}, i = y * this.w + x;
      ${lines}
    }
  })();`;
  return { body, size, passes: dice.pick([1, 1, 3]), onlyTotals: theme === 'totals' };
}
