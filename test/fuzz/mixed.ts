/**
 * Programs that mix integers and fractions of any size, and read no `Float32Array`. Each operation is one that IEEE 754
 * defines, so the kernel must give the bits of its source.
 */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const ITEMS = 24;
const LENGTH = 8;
const WHOLES = [0, 1, 2, 3, 7, 10, 255, 1000, -1, -5, 65537, 16777217, 1103515245, 2654435761, -(2 ** 31), 2 ** 32];
const FRACTIONS = [0.1, 0.5, -0.3, 1.1, 0.299, 1 / 3, Math.PI, 1e-7, 43250.17, 1234567.89, 1e21, 6.6e-34, -1e-200];
const WORDS = ['Int32', 'Uint32', 'Int16', 'Uint8'];
const OUTPUTS = [...WORDS, 'Uint8Clamped', 'Float32', 'Float64', 'List'];
const ROUNDINGS = ['floor', 'ceil', 'trunc', 'round'];
const COMPARISONS = ['<', '<=', '>', '>=', '===', '!=='];
/** A double that is only stored as a float32 may be four of its steps off. */
const FLOAT32_TOLERANCE = 5 * 2 ** -23;

const literal = (value: number): string => (value < 0 ? `(${value})` : `${value}`);
const shrinkable = (piece: Piece, ...operands: Piece[]): Piece => ({ parts: [piece], simpler: [code`1`, ...operands] });

class Mixed {
  readonly fields = new Map<string, () => string>();
  readonly slots = new Map<string, number>();
  /** Doubles in memory make doubles of all that they meet, so many programs go without. */
  private readonly readsDoubles: boolean;
  private readonly outputs: string[];
  private counters = ['id'];

  constructor(private readonly dice: Dice) {
    this.readsDoubles = dice.chance(0.5);
    this.outputs = Array.from({ length: 3 }, () => dice.pick(OUTPUTS));
  }

  someWhole(): number {
    const { dice } = this;
    return dice.chance(0.3) ? dice.pick(WHOLES) : Math.round((dice.fraction() - 0.3) * 2 ** dice.pick([4, 10, 20, 31]));
  }

  someFraction(): number {
    const { dice } = this;
    return dice.chance(0.3) ? dice.pick(FRACTIONS) : (dice.fraction() - 0.3) * 10 ** (dice.below(9) - 2);
  }

  several(draw: () => number | string): string {
    return Array.from({ length: LENGTH }, draw).join(', ');
  }

  private field(name: string, initial: () => string): string {
    this.fields.set(name, initial);
    return `this.${name}`;
  }

  private index(depth: number): Piece {
    const piece = this.dice.choose<Piece>(
      [4, () => code`(${this.dice.pick(this.counters)} + ${this.dice.below(LENGTH)}) % ${LENGTH}`],
      [Number(depth > 0), () => code`${this.any(depth - 1)} & ${LENGTH - 1}`],
      [Number(depth > 0), () => code`Math.floor(Math.abs(${this.any(depth - 1)}) % ${LENGTH}) || 0`],
    );
    return { parts: [piece], simpler: [code`0`] };
  }

  /** Integers have no −0, which only a division can show. Adding 0 takes it from JavaScript too. */
  private divisor(depth: number, of: (depth: number) => Piece): Piece {
    return this.dice.choose<Piece>(
      [3, () => code`${this.dice.pick([2, 3, 7, 1000, 65521, 2 ** 31, '(-9)'])}`],
      [2, () => code`(${of(depth)} || 3)`],
      [0.3, () => code`(${of(depth)} + 0)`],
    );
  }

  private test(depth: number): Piece {
    const { dice } = this;
    const piece = dice.choose<Piece>(
      [6, () => code`(${this.any(depth)} ${dice.pick(COMPARISONS)} ${this.any(depth)})`],
      [1, () => code`Number.${dice.pick(['isInteger', 'isFinite', 'isNaN'])}(${this.any(depth)})`],
      [1, () => code`!${this.any(depth)}`],
    );
    return { parts: [piece], simpler: [code`true`, code`false`] };
  }

