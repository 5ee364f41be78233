/** Functions for the operations that JavaScript cannot say in one expression. A body holds only those that it uses. */
import type { ElementType } from '../../ir/nodes.js';
import type { Bindings } from './bindings.js';

/** A view of the eight bytes in which numbers change type. */
function bits(bindings: Bindings, element: ElementType): string {
  const buffer = bindings.constant('load', 'scratch', `new ${bindings.globals}.ArrayBuffer(8)`).text;
  return bindings.constant('load', `${element}View`, bindings.newArray(element, buffer)).text;
}

/** Their parameters start with `$`, so they hide none of the names that they use. */
const HELPERS = {
  isInt32: () => '($x) => ($x | 0) === $x',
  within: () => '($x, $low, $high) => $x >= $low && $x <= $high',
  nativeMin: () => '($a, $b) => ($b < $a ? $b : $a)',
  nativeMax: () => '($a, $b) => ($a < $b ? $b : $a)',
  countOnes: (b) =>
    '($x) => ($x -= ($x >>> 1) & 0x55555555, $x = ($x & 0x33333333) + (($x >>> 2) & 0x33333333), ' +
    `${b.standard('Math', 'imul')}(($x + ($x >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24)`,
  // The double product is off by at most 2^11, far less than the 2^31 that would change the rounding.
  mulHigh: (b) =>
    `($a, $b) => ${b.standard('Math', 'round')}(($a * $b - (${b.standard('Math', 'imul')}($a, $b) >>> 0)) / ${2 ** 32}) >>> 0`,
  roundToEven: (b) =>
    `($x, $up = ${b.standard('Math', 'round')}($x)) => ($up - $x === 0.5 && $up % 2 !== 0 ? $up - 1 : $up)`,
  clampToByte: (b) => `($x) => (${bits(b, 'u8c')}[0] = $x, ${bits(b, 'u8c')}[0])`,
  floatBits: (b) => `($x) => (${bits(b, 'f32')}[0] = $x, ${bits(b, 'u32')}[0])`,
  floatFromBits: (b) => `($x) => (${bits(b, 'u32')}[0] = $x, ${bits(b, 'f32')}[0])`,
  lowWord: (b) => `($x) => (${bits(b, 'f64')}[0] = $x, ${bits(b, 'u32')}[0])`,
  highWord: (b) => `($x) => (${bits(b, 'f64')}[0] = $x, ${bits(b, 'u32')}[1])`,
  fromWords: (b) =>
    `($high, $low) => (${bits(b, 'u32')}[0] = $low, ${bits(b, 'u32')}[1] = $high, ${bits(b, 'f64')}[0])`,
} satisfies Record<string, (bindings: Bindings) => string>;

export function helper(bindings: Bindings, name: keyof typeof HELPERS): string {
  return bindings.constant('load', name, HELPERS[name](bindings)).text;
}
