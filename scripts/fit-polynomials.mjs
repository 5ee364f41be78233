// Writes the library's polynomials and constants: node scripts/fit-polynomials.mjs
// Each polynomial is a least-squares fit at Chebyshev nodes, weighted by its share of the function's relative error.
import { writeFile } from 'node:fs/promises';
import { format, resolveConfig } from 'prettier';

// Fixed-point numbers with enough bits to reduce the largest double by π/2.
const BITS = 1400n;
const ONE = 1n << BITS;
const times = (a, b) => (a * b) >> BITS;
const over = (a, b) => (a << BITS) / b;
const fixed = (x) => BigInt(Math.round(x * 2 ** 200)) << (BITS - 200n);
const number = (a) => Number(a >> (BITS - 400n)) / 2 ** 400;
const count = (length, make) => Array.from({ length }, (_, i) => make(i));
const factorial = (n) => (n < 2 ? 1n : BigInt(n) * factorial(n - 1));
const alternate = (n, a) => (n % 2 ? -a : a);

/** The power series with these coefficients, at x. */
const series = (coefficient, terms = 60) => {
  const coefficients = count(terms, coefficient);
  return (x) => coefficients.reduceRight((sum, each) => times(sum, x) + each);
};
const oddReciprocals = series((n) => ONE / BigInt(2 * n + 1), 500);
const atanOfInverse = (n) => oddReciprocals(-ONE / (n * n)) / n;
const oddReciprocalsOf = (x) => times(x, oddReciprocals(times(x, x)));
const atanhOfInverse = (n) => oddReciprocals(ONE / (n * n)) / n;
const PI = 16n * atanOfInverse(5n) - 4n * atanOfInverse(239n);
const LN2 = 2n * atanhOfInverse(3n);
const LN10 = 3n * LN2 + 2n * atanhOfInverse(9n);

function solve(rows) {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0n : over(row[i], pivot[i]);
      pivot.forEach((value, j) => (row[j] -= times(factor, value)));
    }
  }
  return rows.map((row, i) => over(row.at(-1), row[i]));
}

/** Coefficients, highest first, for `target` on an interval where an error counts `x ** weight` times. */
function fitExactly(target, [low, high], length, weight) {
  const samples = count(64, (i) => {
    const x = (low + high) / 2 + ((high - low) / 2) * Math.cos((Math.PI * (i + 0.5)) / 64);
    const row = [fixed(x ** weight)];
    while (row.length < length) row.push(times(row.at(-1), fixed(x)));
    return [...row, times(row[0], target(fixed(x)))];
  });
  const dot = (i, j) => samples.reduce((sum, row) => sum + times(row[i], row[j]), 0n);
  return solve(count(length, (i) => count(length + 1, (j) => dot(i, j)))).reverse();
}

const fit = (...problem) => fitExactly(...problem).map(number);

/** Parts that add up to a value, with this many significant bits in each. */
function parts(value, ...widths) {
  return widths.map((width) => {
    const unit = 2 ** (Math.floor(Math.log2(Math.abs(number(value)))) + 1 - width);
    const part = Math.round(number(value) / unit) * unit;
    value -= fixed(part);
    return part;
  });
}

/** Groups of binary digits after the point, from this position. */
const digits = (value, first, width, length) =>
  count(length, (i) => `0x${BigInt.asUintN(width, value >> (BITS - BigInt(first + width * (i + 1)))).toString(16)}`);

const sine = series((n) => -alternate(n, ONE / factorial(2 * n + 3)));
const cosine = (skip) => series((n) => alternate(n + skip, ONE / factorial(2 * (n + skip))));
const exponential = (skip) => series((n) => ONE / factorial(n + skip));
const arcTangent = series((n) => -alternate(n, ONE / BigInt(2 * n + 3)));
const areaTangent = (skip) => series((n) => ONE / BigInt(2 * (n + skip) + 1));
const logarithm = series((n) => -alternate(n, ONE / BigInt(n + 2)));
/** For floats, JavaScript's own odd functions are accurate enough to fit to. */
const oddTail = (f) => (z) => fixed((f(Math.sqrt(number(z))) / Math.sqrt(number(z)) - 1) / number(z));

const ANGLE = [0, 0.8 ** 2];
const EXPONENT = [-0.35, 0.35];
const RATIO = [0, 0.1717 ** 2];

const float = (x) => Number(Math.fround(x).toPrecision(9));
const define = (about, name, value) => `/** ${about} */\nexport const ${name} = ${value};\n`;
const named = (about, name, values) =>
  `// ${about}\n${values.map((value, i) => `export const ${name}_${i + 1} = ${value};\n`).join('')}`;
const table = (about, name, values) => define(about, name, `new Float64Array([${values}])`);
const horner = (about, name, coefficients) =>
  define(about, name, `(x: f32): f32 => ${coefficients.map(float).reduce((sum, each) => `fma(${sum}, x, ${each})`)}`);