  /** What whole numbers and fractions have in common. */
  private combined(depth: number, of: (depth: number) => Piece): Piece {
    const { dice } = this;
    const [a, b] = [of(depth - 1), of(depth - 1)];
    const piece = dice.choose<Piece>(
      [8, () => code`(${a} ${dice.pick(['+', '-', '*', '*'])} ${b})`],
      [1.5, () => code`(${a} % ${this.divisor(depth - 1, of)})`],
      [1, () => code`Math.${dice.pick(['min', 'max'])}(${a}, ${b})`],
      [1, () => code`(${this.test(depth - 1)} ? ${a} : ${b})`],
      [1, () => dice.pick([code`(-${a})`, code`Math.abs(${a})`, code`Math.sign(${a})`, code`(${a} ** 2)`])],
      [0.5, () => code`blend(${a}, ${b})`],
    );
    return shrinkable(piece, a, b);
  }

  whole(depth: number): Piece {
    const { dice } = this;
    const typed = (type: string): string =>
      this.field(`in${type}`, () => `${type}Array.of(${this.several(() => this.someWhole())})`);
    const list = () => this.field('counts', () => `[${this.several(() => this.someWhole())}]`);
    const whole = (inner: number) => this.whole(inner);
    const any = () => this.any(depth - 1);
    const inner = Number(depth > 0);
    const piece = dice.choose<Piece>(
      [1, () => code`${literal(dice.pick(WHOLES))}`],
      [1.5, () => code`${dice.pick([...this.counters, 'm', 'n'])}`],
      [1.5, () => code`${typed(dice.pick(WORDS))}[${this.index(depth)}]`],
      [0.7, () => code`${this.field('key', () => `${this.someWhole()}`)}`],
      [0.3 * Number(this.readsDoubles), () => code`${list()}[${this.index(depth)}]`],
      [7 * inner, () => this.combined(depth, whole)],
      [2 * inner, () => code`(${any()} ${dice.pick(['|', '>>>'])} 0)`],
      [2 * inner, () => code`(${any()} ${dice.pick(['^', '&', '>>', '<<'])} ${whole(depth - 1)})`],
      [0.5 * inner, () => code`Math.imul(${any()}, ${any()})`],
      [inner, () => code`Math.${dice.pick(ROUNDINGS)}(${whole(depth - 1)} / ${this.divisor(depth - 1, whole)})`],
      [0.2 * inner, () => code`(2 ** (${any()} & 31))`],
    );
    return shrinkable(piece);
  }

  fraction(depth: number): Piece {
    const { dice } = this;
    const fractions = () => this.several(() => this.someFraction());
    const either = () => (dice.chance(0.6) ? this.someFraction() : this.someWhole());
    const memory = () =>
      dice.choose<Piece>(
        [1, () => code`${this.field('doubles', () => `Float64Array.of(${fractions()})`)}[${this.index(depth)}]`],
        [1, () => code`${this.field('list', () => `[${this.several(either)}]`)}[${this.index(depth)}]`],
        [
          1,
          () =>
            code`${this.field('rows', () => `[${this.several(() => `{ x: ${either()} }`)}]`)}[${this.index(depth)}].x`,
        ],
      );
    const any = (inner: number) => this.any(inner);
    const inner = Number(depth > 0);
    const piece = dice.choose<Piece>(
      [1.5, () => code`${literal(dice.pick(FRACTIONS))}`],
      [1.5, () => code`${dice.pick(['x', 'y'])}`],
      [1, () => code`${this.field(dice.pick(['rate', 'scale']), () => `${either()}`)}`],
      [0.5, () => code`${dice.pick(['TABLE', 'held'])}[${this.index(depth)}]`],
      [2 * Number(this.readsDoubles), memory],
      [7 * inner, () => this.combined(depth, any)],
      [3 * inner, () => code`(${any(depth - 1)} / ${this.divisor(depth - 1, any)})`],
      [2 * inner, () => code`Math.${dice.pick(ROUNDINGS)}(${any(depth - 1)})`],
      [0.7 * inner, () => code`Math.sqrt(Math.abs(${any(depth - 1)}))`],
      [0.4 * inner, () => code`Math.fround(${any(depth - 1)} % 1e6 + 1e-3)`],
    );
    return shrinkable(piece);
  }

