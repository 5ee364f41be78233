/** Programs as people write them without a GPU in mind: classes, recursion, nested data, strings, BigInts, packages and callbacks. */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const ITEMS = 10;
const OUTPUTS = 4;

/** An expression that gives a 32-bit integer, from the integers `names`. */
function whole(dice: Dice, names: readonly string[], depth = 2): Piece {
  const x = (): Piece => whole(dice, names, depth - 1);
  const leaf = code`${dice.chance(0.75) ? dice.pick(names) : dice.below(9)}`;
  if (depth === 0) return leaf;
  const made = dice.pick([
    () => code`((${x()} ${dice.pick(['+', '-', '^', '&'])} ${x()}) | 0)`,
    () => code`Math.imul(${x()}, ${x()})`,
    () => code`(${x()} ${dice.pick(['<', '===', '>='])} ${x()} ? ${x()} : ${x()})`,
  ])();
  return { ...made, simpler: [leaf] };
}

function big(dice: Dice, depth: number): Piece {
  const x = (): Piece => big(dice, depth - 1);
  const cut = (): Piece => code`BigInt.${dice.pick(['asIntN', 'asUintN'])}(${dice.pick([7, 32, 33, 63, 64])}, ${x()})`;
  const leaf = code`${dice.pick(['this.wide[i]', 'this.wide[9 - i]', 'this.seed', 'cell.id', 'this.ids[9 - i]', 'BigInt(i - 4)', '0x9e3779b97f4a7c15n'])}`;
  if (depth === 0) return leaf;
  const made = dice.pick([
    () => code`(${x()} ${dice.pick(['+', '-', '*', '&', '|', '^'])} ${x()})`,
    () => code`(${cut()} ${dice.pick(['>>', '<<'])} BigInt(i * ${dice.below(8)}))`,
    () => code`(${cut()} ${dice.pick(['/', '%'])} (${cut()} | 1n))`,
    () => code`((${cut()} * ${cut()}) % (${cut()} | 1n))`,
    () => code`(${cut()} < ${cut()} ? -${x()} : ~${x()})`,
  ])();
  return { ...made, simpler: [leaf] };
}

/** One statement of a recursive function of `n` and `a`, whose result is in `sum`. */
function recursiveStep(dice: Dice): Piece {
  const x = (): Piece => whole(dice, ['n', 'a', 'sum', 'own[0]', 'pair.x'], 1);
  const call = (): Piece => code`down(n - ${1 + dice.below(2)}, ${x()}, ${dice.pick(['own', 'from'])})`;
  return optional(
    dice.pick([
      () => code`sum = (${x()} + ${call()}.x) | 0;`,
      () => code`if (${x()} & 1) pair = ${call()}; else sum ^= ${x()};`,
      () =>
        code`for (let k = 0; k < 2; k++) { if (${x()} === k) ${dice.pick(['continue', 'break', 'return pair'])}; sum = (sum + k + ${call()}.y) | 0; }`,
      () => code`own[${x()} & 1] = from[1] ^ ${x()};`,
      () => code`from[0] = ${x()};`,
      () => code`sum = (n > 1 && ${call()}.x > ${x()} ? own[1] : sum + 1) | 0;`,
    ])(),
  );
}

function text(dice: Dice): Piece {
  const base = dice.pick(['this.words[i]', 'this.words[9 - i]', 'this.title', "'ab'", 'cell.name']);
  const cut = dice.pick(['', '', `.slice(${dice.below(5) - 2})`, '.substring(i & 3, 2)', '.charAt(i & 1)']);
  return code`${base}${cut}`;
}

/** With `isLinked`, it may call the functions that the constructor is given. */
function result(dice: Dice, isLinked: boolean): Piece {
  const x = (): Piece => whole(dice, ['i', 'cell.at.x', 'cell.before.y', 'cell.near.length'], 1);
  const made = (): Piece => code`new ${dice.pick(['Pair', 'Scaled'])}(${x()}, ${x()})`;
  return dice.pick([
    () => code`down(i % 5, ${x()}, Int32Array.of(1, ${x()})).total`,
    () => code`(i & 1 ? ${made()} : ${made()}).mix(cell.at).total`,
    () => code`this.pairs[(i + ${dice.below(9)}) % 10].mix(${made()}).total + +(this.pairs[i] instanceof Scaled)`,
    () =>
      code`cell.near.reduce((sum, k) => sum + this.grid[k][k & 1].length + (this.grid[k][1].at(-1) ?? 7), cell.best ?? ${x()})`,
    () =>
      code`${text(dice)}.${dice.pick(['indexOf', 'includes', 'startsWith', 'endsWith'])}(${text(dice)}) + 4 * +(${text(dice)} ${dice.pick(['<', '===', '>='])} ${text(dice)})`,
    () => code`Number(BigInt.asIntN(32, BigInt.asUintN(64, ${big(dice, 2)}) >> ${dice.pick([0, 16, 32])}n))`,
    () =>
      code`new ${dice.pick(['Int32Array', 'Uint8Array', 'Int16Array'])}(${dice.pick(['Float32Array', 'Float64Array'])}.of(${x()} / 8 + 0.0625, 3).buffer)[1]`,
    () => code`[Math.abs, (v: number) => ${whole(dice, ['v'], 1)}, Math.sign][i % 3](guarded(${x()}))`,
    () => code`bits.mix(bits.scale${dice.pick(['', '.by(5)', '.by(i)'])}(${x()})${dice.pick(['', ', i'])})`,
    () => code`this.spots[i].clone().add(new bits.Spot(${x()}, ${x()})).bounce(this.spots[${dice.below(9)}])`,
    () =>
      code`((list) => { for (const k of cell.near) if (${x()} & 1) list.push([k, ${x()}]); else list.${dice.pick(['pop', 'shift'])}(); return list.reduce((sum, [a, b]) => (sum * 3 + a - b) | 0, list.length); })([[i, ${x()}]])`,
    () => code`cell.at[${x()} & 1 ? 'x' : 'y']`,
    () =>
      code`((table) => { [table[i], table[69]] = [table[69], table[i]]; table[i][1] ^= ${x()}; return table[${x()} & 63][1] + table[69][0]; })(Array.from({ length: 70 }, (_, r) => ${dice.pick(['[r, i]', 'Int32Array.of(r, -i)', 'new Array<number>(this.title.length).fill(r)'])}))`,
    ...(isLinked ? [() => code`this.model(${made()}, ${x()})`, () => code`this.steps[i % 3](${x()})`] : []).flatMap(
      (each) => [each, each, each],
    ),
  ])();
}