const triple = (value) => digits(value, 0, 28, 3);

function extended(about, name, value) {
  const exponent = Math.floor(Math.log2(number(value))) + 1;
  const fraction = over(value, fixed(2 ** exponent));
  return define(
    about,
    name,
    `(): Extended => ({ negative: false, exponent: ${exponent}, digits: [${triple(fraction)}] })`,
  );
}

/**
 * Coefficients for `series` in extended/series.ts. Each power series is cut to `length` terms, and all but the
 * first are fitted. All but the last two are stored `spare` places further left.
 */
function halves(about, name, { range, length, spare }, ...coefficients) {
  const words = coefficients.flatMap((coefficient) => {
    const tail = series((n) => coefficient(n + 1));
    const terms = [...fitExactly(tail, range, length - 1, 1), coefficient(0)];
    return terms.flatMap((term, i) => triple((i < length - 2 ? term << BigInt(spare) : term) / 2n));
  });
  return define(about, name, `new Int32Array([${words}])`) + `export const ${name}_SPARE = ${spare};\n`;
}

/** (π/4)^n / n! */
const waveTerm = (n) => (n === 0 ? ONE : times(waveTerm(n - 1), PI / 4n) / BigInt(n));

/** A factor near 128 / j, and what it and a power of two leave of a logarithm. The top word is signed. */
function logarithmStep(j) {
  const factor = BigInt(Math.round(2 ** 19 / j));
  const unit = j < 91 ? 8192n : 4096n;
  const rest = 2n * oddReciprocalsOf(over((unit - factor) * ONE, (unit + factor) * ONE));
  return [factor, rest >> (BITS - 17n), ...triple(rest >> 11n).slice(1)];
}

