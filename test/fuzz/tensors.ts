/**
 * Kernels over several axes that are packed into the ids in any way: convolutions and batched products, changes of
 * layout, rows that each item writes, and stencils that skip their border. Values are small integers, so sums are exact,
 * with now and then an Infinity or a NaN among them.
 */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';
import { STRAY } from './reference.js';

interface Axis {
  readonly name: string;
  readonly size: number;
}

const countOf = (axes: readonly Axis[]): number => axes.reduce((count, { size }) => count * size, 1);

/** The offset in an array with these axes, the outermost first. */
const offsetIn = (axes: readonly Axis[]): string =>
  axes.reduce((offset, { name, size }) => (offset ? `(${offset}) * ${size} + ${name}` : name), '');

function shuffled<T>(dice: Dice, items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(dice.below(left.length), 1)[0]);
}

/** Declares the axes that an id holds, the lowest first. */
function unpacked(dice: Dice, id: string, [{ name, size }, ...higher]: readonly Axis[]): string {
  if (higher.length === 0) return `const ${name} = ${id};`;
  const isPower = (size & (size - 1)) === 0;
  const rest = `${name}Rest`;
  const quotient = dice.pick([
    `Math.floor(${id} / ${size})`,
    `(${id} / ${size}) | 0`,
    ...(isPower ? [`${id} >> ${Math.log2(size)}`] : []),
  ]);
  const remainder = dice.pick([
    `${id} % ${size}`,
    `${id} - ${rest} * ${size}`,
    ...(isPower ? [`${id} & ${size - 1}`] : []),
  ]);
  return `const ${rest} = ${quotient}; const ${name} = ${remainder}; ${unpacked(dice, rest, higher)}`;
}

/** Deals the axes out among the range's dimensions, some of which are longer than they need be. */
function packed(dice: Dice, axes: readonly Axis[]): { head: string; size: Program['size'] } {
  const order = dice.chance(0.6) ? axes.toReversed() : shuffled(dice, axes);
  const dimensions: Axis[][] = [[]];
  for (const axis of order) {
    if (dimensions.at(-1)!.length > 0 && dimensions.length < 3 && dice.chance(0.5)) dimensions.push([]);
    dimensions.at(-1)!.push(axis);
  }
  const padding = dimensions.map(() => dice.pick([0, 0, 0, 0, 3]));
  const ids = dimensions.map((_, d) => `const id${d} = this.getGlobalId(${d});`);
  const guards = dimensions.flatMap((own, d) => (padding[d] ? `if (id${d} >= ${countOf(own)}) return;` : []));
  const [x, y, z] = dimensions.map((own, d) => countOf(own) + padding[d]);
  return {
    head: [...ids, ...guards, ...dimensions.map((own, d) => unpacked(dice, `id${d}`, own))].join(' '),
    size: [x, y ?? 1, z ?? 1],
  };
}

function filled(dice: Dice, type: string, length: number, hasSpecials = false): string {
  const special = hasSpecials ? `i === ${dice.below(length)} ? ${dice.pick(['Infinity', '-Infinity', 'NaN'])} : ` : '';
  return `${type}.from({ length: ${length} }, (_, i) => ${special}((i * ${dice.pick([5, 7])} + (i >> 4)) % 9) - 4)`;
}

function kernelOf(fields: string, axes: readonly Axis[], dice: Dice, work: Piece, mayLoop = true): Program {
  // An item may loop over some of the axes itself.
  const looped = axes.filter((_, i) => mayLoop && i > 0 && dice.chance(0.2));
  const { head, size } = packed(
    dice,
    axes.filter((axis) => !looped.includes(axis)),
  );
  const loops = looped.map(({ name, size }) => `for (let ${name} = 0; ${name} < ${size}; ${name}++) {`);
  return {
    body: code`class Tensors extends Kernel {\n${fields}\nrun() {\n${head}\n${loops.join(' ')}\n${work}\n${'}'.repeat(loops.length)} } }\nreturn new Tensors();`,
    size,
  };
}

/** One axis of a filter's window. It opens a loop that declares the input's `place` and the `tap`. */
function windowOver(dice: Dice, output: Axis) {
  const [taps, stride] = [dice.pick([1, 2, 3, 3, 5]), dice.pick([1, 1, 1, 2])];
  const margin = dice.pick([0, taps >> 1, taps >> 1]);
  const place = { name: `${output.name}In`, size: (output.size - 1) * stride + taps - 2 * margin || 1 };
  const tap = { name: `${output.name}Tap`, size: taps };
  const [p, t, first] = [place.name, tap.name, `(${output.name} * ${stride} - ${margin})`];
  const byTap = `for (let ${t} = 0; ${t} < ${taps}; ${t}++) { const ${p} = ${first} + ${t};`;
  const byPlace = (from: string, to: string) =>
    `for (let ${p} = ${from}; ${p} < ${to}; ${p}++) { const ${t} = ${p} - ${first};`;
  const open = dice.pick([byTap, byTap, byPlace(first, `${first} + ${taps}`)]);
  return {
    place,
    tap,
    ...dice.choose(
      [margin ? 3 : 0, () => ({ open, tests: [`${p} >= 0 && ${p} < ${place.size}`] })],
      [margin ? 1 : 0, () => ({ open: `${open} if (${p} < 0 || ${p} >= ${place.size}) continue;`, tests: [] })],
      [
        0.7,
        () => ({ open: byPlace(`Math.max(0, ${first})`, `Math.min(${place.size}, ${first} + ${taps})`), tests: [] }),
      ],
      [margin ? 0 : 3, () => ({ open, tests: [] })],
    ),
  };
}

