/**
 * Loop nests of the kinds that the optimising passes rewrite: products, stencils, searches and totals,
 * under guards and over ragged ranges. All values are small integers, so even float sums are exact.
 */
import type { Dice } from '../../support/dice.js';
import { code, NOTHING, optional, type Piece, type Program } from '../program.js';
import { STRAY } from '../reference.js';
import { type Coordinate, indexOf, LENGTH, loopOver, MAX_LIMIT, neighbour } from './indexes.js';

const INPUTS = ['Float32Array', 'Float32Array', 'Int32Array', 'Int16Array', 'Int8Array'];
const OUTPUTS = ['Float32Array', 'Float32Array', 'Int32Array', 'Int32Array', 'Uint8Array', 'Int16Array'];

class Nest {
  readonly fields: string[] = [];
  readonly x: Coordinate;
  readonly y: Coordinate;
  readonly z: Coordinate;
  /** The item's own element of `out`. */
  readonly own: string;
  #names = 0;

  constructor(readonly dice: Dice) {
    const isEven = dice.chance(0.6);
    const extent = (most: number) => (isEven ? 4 * (1 + dice.below(most / 4)) : 1 + dice.below(most));
    this.x = this.coordinate('x', extent(MAX_LIMIT));
    this.y = this.coordinate('y', dice.chance(0.25) ? 1 : extent(40));
    this.z = this.coordinate('z', dice.chance(0.85) ? 1 : 2);
    this.own = `(z * ${this.y.size} + y) * ${this.x.size} + x`;
  }

  coordinate(text: string, limit: number): Coordinate {
    if (this.dice.chance(0.3)) return { text, limit, size: `${limit}` };
    this.fields.push(`${text}Size = ${limit};`);
    return { text, limit, size: `this.${text}Size` };
  }

  name(prefix: string): string {
    return `${prefix}${this.#names++}`;
  }

  load(...coordinates: [Coordinate, Coordinate?]): string {
    const { dice } = this;
    const [first, second] = coordinates[1] && dice.chance(0.5) ? [coordinates[1], coordinates[0]] : coordinates;
    const index = indexOf(dice, first, second);
    return `this.${dice.pick(['a', 'b'])}[${dice.chance(0.05) ? `this.order[${index}]` : index}]`;
  }

  condition(...counters: Coordinate[]): string {
    const { dice, x, y } = this;
    const one = dice.pick([x, y, ...counters]);
    return dice.pick([
      `${one.text} > 0`,
      `x ${dice.pick(['<', '<=', '>', '>='])} ${dice.pick(['y', 'y', '8'])}`,
      `${one.text} !== ${dice.pick([x, y]).text}`,
      `x >= 1 && x < ${x.size} - 1 && y < ${y.size} - 1`,
      `!(x === 0 || ${one.text} === ${one.size} - 1)`,
      `(x + ${one.text}) % 3 !== 0`,
      `${this.load(one)} > -2`,
      `this.mode === ${dice.below(2)} && x < ${x.size} - 2`,
    ]);
  }

  update(value: string, counter = '0'): string {
    const { dice } = this;
    return dice.choose(
      [6, () => `sum += ${value};`],
      [1, () => `best = Math.min(best, ${value});`],
      [1, () => `{ const v = ${value}; if (v < best) { best = v; found = ${counter}; } }`],
      [1, () => `most = Math.max(${dice.pick([`most, ${value}`, `${value}, most`, `most, ${value}, -3`])});`],
      [0.5, () => `fewest = Math.min(fewest, (${value}) | 0);`],
      [
        0.5,
        () =>
          `{ const v = (${value}) | 0; if (${dice.pick(['v < fewest', 'fewest >= v'])}) { fewest = v; found = ${counter}; } }`,
      ],
      [1, () => `this.out[${this.own}] += ${value};`],
      [0.5, () => `held[${counter} & 3] += ${value};`],
      [0.5, () => this.atomic(value)],
    );
  }

  /** A loop whose loads are shared by rows, by columns or by all. */
  product(outer: Coordinate[] = []): Piece {
    const { dice, x, y, z } = this;
    const k = this.coordinate(
      this.name('k'),
      outer.length > 0 ? dice.pick([2, 3, 9]) : dice.pick([0, 3, 8, 16, 21, 32, 37, 70]),
    );
    const { start, end, mayContinue } = loopOver(dice, k);
    const load = () => this.load(k, dice.pick([x, x, y, y, z, undefined, ...outer]));
    const value = () =>
      dice.pick([`${load()} * ${load()}`, `Math.abs(${load()} - ${this.load(x, y)})`, `${load()} + ${k.text}`]);
    const walker = this.name('walker');
    const statement = () =>
      dice.choose<Piece>(
        [8, () => code`${this.update(value(), k.text)}`],
        [1, () => code`if (${this.condition(k)}) ${this.update(value(), k.text)}`],
        [mayContinue ? 1 : 0, () => code`if (!(${this.condition(k)})) continue;`],
        [
          1,
          () =>
            code`if (${k.text} !== ${dice.pick(['x', 'y'])}) { ${this.update(value(), k.text)} sum -= ${value()}; }`,
        ],
        [0.3, () => code`if (sum > 40) break;`],
        [1, () => code`sum += this.a[${walker}]; ${walker} += ${dice.pick(['1', '4', x.size])} >> 2;`],
        [outer.length === 0 ? 1 : 0, () => this.product([k])],
      );
    const body = Array.from({ length: dice.pick([1, 1, 2, 3]) }, () => optional(statement()));
    return code`{ let ${walker} = ${dice.pick(['x', 'y', '0'])};\n${start}\n${body}${end} } }`;
  }

