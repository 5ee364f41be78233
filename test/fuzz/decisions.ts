/** Doubles that are only cut to integers or compared, on data that is full of ties, near ties and extremes. */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const ITEMS = 64;
const SHORT = ['0.5', '0.25', '1.5', '0.0625', '2', '-3', '255', '128', '9', '3'];
const LONG = ['0.1', '0.299', '0.587', '1.1', '-0.7', '(1 / 3)', '(1 / 9)', '0.49999999', '1e-7', '16777217'];
const EXTREME = ['0', '1e-40', '1e-300', '3e38', '-1e39', '1e300', 'Infinity', '-Infinity', 'NaN', '5e-324'];
const FUNCTIONS = ['exp', 'log', 'log2', 'log10', 'sin', 'cos', 'atan', 'tanh', 'tan'];

class Generator {
  readonly #doubles: string[] = [];
  readonly #mutable: string[] = [];
  readonly #counters: string[] = [];
  #names = 0;
  #outputs = 0;
  /** Functions may be two steps off, which shows if one undoes another. */
  #mayCall = true;

  constructor(private readonly dice: Dice) {}

  get outputs(): number {
    return this.#outputs;
  }

  number(): string {
    return this.dice.pick(this.dice.choose([10, () => SHORT], [8, () => LONG], [1, () => EXTREME]));
  }