export function ordinaryProgram(dice: Dice): Program {
  const member = (): Piece => whole(dice, ['this.x', 'this.y', 'other.x', 'other.y'], 1);
  const isLinked = dice.chance(0.4);
  const change = (): Piece =>
    optional(
      dice.pick([
        () => code`cell.before = cell.at;`,
        () => code`if (i % ${2 + dice.below(2)}) cell.at = cell.at.mix(cell.before);`,
        () => code`[cell.at, cell.before] = [cell.before, cell.at];`,
        () => code`if (i & ${1 + dice.below(3)}) cell.best = i;`,
        () => code`{ const both = cell.at.mix(cell.at); cell.at = both; if (i & 1) cell.before = both; }`,
        () => code`this.sums[i] = BigInt.asIntN(64, this.sums[i] + ${big(dice, 1)});`,
      ])(),
    );
  const stores = Array.from(
    { length: OUTPUTS },
    (_, output) =>
      code`${change()}${optional(code`this.out[${OUTPUTS} * i + ${output}] = ${result(dice, isLinked)};`)}`,
  );
  const body = code`class Pair {
  constructor(readonly x: number, readonly y: number) {}
  get total() { return (this.x + this.y) | 0; }
  mix(other: Pair): Pair { return new Pair(${member()}, ${member()}); }
}
class Scaled extends Pair {
  readonly scale: number;
  constructor(x: number, y: number) { super(x, y); this.scale = this.total & 7; }
  override mix(other: Pair): Pair { return new Pair(super.mix(other).y, Math.imul(this.scale, ${member()})); }
}
function down(n: number, a: number, from: Int32Array): Pair {
  let pair = new Pair(a, from[0]);
  if (n <= 0) return pair;
  const own = Int32Array.of(a, n);
  let sum = 0;
  ${Array.from({ length: 3 }, () => recursiveStep(dice))}
  return new Pair(sum ^ own[0], pair.y ^ own[1]);
}
function guarded(v: number) {
  if (v === 0.5) throw new RangeError(\`\${v} is no integer\`);
  return v;
}
const each = <T,>(make: (i: number) => T, length = ${ITEMS}) => Array.from({ length }, (_, i) => make(i));
class Ordinary extends Kernel {
  title = 'abbaéab';
  words = each((i) => 'babaabé'.slice(i % 4, i % 7));
  seed = ${dice.pick(['-0x123456789abcdefn', '0xffffffffffffffffn', '12345n'])};
  wide = BigInt64Array.from(each((i) => (BigInt(i) - 5n) * 0x0fedcba987654321n));
  ids = each((i) => BigInt(i - 3) << 61n);
  sums = each((i) => BigInt(-i));
  spots = each((i) => new bits.Spot(i, 5 - i));
  grid = each((i) => each((j) => each((k) => i * j - k, (i + j) % 3), 2));
  pairs = each((i) => (i % 3 ? new Pair(i, ${dice.below(9)}) : new Scaled(-i, 5)));
  cells = each((i): { name: string; id: bigint; at: Pair; before: Pair; near: number[]; best?: number } => ({
    name: 'ab'.repeat(i % 3), id: 99n ** BigInt(i), at: new Pair(i, 2), before: new Pair(3, -i), near: each((k) => (i + k) % ${ITEMS}, i % 4), ...(i % 4 === 0 && { best: -i }),
  }));
  out = new Int32Array(${OUTPUTS * ITEMS});
  constructor(readonly model: (pair: Pair, v: number) => number, readonly steps: ((v: number) => number)[]) { super(); }
  run() {
    const i = this.getGlobalId();
    const cell = this.cells[i];
    ${stores}
  }
}
const stepBy = (k: number) => (v: number) => ${whole(dice, ['v', 'k'], 1)};
return new Ordinary((pair, v) => ${whole(dice, ['pair.total', 'pair.x', 'v'])}, [stepBy(2), Math.abs, stepBy(${dice.below(9)})]);`;
  return { body, size: [ITEMS], passes: 1 + dice.below(2) };
}