  /** Measures the item's own long row against others, one after another. */
  search(): Piece {
    const { dice, x, y } = this;
    const row = this.coordinate(this.name('row'), dice.pick([4, 5, 16, 18, 35]));
    const k = this.coordinate(this.name('k'), dice.pick([65, 68, 72]));
    const [outer, inner] = [loopOver(dice, row), loopOver(dice, k)];
    const [own, other] = [this.load(dice.pick([x, x, y]), k), this.load(row, k)];
    const term = dice.pick([`${own} * ${other}`, `Math.abs(${own} - ${other})`]);
    const first = dice.pick(['0', '0', '0', row.text, this.load(row), 'found']);
    const step = dice.pick([`part += ${term};`, `part += ${term};`, `part = Math.max(part, ${term});`]);
    const skip = inner.mayContinue && dice.chance(0.2) ? `if (${this.condition(k)}) continue;` : '';
    const use = optional(code`${this.update('part', row.text)}`);
    return code`{ ${outer.start} let part = ${first};\n${inner.start} ${skip} ${step} ${inner.end} }\n${use}${outer.end} } }`;
  }

  /** A loop that starts or ends at an id. */
  triangle(): Piece {
    const { dice, x, y } = this;
    const k: Coordinate = { text: this.name('k'), limit: MAX_LIMIT, size: `${MAX_LIMIT}` };
    const bound = (fixed: string) => {
      const { text } = dice.pick([x, y]);
      return dice.pick([fixed, fixed, text, `${text} - 1`, `${MAX_LIMIT - 1} - ${text}`]);
    };
    const [low, high] = [`${bound('-1')} + 1`, bound(`${MAX_LIMIT - 1}`)];
    const start = dice.pick([
      `${k.text} = ${low}; ${k.text} < ${high}; ${k.text}++`,
      `${k.text} = ${low}; ${k.text} <= ${high}; ${k.text}++`,
      `${k.text} = ${high}; ${k.text} >= ${low}; ${k.text}--`,
    ]);
    const load = () => this.load(k, dice.pick([x, y, undefined]));
    const skip = dice.chance(0.2) ? `if (${this.condition(k)}) continue;` : '';
    const step = this.update(`${load()} * ${load()}`, k.text);
    return code`{ let ${k.text} = 0; for (${start}) { ${skip} ${step} } ${dice.pick(['', `sum += ${k.text};`])} }`;
  }

  /** Filters each channel of a row of pixels. */
  channels(): Piece {
    const { dice } = this;
    const loops = `for (let c = 0; c < ${dice.pick([2, 3, 4])}; c++) { let part = 0; for (let dx = 0; dx < ${dice.pick([5, 66])}; dx++)`;
    const pixel = `this.a[4 * (y * 32 + ${dice.pick(['Math.min(x + dx, 31)', '((x + dx) & 31)'])}) + c]`;
    return code`${loops} part += ${pixel} * this.b[dx]; ${this.update('part', 'c')} }`;
  }

  stencil(): Piece {
    const { dice, x, y } = this;
    const [across, down] = [dice.pick([1, 1, 2, 3]), dice.below(2)];
    const loops = `for (let dy = -${down}; dy <= ${down}; dy++) for (let dx = -${across}; dx <= ${across}; dx++)`;
    const at = (row: string, column: string) => `this.a[${row} * ${x.size} + ${column}]`;
    const weight = dice.pick(['', ` * this.b[(dy + ${down}) * 7 + dx + ${across}]`]);
    const inside = `x + dx >= 0 && x + dx < ${x.size} && y + dy >= 0 && y + dy < ${y.size}`;
    return dice.pick([
      code`${loops} ${this.update(at(neighbour(dice, y, 'dy').text, neighbour(dice, x, 'dx').text) + weight, '(dx + 3)')}`,
      code`${loops} if (${inside}) ${this.update(at('(y + dy)', 'x + dx') + weight)}`,
      code`for (let c = Math.max(0, x - ${across}); c < Math.min(${x.size}, x + ${across}); c++) ${this.update(at('y', 'c'))}`,
      code`for (let c = 0; c < 3; c++) held[c] = ${at('y', neighbour(dice, x, 'c').text)};`,
    ]);
  }