function convolution(dice: Dice): Program {
  const axis = (name: string, ...sizes: number[]): Axis => ({ name, size: dice.pick(sizes) });
  const [batch, filter, channel] = [axis('b', 1, 2, 3), axis('o', 4, 5, 8, 12), axis('c', 3, 4, 8, 9, 27, 70)];
  const spatial = ['py', 'px'].slice(dice.pick([0, 0, 1])).map((name) => axis(name, 3, 4, 7, 8));
  const windows = spatial.map((each) => windowOver(dice, each));
  const [places, taps] = [windows.map(({ place }) => place), windows.map(({ tap }) => tap)];
  const channelsLast = dice.chance(0.35);
  const input = channelsLast ? [batch, ...places, channel] : [batch, channel, ...places];
  const weights = [
    ...(dice.chance(0.2) ? [batch] : []),
    ...(channelsLast ? [...taps, channel, filter] : [filter, channel, ...taps]),
  ];
  const output = channelsLast ? [batch, ...spatial, filter] : [batch, filter, ...spatial];

  const type = dice.pick(['Float32Array', 'Float32Array', 'Float32Array', 'Int8Array']);
  const hasSpecials = () => type === 'Float32Array' && dice.chance(0.35);
  const [x, w] = [`this.x[${offsetIn(input)}]`, `this.stray[${offsetIn(weights)}]`];
  const inside = [
    ...windows.flatMap(({ tests }) => tests),
    ...(dice.chance(0.15) ? [dice.pick(['c <= o', 'c !== px', 'px !== o'])] : []),
  ];
  const test = inside.join(' && ') || 'true';
  const term = dice.pick([`${x} * ${w}`, `${w} * ${x}`, `Math.abs(${x}) * ${w}`, `(${x} - this.bias[b]) * ${w}`]);
  const step = dice.pick([
    `if (${test}) sum += ${term};`,
    `if (${test}) sum -= ${term};`,
    `if (${test}) { sum += ${term}; other += ${dice.pick(['1', x, `${x} * ${x}`, w])}; }`,
    `sum += ${test} ? ${term} : 0;`,
    `sum += (${test} ? ${x} : 0) * ${w};`,
    `if (${test}) other = Math.max(other, ${x} + ${w});`,
  ]);
  const loops = windows.map(({ open }) => open);
  const overChannels = `for (let c = 0; c < ${channel.size}; c++) {`;
  const ends = '}'.repeat(loops.length);
  const nest = dice.choose(
    [channelsLast ? 9 : 0, () => `${loops.join(' ')} ${overChannels}\n${step} ${STRAY}\n} ${ends}`],
    [3, () => `${overChannels} ${loops.join(' ')}\n${step} ${STRAY}\n${ends} }`],
    [
      1,
      () =>
        `${overChannels} let part = 0; ${loops.join(' ')}\n${step.replace('sum', 'part')} ${STRAY}\n${ends} sum += part; }`,
    ],
  );
  const fields = `x = ${filled(dice, type, countOf(input), hasSpecials())};
stray = ${filled(dice, type, countOf(weights) - dice.pick([0, 0, 0, 0, 0, 0, 1]), hasSpecials())};
bias = ${filled(dice, type, 12)};
out = new ${type === 'Float32Array' ? type : 'Int32Array'}(${countOf(output)});`;
  const own = `this.out[${offsetIn(output)}]`;
  const mask = dice.chance(0.2) ? `if (px > o) { ${own} = -7; return; }` : '';
  const start = `let sum = ${dice.pick(['0', '0', 'this.bias[o]'])}; let other = 0;`;
  return kernelOf(fields, output, dice, code`${optional(code`${mask}`)}${start}\n${nest}\n${own} = sum + other;`);
}

function changeOfLayout(dice: Dice): Program {
  const axes = ['a', 'b', 'c', 'd']
    .slice(dice.below(3))
    .map((name) => ({ name, size: dice.pick([2, 3, 4, 5, 8, 12]) }));
  const type = dice.pick(['Float32Array', 'Int8Array', 'Float64Array']);
  const fields = `x = ${filled(dice, type, countOf(axes))}; out = new ${type}(${countOf(axes)});`;
  const source = dice.chance(0.3) ? axes : shuffled(dice, axes);
  const extra = optional(code` + ${dice.pick(['0', '0', dice.pick(axes).name])}`);
  return kernelOf(fields, axes, dice, code`this.out[${offsetIn(axes)}] = this.x[${offsetIn(source)}]${extra};`);
}