  private any(depth: number): Piece {
    return this.dice.chance(0.5) ? this.whole(depth) : this.fraction(depth);
  }

  output(value: Piece): Piece {
    const type = this.dice.pick(this.outputs);
    const slot = this.slots.get(type) ?? 0;
    this.slots.set(type, slot + 1);
    return code`this.out${type}[${slot * ITEMS} + id] = ${value};`;
  }

  private block(depth: number): Piece {
    return code`${Array.from({ length: 1 + this.dice.below(2) }, () => this.statement(depth))}`;
  }

  private loop(depth: number): Piece {
    const { dice, counters } = this;
    const k = `k${depth}`;
    if (dice.chance(0.3))
      return code`for (let t = 0; t < 0.3 * (1 + (id & 1)); t += 0.1) {\nx += t;\n${this.block(depth - 1)}}`;
    this.counters = [...counters, k];
    const body = this.block(depth - 1);
    this.counters = counters;
    return code`for (let ${k} = 0; ${k} < ${dice.pick(['3', '5', 'id % 4'])}; ${k}++) {\n${body}}`;
  }

  statement(depth: number): Piece {
    const { dice } = this;
    const [whole, fraction] = [dice.pick(['m', 'n']), dice.pick(['x', 'y'])];
    const last = () => dice.pick(['>>>= 0', '|= 0', '&= 0x7fffffff', '%= 2147483647']);
    const piece = dice.choose<Piece>(
      [4, () => this.output(this.any(3))],
      [2, () => code`${fraction} ${dice.pick(['=', '+=', '*=', '-='])} ${this.any(2)};`],
      [1.5, () => code`${whole} ${dice.pick(['=', '=', '+=', '^='])} ${this.whole(2)};`],
      [1, () => code`${whole} = (${whole} * ${this.whole(0)} + ${this.whole(0)}) ${last().replace('=', '')};`],
      [0.7, () => code`${whole} *= ${this.whole(0)}; ${whole} ${last()};`],
      [
        0.7,
        () =>
          code`{ let s = ${this.whole(0)}; for (let j = 0; j < 3; j++) s ${dice.pick(['+=', '-='])} ${this.whole(1)} * (j + ${this.whole(0)});\n${this.output(code`${dice.pick(['s', 's >> 3', '(s * 3) | 0', '(id & 1 ? s : m) | 0'])}`)} }`,
      ],
      [0.5, () => code`held[${this.index(0)}] = ${this.any(1)};`],
      [depth > 0 ? 1 : 0, () => code`if (${this.test(1)}) {\n${this.block(depth - 1)}}`],
      [depth > 0 ? 2 : 0, () => this.loop(depth)],
    );
    return optional(piece);
  }
}

export function mixedProgram(dice: Dice): Program {
  const mixed = new Mixed(dice);
  const start = code`let m = ${literal(mixed.someWhole() | 0)}, n = id, x = ${literal(mixed.someFraction())}, y = id;`;
  const statements = Array.from({ length: 2 + dice.below(3) }, () => mixed.statement(2));
  const results = ['m', 'n', 'x', 'y'].map((name) => optional(mixed.output(code`${name}`)));
  const inputs = (prefix: string) =>
    [...mixed.fields].map(([name, initial]) => `${prefix}${name} = ${initial()};\n`).join('');
  const outputs = [...mixed.slots].map(
    ([type, slots]) =>
      `out${type} = new ${type === 'List' ? 'Array<number>' : `${type}Array`}(${slots * ITEMS}).fill(9);\n`,
  );
  const body = code`const TABLE = [${mixed.several(() => mixed.someFraction())}];
const blend = (a: number, b: number) => a * 31 + b;
return new (class extends Kernel {
${inputs('')}${outputs.join('')}${dice.chance(0.25) ? optional(code`vary() {\n${inputs('this.')}}`) : ''}run() {
const id = this.getGlobalId();
const held = [1, 2, 3, 4, 5, 6, 7, 8];
${start}
${statements}${results}}
})();`;
  return { body, size: [ITEMS], mayFault: ['overflow'], tolerances: { outFloat32: FLOAT32_TOLERANCE } };
}
