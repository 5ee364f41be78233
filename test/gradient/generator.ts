/** Random kernels whose values stay small, and smooth but for their branches, so that differences can be trusted. */
import type { Kernel } from 'runwide';
import { load } from '../fuzz/load.js';
import { Dice } from '../support/dice.js';
import type { Floats, Program } from './differences.js';

const [WIDTH, HEIGHT, ROW, LENGTH] = [5, 3, 6, 40];
const ITEMS = WIDTH * HEIGHT;

interface Scope {
  /** None is negative, or more than `LENGTH - 1`. */
  readonly counters: readonly string[];
  readonly depth: number;
}

class Writer {
  #names = 0;

  constructor(private readonly dice: Dice) {}

  #counter({ counters }: Scope) {
    return this.dice.pick(['x', 'y', ...counters, ...counters]);
  }

  /** Into `a` or `b`. */
  #index(scope: Scope) {
    const { dice } = this;
    const [k, shift] = [this.#counter(scope), dice.below(3)];
    return dice.pick([
      `i + ${shift}`,
      `${k} + ${shift}`,
      `y * ${LENGTH} + ${k}`,
      `${k} * this.width + x`,
      `2 * x + ${k}`,
      `${LENGTH} - ${k}`,
      `Math.min(x + ${shift}, this.width - 1) + this.width * Math.max(y - 1, 0)`,
      `(i + ${k} + ${shift}) % ${ITEMS}`,
      `(((x - ${shift}) % this.width) + this.width) % this.width + this.width * (y === 0 ? ${HEIGHT - 1} : y - 1)`,
      `(i >> 1) * 3 + ${shift}`,
      `this.keys[${k} % 4]`,
    ]);
  }

  #place(scope: Scope) {
    const { dice } = this;
    const slot = dice.chance(0.7) ? `(${this.#counter(scope)} + ${dice.below(2)}) % ${ROW}` : dice.below(ROW);
    return dice.pick([
      'u',
      'v',
      'w',
      'u',
      `own[${slot}]`,
      `this.rows[i * ${ROW} + ${dice.chance(0.5) ? `(${slot})` : dice.below(ROW)}]`,
    ]);
  }

  #value(scope: Scope, depth = 2): string {
    const { dice } = this;
    const inner = () => this.#value(scope, depth - 1);
    if (depth === 0 || dice.chance(0.15))
      return dice.chance(0.5) ? this.#place(scope) : `this.${dice.pick(['a', 'b'])}[${this.#index(scope)}]`;
    return dice.choose(
      [3, () => `(${inner()} ${dice.pick(['+', '-'])} ${inner()}) * 0.5`],
      [3, () => `(${inner()} * ${inner()})`],
      [2, () => `Math.${dice.pick(['sin', 'tanh', 'atan'])}(${inner()})`],
      [1, () => `(${inner()} / (2 + Math.cos(${inner()})))`],
      [1, () => `Math.${dice.pick(['min', 'max'])}(${inner()}, ${inner()})`],
      [1, () => `(${this.#test(scope)} ? ${inner()} : ${inner()})`],
    );
  }

  #test(scope: Scope) {
    const { dice } = this;
    if (dice.chance(0.4))
      return `${this.#counter(scope)} ${dice.pick(['===', '!==', '>', '<='])} ${dice.pick(['1', '2', 'x'])}`;
    return `${this.#value(scope, 0)} > ${dice.pick(['0.113', '-0.207', '0.419'])}`;
  }

  #loop(scope: Scope) {
    const { dice } = this;
    const k = `k${this.#names++}`;
    const most =
      scope.counters.length === 0
        ? dice.pick(['this.steps', `${ROW}`, '19', 'i'])
        : dice.pick(['3', `${ROW}`, 'x', scope.counters[0]]);
    const body = this.block({ counters: [...scope.counters, k], depth: scope.depth + 1 });
    return dice.pick([
      `loop_${k}: for (let ${k} = 0; ${k} < ${most}; ${k}++) { ${body} }`,
      `loop_${k}: for (let ${k} = 0; ${k} < ${most}; ${k}++) { ${body} }`,
      `loop_${k}: for (let ${k} = ${most}; ${k} >= 0; ${k} -= ${dice.pick([1, 2])}) { ${body} }`,
      `let ${k} = 0; loop_${k}: while (++${k} < ${most} + this.keys[y] && u < 0.83) { ${body} }`,
    ]);
  }

  /** Mostly from the inputs alone, so that the loop around it needs no state. */
  #term(scope: Scope, others: readonly string[]) {
    const { dice } = this;
    const k = scope.counters.at(-1)!;
    const load = () => `this.${dice.pick(['a', 'b'])}[${dice.pick([k, `2 * ${k} + 1`, 'i', 'x', this.#index(scope)])}]`;
    const factor = dice.chance(0.1) ? this.#value(scope, 1) : dice.pick([load(), ...others]);
    return `(Math.sin(${load()} - ${factor}) / (2 + ${dice.pick([load(), ...others])} ** 2))`;
  }

  /** A long loop that picks a value, sums, or steps a state. */
  #reduction({ counters, depth }: Scope) {
    const { dice } = this;
    const k = `k${this.#names++}`;
    const scope = { counters: [...counters, k], depth: depth + 1 };
    const target = dice.pick(['u', 'v', 'w']);
    const others = ['u', 'v', 'w'].filter((name) => name !== target);
    const update = dice.pick([
      `${target} = Math.min(${target}, t);`,
      `${target} = Math.max(t, ${target});`,
      `if (t > ${target}) ${target} = t;`,
      `if (t < 0.113) ${target} = t * ${others[0]};`,
      `${target} += 0.03 * t;`,
      `${target} += 0.03 * t;`,
      `if (t > 0.113) ${target} -= 0.03 * t * t; else ${target} += 0.01 * ${others[1]};`,
      `${target} += 0.1 * (${target} * this.a[${k}] - ${target});`,
      `${target} += 0.03 * t * p${k}; p${k} = Math.sin(p${k} + ${dice.pick([k, 'this.keys[y]', others[0], target])});`,
      `own[0] = 0.5 * own[1] + t; own[1] = Math.sin(own[2] - own[0]); own[2] = own[0] * t;`,
    ]);
    const skip = dice.chance(0.3) ? `if (${k} === ${dice.pick(['i', '30'])}) ${dice.pick(['continue', 'break'])};` : '';
    const header = dice.pick([
      `${k} = 0; ${k} < this.steps; ${k}++`,
      `${k} = 36; ${k} > 1; ${k}--`,
      `${k} = 1; ${k} < this.steps; ${k} += this.width - 2`,
    ]);
    return `let p${k} = 0.3 * x; for (let ${header}) { ${skip} const t = ${this.#term(scope, others)}; ${update} }`;
  }

  /** A loop whose iterations each fill an array, or leave one element as the last one had it. */
  #refilling({ counters, depth }: Scope) {
    const { dice } = this;
    const k = `k${this.#names++}`;
    const scope = { counters: [...counters, k], depth: depth + 1 };
    const [row, [first, end]] = [
      `row${k}`,
      dice.pick([
        [1, 7],
        [1, 7],
        [2, 7],
        [1, 6],
      ]),
    ];
    const parts = [
      `${row}[0] = ${this.#value(scope, 1)};`,
      `for (let j = ${first}; j < ${end}; j++) ${row}[j] = u * this.a[j + ${k}] + 0.3 * ${dice.pick(['v', 'w', `${row}[j]`])};`,
    ];
    return `const ${row} = new Float64Array(7); for (let ${k} = 0; ${k} < 9; ${k}++) {
      ${(dice.chance(0.5) ? parts : parts.reverse()).join(' ')}
      ${row}[${dice.pick([1, 6])}] += 0.5 * v;
      for (let j = 0; j < 7; j++) u = Math.sin(u + ${row}[j] * ${row}[6 - j]) * 0.5;
    }`;
  }

  #statement(scope: Scope): string {
    const { dice } = this;
    const { counters, depth } = scope;
    const inner = { counters, depth: depth + 1 };
    const jump = () =>
      counters.length === 0 || dice.chance(0.1)
        ? 'return'
        : `${dice.pick(['break', 'continue'])} loop_${dice.pick(counters)}`;
    return dice.choose(
      [4, () => `${this.#place(scope)} = ${this.#value(scope)};`],
      [3, () => `${this.#place(scope)} ${dice.pick(['+=', '-='])} 0.05 * Math.sin(${this.#value(scope)});`],
      [1, () => `${this.#place(scope)} *= 0.9 + 0.1 * Math.sin(${this.#value(scope)});`],
      [1, () => `this.totals[${this.#counter(scope)} % 2] += 0.02 * ${this.#value(scope)};`],
      [
        depth < 3 ? 2 : 0,
        () =>
          `if (${this.#test(scope)}) { ${this.block(inner)} } ${dice.chance(0.5) ? `else { ${this.block(inner)} }` : ''}`,
      ],
      [depth < 3 && counters.length < 2 ? 3 : 0, () => this.#loop(scope)],
      [depth < 3 && counters.length < 2 ? 3 : 0, () => this.#reduction(scope)],
      [counters.length < 2 ? 1 : 0, () => this.#refilling(scope)],
      [1, () => `this.stored[2 * i + ${dice.below(2)}] = ${this.#value(scope)};`],
      [depth > 0 ? 1 : 0, () => `if (${this.#test(scope)}) ${jump()};`],
    );
  }

  block(scope: Scope, count = 1 + this.dice.below(3)) {
    return Array.from({ length: count }, () => this.#statement(scope)).join('\n');
  }
}

export function sourceOf(seed: number) {
  const dice = new Dice(seed);
  const ids = dice.chance(0.5) ? 'this.getGlobalId(0) + this.width * this.getGlobalId(1)' : undefined;
  const text = `
    return new (class extends Kernel {
      a = new Float64Array(0);
      b = new Float64Array(0);
      rows = new Float64Array(0);
      stored = new Float64Array(0);
      totals = new Float64Array(0);
      keys = Int32Array.of(2, 0, 3, 2);
      width = ${WIDTH};
      steps = 35;
      run() {
        const i = ${ids ?? 'this.getGlobalId()'};
        const [x, y] = ${ids ? '[this.getGlobalId(0), this.getGlobalId(1)]' : '[i % this.width, Math.floor(i / this.width)]'};
        const own = new Float64Array(${ROW});
        let [u, v, w] = [this.a[i], this.b[x], 0.3];
        ${new Writer(dice).block({ counters: [], depth: 0 }, 4)}
        this.rows[i * ${ROW}] += u * v + w + own[x];
      }
    })();`;
  return { text, size: ids ? ([WIDTH, HEIGHT] as const) : ([ITEMS] as const) };
}

export function randomPrograms(seeds: readonly number[]): Program[] {
  const loaded = load(seeds.map(sourceOf).map(({ text, size }) => ({ body: { parts: [text] }, size })));
  return loaded.map(({ compiled, complaints, program: { size } }) => ({ random }) => {
    if (complaints.length > 0) throw new Error(complaints.join('\n'));
    const out = random(ITEMS * (ROW + 2) + 2);
    const arrays: Record<string, Floats> = {
      a: random(LENGTH * WIDTH + WIDTH),
      b: random(LENGTH * WIDTH + WIDTH),
      rows: out.subarray(2, -2 * ITEMS),
      stored: out.subarray(-2 * ITEMS),
      totals: out.subarray(0, 2),
    };
    const kernel: Kernel = Object.assign(compiled(), arrays);
    // The first elements are read most.
    const inputs = [arrays.stored, arrays.a.subarray(0, 24), arrays.b.subarray(0, 24), arrays.a, arrays.b, out];
    return { out, inputs, calls: (run) => run(kernel, size) };
  });
}