  #index(): string {
    return `(${['i', ...this.#counters].join(' + ')} + ${this.dice.below(5)}) & 63`;
  }

  #leaf(): string {
    const { dice } = this;
    return dice.choose<string>(
      [5, () => `this.bytes[${this.#index()}]`],
      [1, () => `this.wholes[${this.#index()}]`],
      [2, () => `this.${dice.pick(['short', 'mixed'])}[${this.#index()}]`],
      [1, () => `TABLE[(${this.#index()}) & 3]`],
      [1, () => dice.pick(['i', 'level', ...this.#counters])],
      [2, () => dice.pick(['this.gain', 'this.count'])],
      [4, () => `(${this.number()})`],
      [this.#doubles.length > 0 ? 8 : 0, () => dice.pick(this.#doubles)],
    );
  }

  /** A fraction, so that no integer overflows or loses the sign of its zero. */
  #double(depth: number): Piece {
    const { dice } = this;
    const leaf = code`(${this.#leaf()} * this.one)`;
    const part = (): Piece => this.#double(depth - 1);
    const term = (): Piece =>
      code`(${this.#leaf()} ${dice.pick(['*', '*', '/', '+'])} ${dice.pick([...SHORT.slice(0, 4), ...LONG.slice(0, 8)])})`;
    if (depth <= 0) return dice.chance(0.2) ? leaf : term();
    const piece = dice.choose<Piece>(
      [8, () => code`(${part()} ${dice.pick(['+', '+', '-', '*', '/'])} ${part()})`],
      [4, () => code`(${part()} ${dice.pick(['+', '-', '*', '/'])} (${this.number()}))`],
      [2, () => code`Math.${dice.pick(['min', 'max'])}(${part()}, ${dice.chance(0.5) ? part() : this.number()})`],
      [2, () => code`Math.${dice.pick(['abs', 'sqrt'])}(${part()})`],
      [1, () => code`(Math.${dice.pick(['floor', 'ceil', 'round', 'trunc'])}(${part()}) + 0.5)`],
      [1, () => code`(${this.#test(depth - 1)} ? ${part()} : ${part()})`],
      [1, () => code`((this.bytes[${this.#index()}] + level + 1) / ${dice.pick(['2', '6', '10', 'this.count'])})`],
      [this.#mayCall ? 2 : 0, () => this.#call(term())],
      [2, term],
    );
    return { ...piece, simpler: [leaf] };
  }

  #call(operand: Piece): Piece {
    this.#mayCall = false;
    if (this.dice.chance(0.3)) return code`(255 * Math.pow(${operand} / 255, ${this.dice.pick(['2.2', '0.45', '2'])}))`;
    return code`(100 * Math.${this.dice.pick(FUNCTIONS)}(${operand} / 64))`;
  }

  #test(depth: number): Piece {
    const other = this.dice.chance(0.5) ? this.#double(depth) : this.number();
    return code`${this.#double(depth)} ${this.dice.pick(['<', '<=', '>', '>=', '===', '!=='])} (${other} as number)`;
  }

  #store(): Piece {
    const { dice } = this;
    const [value, at] = [this.#double(dice.below(3)), `${this.#outputs++ * ITEMS} + i`];
    return dice.choose<Piece>(
      [3, () => code`this.clamped[${at}] = ${value};`],
      [2, () => code`this.cut[${at}] = ${value};`],
      [3, () => code`this.cut[${at}] = Math.${dice.pick(['floor', 'ceil', 'round'])}(${value});`],
      [1, () => code`this.cut[${at}] = Number.${dice.pick(['isNaN', 'isFinite'])}(${value}) ? 1 : 2;`],
      [2, () => code`this.own[i] = this.own[i] * 0.3 + ${value};`],
      [0.5, () => code`this.exact[${at}] = ${this.#mayCall ? value : '1'};`],
    );
  }

  #scoped(make: () => Piece): Piece {
    const lists = [this.#doubles, this.#mutable, this.#counters];
    const lengths = lists.map(({ length }) => length);
    const piece = make();
    lists.forEach((list, i) => (list.length = lengths[i]));
    return piece;
  }

  #declare(): Piece {
    const [name, value, isMutable] = [`v${this.#names++}`, this.#double(this.dice.below(3)), this.dice.chance(0.5)];
    this.#doubles.push(name);
    if (isMutable) this.#mutable.push(name);
    return code`${isMutable ? 'let' : 'const'} ${name} = ${value};\n`;
  }

  #loop(depth: number): Piece {
    const { dice } = this;
    const counter = `k${this.#names++}`;
    const limit = dice.pick(['3', '9', 'this.count']);
    const test = dice.chance(0.3) ? code` && ${this.#test(1)}` : '';
    this.#counters.push(counter);
    return code`for (let ${counter} = 0; ${counter} < ${limit}${test}; ${counter}++) {\n${this.block(depth - 1, false)}}`;
  }

  block(depth: number, stores = true): Piece {
    const { dice } = this;
    const inner = (): Piece => this.#scoped(() => this.block(depth - 1, stores));
    const update = (): Piece =>
      code`${dice.pick(this.#mutable)} ${dice.pick(['+=', '+=', '=', '*='])} ${this.#double(dice.below(2))};`;
    const statement = (): Piece =>
      dice.choose<Piece>(
        [3, () => this.#declare()],
        [this.#mutable.length > 0 ? 5 : 0, () => optional(update())],
        [stores ? 3 : 0.3, () => optional(this.#store())],
        [1, () => optional(code`if (${this.#test(1)}) tally++;`)],
        [
          this.#counters.length > 0 ? 1 : 0,
          () => optional(code`if (${this.#test(1)}) ${dice.pick(['break', 'continue'])};`),
        ],
        [depth > 0 ? 3 : 0, () => optional(this.#scoped(() => this.#loop(depth)))],
        [depth > 0 ? 1 : 0, () => optional(code`if (${this.#test(1)}) {\n${inner()}} else {\n${inner()}}`)],
      );
    return code`${Array.from({ length: 1 + dice.below(3) }, statement)}`;
  }

  whole(): Piece {
    return code`${this.#declare()}${this.block(2)}${optional(this.#store())}${optional(this.#store())}`;
  }
}

export function decisionProgram(dice: Dice): Program {
  const generator = new Generator(dice);
  const list = (make: (i: number) => string | number, length = ITEMS): string =>
    Array.from({ length }, (_, i) => make(i)).join();
  const flat = dice.pick([0, 1, 128, 200, 255]);
  const statements = generator.whole();
  const length = generator.outputs * ITEMS;
  const body = code`const TABLE = [${list(() => generator.number(), 3)}, 0.5];
return new (class extends Kernel {
bytes = Uint8Array.of(${list((i) => (i < 20 ? flat : dice.below(256)))});
wholes = Int32Array.of(${list(() => (dice.below(2 ** dice.below(32)) + 1) * dice.pick([1, -1]))});
short = Float64Array.of(${list(() => dice.pick(SHORT))});
mixed = Float64Array.of(${list(() => generator.number())});
own = Uint8ClampedArray.of(${list(() => dice.below(256))});
clamped = new Uint8ClampedArray(${length});
cut = new Int32Array(${length});
exact = new Float64Array(${length});
tallies = new Int32Array(${ITEMS});
one: f64 = 1;
gain = ${dice.pick(['0.5', '1.2', '0.1'])};
count = ${dice.pick(['2', '6', '12'])};
vary() { this.gain += 0.25; this.count++; }
run() {
const i = this.getGlobalId();
const level = this.bytes[i];
let tally = 0;
${statements}this.tallies[i] = tally;
}
})();`;
  return { body, size: [ITEMS] };
}