const files = {
  'float/fitted.ts': [
    `import { fma, type f32 } from '../../intrinsics.js';\n`,
    horner('sin r = r + r³·P(r²), for |r| ≤ 0.8.', 'sineTail', fit(sine, ANGLE, 3, 1)),
    horner('cos r = 1 + r²·P(r²), for |r| ≤ 0.8.', 'cosineTail', fit(cosine(1), ANGLE, 4, 1)),
    horner('cos r = 1 − r²/2 + r⁴·P(r²), for |r| ≤ 0.8.', 'cosineRest', fit(cosine(2), ANGLE, 3, 2)),
    horner('tan r = r + r³·P(r²), for |r| ≤ 0.8.', 'tangentTail', fit(oddTail(Math.tan), ANGLE, 7, 1)),
    horner('asin r = r + r³·P(r²), for |r| ≤ 1/2.', 'arcSineTail', fit(oddTail(Math.asin), [0, 0.25], 5, 1)),
    horner('atan r = r + r³·P(r²), for |r| ≤ 1.', 'arcTangentTail', fit(oddTail(Math.atan), [0, 1], 9, 1)),
    horner('sinh r = r + r³·P(r²), for |r| ≤ 1.', 'sinhTail', fit(oddTail(Math.sinh), [0, 1], 4, 1)),
    horner('tanh r = r + r³·P(r²), for |r| ≤ 0.625.', 'tanhTail', fit(oddTail(Math.tanh), [0, 0.625 ** 2], 5, 1)),
    horner('exp r = 1 + r + r²·P(r), for |r| ≤ 0.35.', 'expTail', fit(exponential(2), EXPONENT, 5, 2)),
    horner('log(1 + r) = r + r²·P(r), for √½ ≤ 1 + r ≤ √2.', 'logTail', fit(logarithm, [-0.293, 0.415], 9, 1)),
    horner(
      'log2((1 + r) / (1 − r)) = 2r / ln 2 + r³·P(r²), for |r| ≤ 0.1717.',
      'log2RatioTail',
      fit((z) => over(2n * areaTangent(1)(z), LN2), RATIO, 4, 1),
    ),
    named('π/2, in parts of 12, 12, 12 and 24 bits.', 'HALF_PI', parts(PI / 2n, 12, 12, 12, 24)),
    named('2/π, in parts of 29, 29 and 53 bits.', 'TWO_OVER_PI', parts(over(2n * ONE, PI), 29, 29, 53)),
    named('ln 2, in parts of 12 and 24 bits.', 'LN2', parts(LN2, 12, 24)),
    named('2 / ln 2, in parts of 12 and 24 bits.', 'TWO_OVER_LN2', parts(over(2n * ONE, LN2), 12, 24)),
    named('log10 2, in parts of 12 and 24 bits.', 'LOG10_2', parts(over(LN2, LN10), 12, 24)),
    named('The binary digits of 2^-11 / 2π.', 'TURN_DIGITS', digits(over(ONE, 2n * PI), -11, 32, 7)),
  ],
  'double/fitted.ts': [
    table('sin r = r + r³·P(r²), for |r| ≤ 0.8.', 'SINE_TAIL', fit(sine, ANGLE, 7, 1)),
    table('cos r = 1 − r²/2 + r⁴·P(r²), for |r| ≤ 0.8.', 'COSINE_TAIL', fit(cosine(2), ANGLE, 6, 2)),
    table('atan r = r + r³·P(r²), for |r| ≤ 0.42.', 'ARC_TANGENT_TAIL', fit(arcTangent, [0, 0.42 ** 2], 12, 1)),
    table('exp r = 1 + r + r²/2 + r³·P(r), for |r| ≤ 0.35.', 'EXP_TAIL', fit(exponential(3), EXPONENT, 10, 2)),
    table('atanh r = r + r³/3 + r⁵·P(r²), for |r| ≤ 0.1717.', 'ATANH_TAIL', fit(areaTangent(2), RATIO, 8, 2)),
    table('sin r = r + r³·P(r²) to 27 bits, for |r| ≤ π/2.', 'ROUGH_SINE_TAIL', fit(sine, [0, 2.47], 5, 1)),
    table('exp r = 1 + r + r²·P(r) to 27 bits, for |r| ≤ 0.35.', 'ROUGH_EXP_TAIL', fit(exponential(2), EXPONENT, 5, 2)),
    named('π/2, in parts of 33, 33 and 53 bits.', 'HALF_PI', parts(PI / 2n, 33, 33, 53)),
    named('ln 2, in parts of 40 and 53 bits.', 'LN2', parts(LN2, 40, 53)),
    named('1 / ln 2, in parts of 26 and 53 bits.', 'LOG2_E', parts(over(ONE, LN2), 26, 53)),
    named('1 / ln 10, in parts of 26 and 53 bits.', 'LOG10_E', parts(over(ONE, LN10), 26, 53)),
    named('1/3, in parts of 26 and 53 bits.', 'THIRD', parts(ONE / 3n, 26, 53)),
    table('The binary digits of 2/π, 24 at a time.', 'TWO_OVER_PI_DIGITS', digits(over(2n * ONE, PI), 0, 24, 50)),
  ],
  'extended/fitted.ts': [
    `import type { Extended } from './arithmetic.js';\nimport type { Digits } from './digits.js';\n`,
    halves(
      'exp r = 1 + r·P(r), for |r| ≤ 0.35.',
      'EXP_SERIES',
      { range: EXPONENT, length: 12, spare: 3 },
      (n) => ONE / factorial(n + 1),
    ),
    halves(
      'log(1 + r) = r·P(−r), for |r| ≤ 0.008.',
      'LOG_SERIES',
      { range: [-0.008, 0.008], length: 8, spare: 2 },
      (n) => ONE / BigInt(n + 1),
    ),
    halves(
      'atan r = r·P(−r²), for |r| ≤ 0.42.',
      'ATAN_SERIES',
      { range: [-(0.42 ** 2), 0], length: 13, spare: 3 },
      (n) => ONE / BigInt(2 * n + 1),
    ),
    halves(
      'sin(rπ/4) = r·P(−r²), and then cos(rπ/4) = P(−r²), for |r| ≤ 1.',
      'WAVE_SERIES',
      { range: [-1, 0], length: 8, spare: 6 },
      (n) => waveTerm(2 * n + 1),
      (n) => waveTerm(2 * n),
    ),
    define(
      'For j from 64 to 128: k near 2^19 / j, and the digits of 2^-11 · log(2^12 / k), or of 2^13 / k where j is below 91.',
      'LOG_STEPS',
      `new Int32Array([${count(65, (i) => logarithmStep(64 + i)).flat()}])`,
    ),
    extended('4/π.', 'eighthsPerRadian', over(4n * ONE, PI)),
    define('2^-11 · ln 2.', 'smallLn2', `(): Digits => [${triple(LN2 >> 11n)}]`),
    extended('π/4.', 'quarterPi', PI / 4n),
    extended('1 / ln 2.', 'log2OfE', over(ONE, LN2)),
    extended('1 / ln 10.', 'log10OfE', over(ONE, LN10)),
    extended('1/3.', 'oneThird', ONE / 3n),
    define(
      'The binary digits of 2/π, 28 at a time, after four words of zeros.',
      'TWO_OVER_PI_DIGITS',
      `new Int32Array([${digits(over(2n * ONE, PI), -4 * 28, 28, 46)}])`,
    ),
  ],
};

for (const [name, sections] of Object.entries(files)) {
  const file = new URL(`../packages/compiler/src/library/source/${name}`, import.meta.url);
  const text = ['// Written by scripts/fit-polynomials.mjs.', ...sections].join('\n');
  await writeFile(file, await format(text, { ...(await resolveConfig(file)), parser: 'typescript' }));
}
