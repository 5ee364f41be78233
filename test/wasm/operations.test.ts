/** Each operation that the emitter prints itself, on scalars and on vectors, against its definition. */
import { alloc, release } from 'runwide';
import { expect, test } from 'vitest';
import { builtin, constant, convert, int, load, op, store, typedOp } from '../../packages/compiler/src/ir/build.js';
import type { Expr, IrArray, Type } from '../../packages/compiler/src/ir/nodes.js';
import { evaluate, resultType, type Operation } from '../../packages/compiler/src/ir/operations.js';
import { fitsType, isFloat, isInteger, toType } from '../../packages/compiler/src/ir/types.js';
import { FORMATIONS, runIr } from './run-ir.js';

const WORDS = [0, 1, -1, 2, 3, 7, -7, 10, 31, 32, 33, 255, 641, 46341, -46341, 2 ** 30, 2 ** 31 - 1, -(2 ** 31)];
const FRACTIONS = [
  0,
  -0,
  0.5,
  -0.5,
  0.49999997,
  1,
  -1.5,
  2.5,
  254.5,
  300,
  2 ** 23 + 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 + 1024,
  -3e12,
  1e30,
  NaN,
  Infinity,
  -Infinity,
];
const SAMPLES: Record<Type, number[]> = {
  bool: [0, 1],
  i32: WORDS,
  u32: WORDS.map((value) => value >>> 0),
  i64: [...WORDS, 2 ** 32, -(2 ** 40) - 1, 2 ** 53 - 1, 1 - 2 ** 53],
  f32: FRACTIONS.map(Math.fround),
  f64: [...FRACTIONS, 0.49999999999999994, 2 ** 52 + 1, -(2 ** 31) - 0.5],
};

const ORDER: Operation[] = ['eq', 'ne', 'lt', 'le', 'gt', 'ge', 'min', 'max', 'add', 'sub', 'mul', 'div'];
const BITS: Operation[] = ['and', 'or', 'xor', 'shl', 'shr', 'rem'];
const FITS: Operation[] = ['addFits', 'subFits', 'mulFits'];
const ROUNDING: Operation[] = [
  'floor',
  'ceil',
  'trunc',
  'round',
  'sign',
  'sqrt',
  'cut',
  'clampToByte',
  'isNaN',
  'isFinite',
];
const OPERATIONS: Record<Type, [unary: Operation[], binary: Operation[]]> = {
  bool: [['not'], ['and', 'or', 'xor', 'eq', 'ne']],
  i32: [
    ['neg', 'abs', 'not', 'clz', 'countOnes'],
    [...ORDER, ...BITS, ...FITS, 'below'],
  ],
  u32: [
    ['abs', 'not', 'clz', 'countOnes'],
    [...ORDER, ...BITS, 'mulHigh'],
  ],
  i64: [
    ['neg', 'abs', 'highWord', 'lowWord'],
    [...ORDER, ...FITS, 'rem'],
  ],
  f32: [
    ['neg', 'abs', ...ROUNDING],
    [...ORDER, 'divExact', 'nativeMin', 'nativeMax'],
  ],
  f64: [
    ['neg', 'abs', ...ROUNDING],
    [...ORDER, 'divExact'],
  ],
};

/** Whether the IR promises a value for these operands. */
function isDefined({ op: name, type }: { op: Operation; type: Type }, [a, b]: number[], from: Type): boolean {
  if (name === 'convert') return !isFloat(from) || !isInteger(type) || fitsType(Math.trunc(a), type);
  if (name === 'below') return b >= 0;
  if (isInteger(from) && (name === 'div' || name === 'rem')) return b !== 0;
  const exact = { add: a + b, sub: a - b, mul: a * b }[name as string];
  return from !== 'i64' || exact === undefined || fitsType(exact, 'i64');
}

const id = builtin('globalId');
const doubles = (input: number): IrArray => ({ name: `array${input}`, element: 'f64', space: 'global', input });

test.each(Object.keys(OPERATIONS) as Type[])('operations on %s', async (from) => {
  const samples = SAMPLES[from];
  const pairs = samples.flatMap((a) => samples.map((b) => [a, b]));
  const [first, second] = [0, 1].map((input) => {
    const value = load(doubles(input), id);
    return from === 'bool' ? op('ne', value, constant('f64', 0)) : convert(value, from);
  });
  const [unary, binary] = OPERATIONS[from];
  const node = (name: Operation, ...args: Expr[]) => typedOp(name, resultType(name, [from, from])!, ...args);
  const cases = [
    ...unary.map((name) => node(name, first)),
    ...binary.map((name) => node(name, first, second)),
    // Constants have instructions of their own.
    ...binary.flatMap((name) => samples.map((value) => node(name, first, constant(from, value)))),
    ...(['i32', 'u32', 'i64', 'f32', 'f64'] as const)
      .filter((type) => type !== from)
      .map((type) => convert(first, type)),
  ] as Extract<Expr, { kind: 'op' }>[];
  const body = cases.map((expr, i) => store(doubles(2), op('add', id, int(i * pairs.length)), convert(expr, 'f64')));

  const arrays = [pairs.length, pairs.length, pairs.length * cases.length].map((length) => alloc(Float64Array, length));
  pairs.forEach(([a, b], i) => ([arrays[0][i], arrays[1][i]] = [a, b]));
  for (const gangShape of ['alone', 'one pack'] as const) {
    await runIr(body, arrays, [pairs.length, 1], FORMATIONS[gangShape]);
    const wrong = cases.flatMap((expr, k) =>
      pairs.flatMap((pair, i) => {
        const args = expr.args.map((arg, position) => (arg.kind === 'const' ? arg.value : pair[position]));
        const [got, want] = [
          arrays[2][k * pairs.length + i],
          toType(evaluate(expr.op, args, expr.type, from)!, expr.type),
        ];
        return Object.is(got, want) || !isDefined(expr, args, from)
          ? []
          : [`${expr.op}(${args}) is ${got}, not ${want} as ${expr.type}`];
      }),
    );
    expect([...new Set(wrong)], gangShape).toEqual([]);
  }
  arrays.forEach(release);
});
