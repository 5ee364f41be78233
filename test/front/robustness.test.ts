/** Valid TypeScript is converted or refused. It never crashes the compiler. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../packages/tools/src/compiler.js';

const PRELUDE = `import { Kernel, localArray } from 'runwide';
import missing, * as absent from 'not-installed';
enum Kind { A, B = Math.random(), C = 'c'.length }
namespace Space { export const one = 1; export let two = 2; export function f(x = 0) { return x; } }
class Point { static zero = 0; x = 0; #y = 1; get y() { return this.#y; } set y(v) { this.#y = v; } move(d = 1) { return this.x += d; } }
const circle: any = { get self() { return circle; } };
const one: any = two, two: any = one;
type Deep = { next: Deep; n: number };
declare const deep: Deep;
const TABLE = [1, 2, 3];
function id<T>(x: T, ...rest: any[]) { return x; }
`;

const LEAVES = [
  ...[
    'i',
    '1',
    '0.5',
    '-0',
    'NaN',
    'true',
    'null',
    'undefined',
    "'text'",
    '2n',
    '/x/',
    'this',
    'arguments',
    'globalThis',
  ],
  ...[
    'this.out',
    'this.list',
    'this.rows',
    'this.records',
    'this.settings',
    'this.maybe',
    'this.local',
    'this.n',
    'this.#p',
  ],
  ...[
    'Kind',
    'Kind.B',
    'Space',
    'Space.two',
    'Space.f',
    'Point',
    'new Point()',
    'Point.zero',
    'circle',
    'one',
    'deep',
    'TABLE',
  ],
  ...[
    'id',
    'missing',
    'absent.f',
    'Math',
    'Math.max',
    'v',
    '[]',
    '[i, 2]',
    '({})',
    '({ x: i })',
    '(class {})',
    'import.meta',
    'new.target',
  ],
  ...['this.constructor', 'super.getGlobalId', 'this.run', 'Array', 'Float32Array', 'Atomics.add', 'console.log'],
];
const KEYS = [
  'x',
  'y',
  'length',
  'next',
  'move',
  'fill',
  'set',
  'map',
  'reduce',
  'slice',
  'at',
  'find',
  'includes',
  'reverse',
  'sort',
  'from',
  'subarray',
  'constructor',
  '__proto__',
  'toString',
];
const OPERATORS = ['+', '/', '%', '**', '>>>', '&', '<', '===', '==', '&&', '||', '??', ',', 'in'];

/** `$` is an expression and `@` a statement. Everything is cast to `any`, so all of it is valid. */
const EXPRESSIONS = [
  ...KEYS.flatMap((key) => [`$.${key}`, `$?.${key}`, `$.${key}($)`, `$.${key}()`]),
  ...OPERATORS.map((operator) => `$ ${operator} $`),
  ...[
    '$[$]',
    '$?.[$]',
    '$($)',
    '$?.($, $)',
    '$(...$)',
    'new $($)',
    '$ ? $ : $',
    '-$',
    '!$',
    'void $',
    'v = $',
    'v ??= $',
    '$[$] += $',
    '$.x++',
    '$`a`',
  ],
  ...[
    '[$, ...$]',
    '{ x: $, ...$ }',
    '{ x() { return $; } }',
    '(a: any) => $',
    'function (a = 1) { return $; }',
    '[v, ...$.x] = $',
    '{ x: v = $ } = $',
  ],
  ...[
    'Math.min($, $)',
    'Math.floor($)',
    'Number.isInteger($)',
    'this.atomicAdd($, $, $)',
    'this.getLocalId($)',
    'console.assert($, $)',
    'new Int8Array($)',
  ],
];
const STATEMENTS = [
  ...[
    '$;',
    'this.out[i] = $;',
    'v = $;',
    'return $;',
    'if ($) { @ } else { @ }',
    'for (const e of $) { v = e; @ }',
    'while ($) { @ break; }',
  ],
  ...[
    '{ const { x, y: [z = $] } = $; v = z; }',
    '{ let [a, , ...b] = $; v = b; }',
    'switch ($) { case $: { @ } default: { @ } }',
    'do { @ continue; } while ($);',
  ],
  ...[
    '{ const g = $; v = g(g); }',
    '{ function h(): any { @ } h(); }',
    'this.localBarrier();',
    '{ var w: any = $; } v = w;',
    '{ enum E { a } v = E.a; }',
  ],
];

const { statement } = fc.letrec<{ expression: string; statement: string }>((tie) => {
  const filled = (templates: string[]) =>
    fc.constantFrom(...templates).chain((template) => {
      const parts = template.split(/([$@])/);
      const holes = parts.map((part) =>
        part === '$' ? tie('expression') : part === '@' ? tie('statement') : fc.constant(part),
      );
      return fc.tuple(...holes).map((texts) => texts.join(''));
    });
  return {
    expression: fc
      .oneof({ maxDepth: 2, depthSize: 'small' }, fc.constantFrom(...LEAVES), filled(EXPRESSIONS))
      .map((text) => `((${text}) as any)`),
    statement: fc.oneof({ maxDepth: 2 }, filled(STATEMENTS.slice(0, 3)), filled(STATEMENTS)),
  };
});

const kernelOf = (body: string, index: number) => `export class K${index} extends Kernel {
  out = new Float32Array(4); list = [1]; rows = [[1]]; records = [{ x: 1, y: true }]; n = 2; #p = 1;
  settings = { x: 1, next: { y: [1] } }; maybe?: Float32Array; local = localArray(Int32Array, 4);
  run() { const i = this.getGlobalId(); let v: any; ${body} }
}`;

test('random syntax', () => {
  const bodies = fc.sample(statement, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 600),
  });
  const { diagnostics, kernels } = compile(PRELUDE + bodies.map(kernelOf).join('\n'));
  const crashes = diagnostics.filter(({ code, kernel }) => code === 'RW901' || !kernel);
  expect(crashes.map(({ kernel, message }) => `${message} in ${bodies[Number(kernel?.slice(1))]}`)).toEqual([]);
  const refused = new Set(diagnostics.filter(({ severity }) => severity === 'error').map(({ kernel }) => kernel));
  expect(kernels.length + refused.size).toBe(bodies.length);
  expect(kernels.length).toBeGreaterThan(bodies.length / 20);
});
