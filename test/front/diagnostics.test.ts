import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../packages/compiler/src/diagnostics/catalogue.js';
import { compile, formatDiagnostic } from '../../packages/tools/src/compiler.js';
import { findingsIn, type Parts, sourceOf } from './support.js';

const VEC =
  'class Vec { constructor(public x: number) {} twice() { return this.x * 2; } get big() { return this.x > 1; } }';

const REFUSALS: [finding: string, Parts][] = [
  ['RW100 ;', { run: 'const x = ;' }],
  ['RW101 for (const k in this.out) {}', { run: 'for (const k in this.out) {}' }],
  ['RW101 typeof i', { run: 'this.out[i] = +!typeof i;' }],
  ['RW101 1n', { run: 'this.out[i] = Number(1n);' }],
  ['RW101 instanceof', { run: 'if (this.out instanceof Array) return;' }],
  ['RW101 ...rest', { run: 'const { x, ...rest } = { x: 1, y: 2 };' }],
  ['RW101 v.big', { before: VEC, run: 'const v: { big: boolean } = new Vec(i); if (v.big) return;' }],
  ["RW102 'abc'", { run: "this.out[i] = 'abc'.charCodeAt(i);" }],
  ['RW102 this.mode', { members: "mode = 'fast';", run: 'this.out[i] = this.mode.length;' }],
  ['RW102 `${i}`', { run: 'this.out[i] = +`${i}`;' }],
  ['RW103 try { this.out[i] = 1; } catch {}', { run: 'try { this.out[i] = 1; } catch {}' }],
  ['RW103 throw new Error();', { run: 'if (i < 0) throw new Error();' }],
  ['RW104 load', { members: 'async load() { return 1; }', run: 'this.load();' }],
  ['RW104 *', { before: 'function* ones() {}', run: 'ones();' }],
  ['RW105 Date.now', { run: 'this.out[i] = Date.now();' }],
  ['RW105 native', { before: 'declare function native(x: number): number;', run: 'this.out[i] = native(i);' }],
  ['RW105 parseFloat', { run: 'this.out[i] = parseFloat(i as never);' }],
  ['RW106 push', { run: 'const found: number[] = []; found.push(i);' }],
  ['RW106 toFixed', { run: 'this.out[i] = +i.toFixed(1);' }],
  ['RW107 new Map()', { run: 'new Map();' }],
  ['RW107 new Sub(i)', { before: `${VEC} class Sub extends Vec {}`, run: 'new Sub(i);' }],
  ['RW108 this', { run: 'const all = [this];' }],
  ['RW108 this.at', { members: 'at(k: number) { return this.out[k]; }', run: '[i].map(this.at);' }],
  ['RW108 this', { before: 'class Eager { x = 1; constructor() { this.go(); } go() {} }', run: 'new Eager();' }],
  ['RW109 x === undefined', { run: 'const x = i ? null : i > 1 ? 1 : undefined; if (x === undefined) return;' }],
  ['RW109 x', { run: 'const f = (x: number | null = 1) => x ?? 2; this.out[i] = f(null);' }],
  ['RW110 this.v.twice', { before: VEC, members: 'v = new Vec(1);', run: 'this.out[i] = this.v.twice();' }],
  [
    'RW110 this.all[i].twice',
    { before: VEC, members: 'all = [new Vec(1)];', run: 'this.out[i] = this.all[i].twice();' },
  ],
  ['RW201 this.big', { members: 'big = new BigInt64Array(8);', run: 'this.out[i] = this.big.length;' }],
  ['RW201 this.seen', { members: 'seen = new Set<number>();', run: 'this.out[i] = this.seen.size;' }],
  ['RW202 this.data', { members: 'data: any;', run: 'this.out[i] = this.data[i];' }],
  [
    'RW203 other.#secret',
    {
      members: '#secret = 1; twin = { other: this as Sample };',
      run: 'const { other } = this.twin; this.out[i] = other.#secret;',
    },
  ],
  [
    'RW204 this.f',
    { members: 'constructor(private f: (x: number) => number) { super(); }', run: 'this.out[i] = this.f(i);' },
  ],
  ['RW204 f', { before: 'let f = (x: number) => x; f = (x) => -x;', run: 'this.out[i] = f(i);' }],
  ['RW206 fast: true', { members: 'static options = { fast: true };' }],
  ['RW206 unchecked: Math.random() > 1', { members: 'static options = { unchecked: Math.random() > 1 };' }],
  [
    'RW301 down(n - 1)',
    { before: 'const down = (n: number): number => (n > 0 ? down(n - 1) : 0);', run: 'this.out[i] = down(i);' },
  ],
  [
    'RW207 Base',
    { before: "import { Base } from '@/base'; class Lost extends Base { run() { this.getGlobalId(); } }" },
  ],
  ['RW302 new Float32Array(i)', { run: 'this.out[i] = new Float32Array(i).length;' }],
  ['RW303 this.count', { members: 'count = 0;', run: 'this.count++;' }],
  ['RW303 total', { before: 'let total = 0;', run: 'total += i;' }],
  ['RW303 this.out', { run: 'this.out = new Float32Array(1);' }],
  ['RW304 i % 2 ? Math.sin : Math.cos', { run: 'const f = i % 2 ? Math.sin : Math.cos; this.out[i] = f(i);' }],
  ['RW305 this.out[i]', { run: 'this.out[i] = [i] as never;' }],
  ['RW306 x', { run: 'let x: number | boolean = 1; if (i) x = true; this.out[i] = +x;' }],
  ['RW307 this.out.byteLength', { run: 'this.out[i] = this.out.byteLength;' }],
  ['RW308 a[k]', { run: 'const a: number[] = []; for (let k = 0; k < 4; k++) a[k] = k; this.out[i] = a[0];' }],
  ['RW101 __proto__', { run: 'const base = { x: 1 }; this.out[i] = ({ __proto__: base } as any).x ?? 0;' }],
  ['RW312 p[i]', { run: 'const p: Record<number, number> = { 0: 1 }; this.out[i] = p[i];' }],
  ['RW313 this.points[i]', { members: 'points = [{ x: 1 }];', run: 'this.points[i] = { x: i };' }],
  ['RW310 this.getGlobalId(3 as 0)', { run: 'this.getGlobalId(3 as 0);' }],
  ['RW311 new Float32Array(1e6)', { run: 'new Float32Array(1e6);' }],
  ['RW401 this.out[0]', { run: 'this.out[0] = this.out[0] * 2 + i;' }],
];

