/**
 * Layers of a convolutional network: any order of the axes in memory and in the range, strides, padding and few channels.
 * Values are small integers, so sums are exact, but a weight may not be finite, which padding must not spread.
 */
import type { Dice } from '../../support/dice.js';
import { code, type Program } from '../program.js';

type Axis = readonly [name: string, size: number];

const indexOf = (axes: readonly Axis[]): string =>
  axes.reduce((index, [name, size]) => (index ? `(${index}) * ${size} + ${name}` : name), '');
const sizeOf = (axes: readonly Axis[]): number => axes.reduce((product, [, size]) => product * size, 1);

/** Takes the axes, the outermost first, out of one id. */
function unpacked(dice: Dice, axes: readonly Axis[], dimension: number): string {
  const [id, isChained] = [`id${dimension}`, dice.chance(0.5)];
  let [rest, stride] = [id, 1];
  const lines = axes.toReversed().map(([name, size], i) => {
    const line = `const ${name} = ${rest}${i === axes.length - 1 ? '' : ` % ${size}`};`;
    stride *= size;
    rest = isChained ? `Math.floor(${rest} / ${size})` : `((${id} / ${stride}) | 0)`;
    return line;
  });
  return `const ${id} = this.getGlobalId(${dimension}); ${lines.join(' ')}`;
}

export function layerProgram(dice: Dice): Program {
  const [images, channels, filters] = [dice.pick([1, 2, 3]), dice.pick([1, 3, 8]), dice.pick([4, 6, 8, 10, 12, 67])];
  const [taps, step, width, height] = [
    dice.pick([1, 3, 3, 5]),
    dice.pick([1, 1, 2]),
    4 + dice.below(24),
    1 + dice.below(6),
  ];
  const isChannelLast = dice.chance(0.25);
  const laidOut = (image: Axis, channel: Axis, ...pixel: Axis[]): Axis[] =>
    isChannelLast ? [image, ...pixel, channel] : [image, channel, ...pixel];
  const input = laidOut(['b', images], ['c', channels], ['y', height * step], ['x', width * step]);
  const output = laidOut(['b', images], ['o', filters], ['py', height], ['px', width]);
  const kernel: Axis[] = [
    ['c', channels],
    ['ky', taps],
    ['kx', taps],
  ];
  const weights: Axis[] = dice.chance(0.7) ? [['o', filters], ...kernel] : [...kernel, ['o', filters]];
  const cuts = dice.pick([[4], [2, 4], [2, 3, 4], [2, 3, 4], [1, 2, 4], [3, 4]]);
  const range = cuts.map((end, i) => output.slice(cuts[i - 1] ?? 0, end)).toReversed();

  const type = dice.pick(['Float32Array', 'Float32Array', 'Float32Array', 'Float64Array', 'Int8Array']);
  const [a, w] = [`this.a[${indexOf(input)}]`, `this.w[${indexOf(weights)}]`];
  const add = `sum ${dice.pick(['+=', '+=', '-='])} ${dice.pick([`${a} * ${w}`, `${w} * ${a}`, `${a} * ${w} * 2`, `Math.abs(${a} - ${w})`])};`;
  const [y, x] = ['y', 'x'].map((name) => `const ${name} = p${name} * ${step} + k${name} - ${taps >> 1};`);
  const [isRow, isColumn] = [`y >= 0 && y < ${height * step}`, `x >= 0 && x < ${width * step}`];
  const [overC, overY, overX] = kernel.map(([name, size]) => `for (let ${name} = 0; ${name} < ${size}; ${name}++)`);
  const loops = dice.pick([
    `${overC} ${overY} ${overX} { ${y} ${x} ${add.replace(a, `(!(${isRow}) || !(${isColumn}) ? 0 : ${a})`)} }`,
    `${overC} ${overY} ${overX} { ${y} ${x} if (${isRow} && ${isColumn}) ${add} }`,
    `${overC} ${overY} { ${y} if (!(${isRow})) continue; ${overX} { ${x} if (x < 0 || x >= ${width * step}) continue; ${add} } }`,
    `${overY} ${overX} { ${y} ${x} if (${isRow} && ${isColumn}) ${overC} ${add} }`,
  ]);
  const odd = dice.pick(['', '', `i === ${dice.below(sizeOf(weights))} ? ${dice.pick(['Infinity', 'NaN'])} : `]);
  const body = code`class Layer extends Kernel {
  a = ${type}.from({ length: ${sizeOf(input)} }, (_, i) => ((i * 7 + (i >> 5)) % 9) - 4);
  w = ${type}.from({ length: ${sizeOf(weights)} }, (_, i) => ${odd}((i * 5 + (i >> 3)) % 7) - 3);
  bias = ${type}.from({ length: ${filters} }, (_, i) => -(i % 3));
  out = new ${type === 'Int8Array' ? 'Int32Array' : type}(${sizeOf(output)}).fill(1);
  run() {
    ${range.map((axes, dimension) => unpacked(dice, axes, dimension)).join('\n')}
    let sum = ${dice.pick(['0', 'this.bias[o]'])};
    ${loops}
    this.out[${indexOf(output)}] ${dice.pick(['=', '=', '+='])} sum;
  }
}
return new Layer();`;
  return { body, size: [sizeOf(range[0]), ...range.slice(1).map(sizeOf)] as [number] };
}