function rows(dice: Dice): Program {
  const items = ['y', 'x'].slice(dice.pick([0, 1, 1])).map((name) => ({ name, size: dice.pick([5, 32, 37]) }));
  const n = dice.pick([4, 5, 7, 16, 66, 72, 97]);
  const type = dice.pick(['Float32Array', 'Float32Array', 'Int32Array', 'Float64Array']);
  const fields = `x = ${filled(dice, type, countOf(items) * n)}; out = ${filled(dice, type, countOf(items) * n)};`;
  const loop = dice.pick([
    `k = 0; k < ${n}; k++`,
    `k = 0; k < ${n}; k++`,
    `k = 1; k < ${n}; k++`,
    `k = ${n - 1}; k >= 0; k--`,
  ]);
  const value = dice.pick(['this.x[at + k]', 'this.x[at + k]', 'this.x[k]', 'k', 'this.out[at + k]']);
  const guard = dice.pick(['', '', '', 'if (k !== x)', 'if (state > 1)']);
  const work = code`const at = (${offsetIn(items)}) * ${n}; let state = this.x[x];
${optional(code`${dice.pick(['', '', 'if (x % 3 === 1) return;', 'this.out[at] = 9;'])}`)}
for (let ${loop}) { state = Math.abs(state - ${value}); ${guard} this.out[at + k] = state; }
${optional(code`${dice.pick(['', '', '', 'this.out[at + 1] += 3;'])}`)}`;
  return kernelOf(fields, items, dice, work, false);
}

/** Items that each work out a row of results from a sparse row or a dense one, with their loops in either order. */
function rowsOfResults(dice: Dice): Program {
  const items = ['y', 'x'].slice(dice.pick([0, 1, 1])).map((name) => ({ name, size: dice.pick([3, 9]) }));
  const [count, n] = [countOf(items), dice.pick([3, 8, 20])];
  const lengths = Array.from({ length: count }, () => dice.pick([0, 1, 4, 9, 50, 1100]));
  const starts = [0, ...lengths].map((_, i) => lengths.slice(0, i).reduce((a, b) => a + b, 0));
  const fields = `start = Int32Array.of(${starts.join()}); x = ${filled(dice, 'Float32Array', starts[count] + 12 * count)};
column = Int32Array.from({ length: ${starts[count]} }, (_, i) => (i * 5) % 12);
stray = ${filled(dice, 'Float32Array', 12 * n - dice.pick([0, 0, 0, 0, 1]))}; out = ${filled(dice, 'Float32Array', count * n)};`;
  const [terms, row] = dice.pick([
    ['for (let e = this.start[i]; e < this.start[i + 1]; e++)', 'this.column[e]'],
    ['for (let e = 12 * i; e < 12 * i + 12; e++)', '(e - 12 * i)'],
    ['for (let e = 0; e < 12; e++)', 'e'],
  ]);
  const each = `for (let k = 0; k < ${n}; k++)`;
  const [term, own] = [
    `this.x[${row === 'e' ? '12 * i + e' : 'e'}] * this.stray[${row} * ${n} + k]`,
    `this.out[i * ${n} + k]`,
  ];
  // Some of these tie the results together.
  const other = dice.pick(['k', 'k', 'k', `${n - 1} - k`, '0']);
  const work = dice.pick([
    `${each} { let sum = 0; ${terms} sum += ${term}; ${own} = sum; }`,
    `${dice.pick([`${each} ${own} = k;`, `${own.replace('k', '0')} = 1;`, ''])} ${terms} ${each} ${own} += ${term};`,
    `const sums = new Float32Array(${n}); let seen = 0; ${terms} { seen++; ${each} sums[k] += ${term}; } ${each} ${own} = sums[${other}] + seen;`,
    `${terms} { if (this.x[e] > 2) ${dice.pick(['continue', 'break'])}; ${each} this.out[i * ${n} + ${other}] += ${term}; } ${each} ${own} *= 2;`,
  ]);
  return kernelOf(fields, items, dice, code`const i = ${offsetIn(items)};\n${work} ${STRAY}`, false);
}

function withoutBorder(dice: Dice): Program {
  const [width, height, border] = [dice.pick([16, 24, 40]), dice.pick([8, 12]), dice.pick([1, 2, 3])];
  const type = dice.pick(['Float32Array', 'Uint8Array', 'Int16Array']);
  const fields = `x = ${filled(dice, type, width * height)}; out = ${filled(dice, type, width * height)};`;
  const axes = [
    { name: 'y', size: height - 2 * border },
    { name: 'x', size: width - 2 * border },
  ];
  const work = code`const i = (y + ${border}) * ${width} + x + ${border};
this.out[i] ${dice.pick(['=', '+='])} this.x[i - ${border}] + this.x[i + 1] - this.x[i + ${width}];`;
  return kernelOf(fields, axes, dice, work);
}

export function tensorProgram(dice: Dice): Program {
  return dice.choose(
    [6, () => convolution],
    [1.5, () => changeOfLayout],
    [3, () => rows],
    [2.5, () => rowsOfResults],
    [1, () => withoutBorder],
  )(dice);
}