test.each(REFUSALS)('%s', (finding, parts) => {
  const found = findingsIn(sourceOf(parts));
  expect(found[0].slice(0, finding.length)).toBe(finding);
  expect(new Set(found.map((each) => each.slice(0, 5))).size).toBe(1);
});

test('codes are unique, and each has a case', () => {
  const codes = Object.values(CATALOGUE).map(({ code }) => code);
  expect(new Set(codes).size).toBe(codes.length);
  // RW205 needs a published package, and RW901 a bug.
  const tested = [...REFUSALS.map(([finding]) => finding.slice(0, 5)), 'RW205', 'RW901'];
  expect(codes.filter((code) => !tested.includes(code))).toEqual([]);
});

test('one build reports every fault, once', () => {
  const before = 'function now() { return Date.now(); }\nfunction loop(n: number): number { return n && loop(n - 1); }';
  const run = "this.out[i] = now() + now() + loop(i) + 'a'.length; this.count = 1; try {} finally {}";
  const codes = findingsIn(sourceOf({ before, members: 'count = 0;', run })).map((each) => each.slice(0, 5));
  expect(codes.sort()).toEqual(['RW102', 'RW103', 'RW105', 'RW301', 'RW303']);
});

test('a diagnostic has a code frame, the call chain and a fix', () => {
  const before = 'function stamp() {\n\treturn /* é */ Date.now();\n}';
  const source = sourceOf({ before, members: 'when() { return stamp(); }', run: 'this.out[i] = this.when();' });
  expect(compile(source, { fileName: 'src/clock.ts' }).diagnostics.map((each) => formatDiagnostic(each))).toEqual([
    [
      'src/clock.ts:3:17: error RW105: `Date.now` has no source that can be compiled into the kernel.',
      '  3 | \treturn /* é */ Date.now();',
      '    | \t               ~~~~~~~~',
      '  called from when (src/clock.ts:8:19)',
      '  called from run (src/clock.ts:11:19)',
      '  Sample can only run as plain JavaScript, on one thread.',
      '  Fix: Call it before execute() and put the result in a field, or write it as a function in your project.',
    ].join('\n'),
  ]);
});