  atomic(value: string): string {
    const { dice } = this;
    const cell = dice.pick(['0', '1', 'x', 'y', 'this.mode', `(${value}) & 31`, 'x % 5']);
    return dice.pick([
      `this.atomicAdd(this.floats, ${cell}, (${value}) % 4);`,
      `this.atomicMax(this.highs, ${cell}, ${value});`,
      `this.atomicMin(this.lows, ${cell}, ${value});`,
      `Atomics.${dice.pick(['add', 'sub'])}(this.counts, ${cell}, ${dice.pick(['1', `(${value}) | 0`])});`,
      `Atomics.${this.#bitwise}(this.bits, ${cell}, (${value}) | 0);`,
    ]);
  }

  get #bitwise(): string {
    return ['and', 'or', 'xor'][this.x.limit % 3];
  }

  statement(): Piece {
    const { dice, x, y } = this;
    const work = dice.choose<Piece>(
      [5, () => this.product()],
      [3, () => this.stencil()],
      [2, () => this.search()],
      [2, () => this.triangle()],
      [0.7, () => this.channels()],
      [2, () => code`${this.update(`${this.load(y, x)} * ${this.load(x)}`)}`],
      [2, () => code`${this.atomic(dice.pick(['sum', this.load(y, x)]))}`],
      [0.3, () => code`sum += this.stray[x + y]; ${STRAY}`],
    );
    if (dice.chance(0.8)) return optional(work);
    const otherwise = dice.chance(0.5) ? NOTHING : code` else { ${this.update(this.load(y, x))} }`;
    return optional(code`if (${this.condition()}) {\n${work}\n}${otherwise}`, code`${work}\n`);
  }

  /** Declares x, y and z, and gives the range. */
  ids(): { head: string; size: Program['size'] } {
    const { dice, x, y, z } = this;
    const padding = dice.pick([0, 0, 0, 3, 4]);
    if (z.limit === 1 && dice.chance(0.3)) {
      const row = dice.pick([`Math.floor(i / ${x.size})`, `(i / ${x.size}) | 0`]);
      const column = dice.pick([`i % ${x.size}`, `i - y * ${x.size}`]);
      const guard = padding ? `if (i >= ${x.size} * ${y.size}) return;` : '';
      return {
        head: `const i = this.getGlobalId(); ${guard} const y = ${row}; const x = ${column}; const z = 0;`,
        size: [x.limit * y.limit + padding],
      };
    }
    const [first, second] = dice.chance(0.7) ? [x, y] : [y, x];
    const ids = [first, second, z].map(({ text }, d) => `const ${text} = this.getGlobalId(${d});`);
    const guard = padding ? `if (x >= ${x.size} || y >= ${y.size}) return;` : '';
    return { head: `${ids.join(' ')} ${guard}`, size: [first.limit + padding, second.limit + padding, z.limit] };
  }
}

export function loopProgram(dice: Dice): Program {
  const nest = new Nest(dice);
  const { head, size } = nest.ids();
  const statements = Array.from({ length: dice.pick([1, 1, 2, 3]) }, () => nest.statement());
  const input = (step: number) =>
    `${dice.pick(INPUTS)}.from({ length: ${LENGTH + 1} }, (_, i) => ((i * ${step} + (i >> 5)) % 9) - 4).subarray(${dice.pick(['1', '0, -1', '0, -1', '0'])})`;
  const body = code`class Nest extends Kernel {
  a = ${input(7)};
  b = ${input(5)};
  order = Int32Array.from({ length: ${LENGTH} }, (_, i) => (i * 31) % ${LENGTH});
  out = new ${dice.pick(OUTPUTS)}(${nest.x.limit * nest.y.limit * nest.z.limit}).fill(1);
  stray = new Int32Array(${nest.x.limit + nest.y.limit - dice.pick([1, 1, 2])});
  floats = new Float32Array(${MAX_LIMIT});
  highs = new ${dice.pick(['Float32Array', 'Int32Array'])}(${MAX_LIMIT}).fill(-3);
  lows = new ${dice.pick(['Float32Array', 'Int32Array'])}(${MAX_LIMIT}).fill(2);
  counts = new Int32Array(${MAX_LIMIT});
  bits = new Uint32Array(${MAX_LIMIT}).fill(0xff00ff);
  mode = ${dice.below(2)};
  ${nest.fields.join(' ')}
  clamp(value: number, size: number): number {
    if (value < 0) return 0;
    return value >= size ? size - 1 : value;
  }
  run() {
    ${head}
    let sum = 0; let best = 99; let found = -1; let most = -5; let fewest = Infinity;
    const held = new Float32Array(4);
    ${optional(dice.chance(0.3) ? code`this.out[${nest.own}] = 0;` : NOTHING)}${statements}
    this.out[${nest.own}] ${dice.pick(['=', '+='])} sum + best + found + most + (fewest === Infinity ? 7 : fewest | 0) + held[0] - held[2];
  }
}
return new Nest();`;
  return { body, size };
}