test('items that depend on each other get a warning that says what will happen', () => {
  const { diagnostics, kernels } = compile(sourceOf({ run: 'this.out[i + 1] = this.out[i];' }));
  expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringMatching(/in order.*`race`/) }]);
  expect(kernels).toHaveLength(1);
});

test.each<[string, Parts]>([
  ['code that run() never reaches', { members: 'async describe() { throw new Error(`${await this.out}`); }' }],
  ['a branch that a constant switches off', { before: 'const DEBUG = false;', run: "if (DEBUG) console.table('x');" }],
  ['an element that one item updates', { run: 'if (i === 0) this.out[0] += 1;' }],
  ['a total', { run: 'this.out[0] += i; if (i > this.out[1]) this.out[1] = i;' }],
  ['a kernel for one item', { run: 'for (let j = 1; j < 4; j++) this.out[j] += this.out[j - 1];' }],
  ['text in a log', { run: 'console.log(`item ${i}:`, this.out[i]);' }],
])('%s is no fault', (_, parts) => {
  expect(findingsIn(sourceOf(parts))).toEqual([]);
});

describe('limits', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `const f${n + 1} = (x: number) => f${n}(x) + f${n}(x + 1);`);
  const chain = Array.from({ length: 2000 }, (_, n) => `function f${n + 1}(x: number) { return f${n}(x); }`);

  test.each<[string, Parts]>([
    ['nested parentheses', { run: `this.out[i] = ${'('.repeat(50_000)}i${')'.repeat(50_000)};` }],
    ['one long sum', { run: `this.out[i] = i${' + i'.repeat(20_000)};` }],
    ['nested blocks', { run: `${'if (i) {'.repeat(450)}${'}'.repeat(450)}` }],
    [
      'calls that double',
      { before: `const f0 = (x: number) => x; ${doubling.join('')}`, run: 'this.out[i] = f40(i);' },
    ],
    ['a chain of calls', { before: `const f0 = (x: number) => x; ${chain.join('')}`, run: 'this.out[i] = f2000(i);' }],
  ])('%s past them is refused', (_, parts) => {
    expect(compile(sourceOf(parts)).diagnostics.map(({ code }) => code)).toEqual(['RW311']);
  });

  test.each<[string, Parts]>([
    ['a sum of 300 terms', { run: `this.out[i] = this.out[i]${' + 0.5'.repeat(299)};` }],
    [
      'a chain of 100 else-ifs',
      { run: Array.from({ length: 100 }, (_, n) => `if (i === ${n}) this.out[i] = ${n};`).join(' else ') },
    ],
    ['500 statements', { run: `let x = this.out[i]; ${'x = x * x + 0.25;'.repeat(500)} this.out[i] = x;` }],
  ])('%s is within them', (_, parts) => {
    expect(findingsIn(sourceOf(parts))).toEqual([]);
  });
});

test.each([
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
  ['a byte-order mark', (text: string) => `\uFEFF${text}`],
])('%s changes nothing', (_, change) => {
  const source = sourceOf({ run: 'this.out[i] = Date.now();' });
  expect(compile(change(source)).diagnostics).toEqual(compile(source).diagnostics);
});
