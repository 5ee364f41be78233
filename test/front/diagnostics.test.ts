import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../packages/compiler/src/diagnostics/catalogue.js';
import { compile, formatDiagnostic } from '../../packages/tools/src/compiler.js';
import { findingsIn, type Parts, sourceOf } from './support.js';

/** Each case, and then the same with its diagnostic's fix applied. The second keeps the parts that it does not name. */
const REFUSALS: [finding: string, wrong: Parts, fixed: Parts][] = [
  ['RW100 ;', { run: 'const x = ;' }, { run: 'const x = 1;' }],
  [
    'RW101 for (const k in this.out) {}',
    { run: 'for (const k in this.out) {}' },
    { run: 'for (let k = 0; k < this.out.length; k++) {}' },
  ],
  [
    'RW101 instanceof',
    { run: 'if (this.out instanceof Array) return;' },
    { members: 'isList = false;', run: 'if (this.isList) return;' },
  ],
  ['RW101 ...rest', { run: 'const { x, ...rest } = { x: 1, y: 2 };' }, { run: 'const { x, y } = { x: 1, y: 2 };' }],
  [
    'RW101 __proto__',
    { run: 'const base = { x: 1 }; this.out[i] = ({ __proto__: base } as any).x ?? 0;' },
    { run: 'const base = { x: 1 }; this.out[i] = { ...base }.x;' },
  ],
  ['RW102 `${i}`', { run: 'this.out[i] = +`${i}`;' }, { run: 'console.log(`${i}`);' }],
  [
    'RW102 this.mode + this.mode',
    { members: "mode = 'fast';", run: 'this.out[i] = +(this.mode + this.mode);' },
    { run: 'this.out[i] = 2 * this.mode.length + this.mode.charCodeAt(0);' },
  ],
  [
    'RW103 try { this.out[i] = 1; } catch {}',
    { run: 'try { this.out[i] = 1; } catch {}' },
    { run: 'if (i > 7) return void (this.ints[0] = 1); this.out[i] = 1;' },
  ],
  [
    'RW104 load',
    { members: 'async load() { return 1; }', run: 'this.load();' },
    { members: 'loaded = 1;', run: 'this.out[i] = this.loaded;' },
  ],
  [
    'RW104 *',
    { before: 'function* ones() {}', run: 'ones();' },
    { members: 'ones = [...ones()] as number[];', run: 'this.out[i] = this.ones[i];' },
  ],
  [
    'RW105 Date.now',
    { run: 'this.out[i] = Date.now();' },
    { members: 'now = Date.now();', run: 'this.out[i] = this.now;' },
  ],
  [
    'RW105 native',
    { before: 'declare function native(x: number): number;', run: 'this.out[i] = native(i);' },
    { before: 'function native(x: number) { return x; }' },
  ],
  [
    'RW106 filter',
    { run: 'const found = [1, 2].filter((x) => x > i);' },
    { run: 'const found: number[] = []; for (const x of [1, 2]) if (x > i) found.push(x);' },
  ],
  ['RW106 toFixed', { run: 'this.out[i] = +i.toFixed(1);' }, { run: 'this.out[i] = Math.round(i * 10) / 10;' }],
  [
    'RW107 new Map()',
    { run: 'new Map();' },
    { before: 'class Pair { x = 1; } class Triple extends Pair { z = 3; }', run: 'this.out[i] = new Triple().x;' },
  ],
  ['RW108 this', { run: 'const all = [this];' }, { run: 'const all = [this.out];' }],
  [
    'RW108 this.at',
    { members: 'at(k: number) { return this.out[k]; }', run: '[i].map(this.at);' },
    { run: '[i].map((x) => this.at(x));' },
  ],
  [
    'RW108 new Vec().twice',
    { before: 'class Vec { x = 1; twice() { return this.x * 2; } }', run: '[i].map(new Vec().twice);' },
    { run: '[i].map(() => new Vec().twice());' },
  ],
  [
    'RW109 x === undefined',
    { run: 'const x = i ? null : i > 1 ? 1 : undefined; if (x === undefined) return;' },
    { run: 'const x = i ? null : i > 1 ? 1 : undefined; if (x == null) return;' },
  ],
  [
    'RW109 x',
    { run: 'const f = (x: number | null = 1) => x ?? 2; this.out[i] = f(null);' },
    { run: 'const f = (x: number | null) => x ?? 2; this.out[i] = f(null);' },
  ],
  ['RW111 gian', { before: 'const gain = 2;', run: 'this.out[i] = gian;' }, { run: 'this.out[i] = gain;' }],
  ['RW111 ints', { run: 'this.out[i] = ints[i];' }, { run: 'this.out[i] = this.ints[i];' }],
  [
    'RW201 this.seen',
    { members: 'seen = new Set<number>();', run: 'this.out[i] = this.seen.size;' },
    { members: 'seen = [...new Set<number>()];', run: 'this.out[i] = this.seen.length;' },
  ],
  [
    'RW202 this.data',
    { members: 'data: any;', run: 'this.out[i] = this.data[i];' },
    { members: 'data!: Float32Array;' },
  ],
  [
    'RW203 hidden',
    {
      before: 'namespace Inner { let hidden = 1; hidden++; export const read = () => hidden; }',
      run: 'this.out[i] = Inner.read();',
    },
    { members: 'copy = Inner.read();', run: 'this.out[i] = this.copy;' },
  ],
  [
    'RW204 f',
    { before: 'function f(x: number) { return x; } (f as unknown) = Math.abs;', run: 'this.out[i] = f(i);' },
    { members: 'constructor(private f: (x: number) => number) { super(); }', run: 'this.out[i] = this.f(i);' },
  ],
  [
    'RW206 fast: true',
    { members: 'static options = { fast: true };' },
    { members: "static options = { unchecked: true, fastMath: true, precision: 'f64' } as const;" },
  ],
  [
    'RW206 unchecked: Math.random() > 1',
    { members: 'static options = { unchecked: Math.random() > 1 };' },
    { members: 'static options = { unchecked: false };' },
  ],
  [
    'RW206 recursionDepth: 0',
    { members: 'static options = { recursionDepth: 0 };' },
    { members: 'static options = { recursionDepth: 1 };' },
  ],
  [
    'RW207 Base',
    { before: "import { Base } from '@/base'; class Lost extends Base { run() { this.getGlobalId(); } }" },
    { before: 'class Found extends Kernel { run() { this.getGlobalId(); } }' },
  ],
  [
    'RW301 new Int32Array(this.size)',
    {
      members:
        'size = 4; down(n: number): number { const a = new Int32Array(this.size); a[0] = n; return n && this.down(n - 1) + a[0]; }',
      run: 'this.out[i] = this.down(i);',
    },
    {
      members: 'size = 4; down(n: number, a: Int32Array): number { a[n] = n; return n && this.down(n - 1, a) + a[n]; }',
      run: 'this.out[i] = this.down(i, new Int32Array(this.size));',
    },
  ],
  [
    'RW302 new Float32Array(i)',
    { run: 'this.out[i] = new Float32Array(i).length;' },
    { run: 'this.out[i] = new Float32Array(8).subarray(0, i).length;' },
  ],
  [
    'RW302 this.ints.slice(i)',
    { run: 'this.out[i] = this.ints.slice(i)[0];' },
    { run: 'this.out[i] = this.ints.subarray(i)[0];' },
  ],
  [
    'RW303 this.count',
    { members: 'count = 0;', run: 'this.count++;' },
    { members: 'total = new Float64Array(1);', run: 'this.total[0] += i;' },
  ],
  ['RW303 total', { before: 'let total = 0;', run: 'total += i;' }, { run: 'let total = 0; total += i;' }],
  ['RW303 this.out', { run: 'this.out = new Float32Array(1);' }, { run: 'this.out[i] = 0;' }],
  [
    'RW304 i % 2 ? () => i : () => 1',
    { run: 'const f = i % 2 ? () => i : () => 1; this.out[i] = f();' },
    { run: 'const [f, g] = [() => i, () => 1]; this.out[i] = i % 2 ? f() : g();' },
  ],
  ['RW305 this.out[i]', { run: 'this.out[i] = [i] as never;' }, { run: 'this.out[i] = [i][0];' }],
  [
    'RW306 x',
    { run: 'let x: number | boolean = 1; if (i) x = true; this.out[i] = +x;' },
    { run: 'let x = 1; if (i) x = -1; this.out[i] = x;' },
  ],
  [
    'RW307 this.out.byteLength',
    { run: 'this.out[i] = this.out.byteLength;' },
    { members: 'bytes = this.out.byteLength;', run: 'this.out[i] = this.bytes;' },
  ],
  [
    'RW308 a[k]',
    { run: 'const a: number[] = []; for (let k = 0; k < 4; k++) a[k] = k; this.out[i] = a[0];' },
    { run: 'const a = new Array(16).fill(0); for (let k = 0; k < 4; k++) a[k] = k; this.out[i] = a[0];' },
  ],
  [
    'RW308 this.found.push(i)',
    { members: 'found: number[] = [];', run: 'this.found.push(i);' },
    { run: 'const found: number[] = []; found.push(i);' },
  ],
  [
    'RW308 found.push(i)',
    { run: 'let found: number[] = []; found.push(i); found = [];' },
    { run: 'const found: number[] = []; found.push(i); found.length = 0;' },
  ],
  [
    'RW308 frames.push({ k: i })',
    { run: 'const frames: { k: number }[] = []; frames.push({ k: i }); frames[0].k++;' },
    { run: 'const frames = new Array(16).fill(0); let count = 0; frames[count++] = i; frames[0]++;' },
  ],
  [
    'RW313 this.cells[i].state',
    { members: "cells = [{ state: 'alive' }];", run: "this.cells[i].state = 'dead';" },
    {
      before: 'enum State { alive, dead }',
      members: 'cells = [{ state: State.alive }];',
      run: 'this.cells[i].state = State.dead;',
    },
  ],
  ['RW310 this.getGlobalId(3 as 0)', { run: 'this.getGlobalId(3 as 0);' }, { run: 'this.getGlobalId(2);' }],
  [
    'RW310 1n + (i as never)',
    { run: 'this.out[i] = Number(1n + (i as never));' },
    { run: 'this.out[i] = Number(1n + BigInt(i));' },
  ],
  [
    'RW311 new Float32Array(1e6)',
    { run: 'new Float32Array(1e6);' },
    { members: 'all = new Float32Array(8e6);', run: 'this.all.subarray(i * 1e6, (i + 1) * 1e6)[0] = 1;' },
  ],
  [
    'RW311 Array.from',
    { run: 'const table = Array.from({ length: 100 }, () => ({ x: 0, y: 0 })); this.out[i] = table[i].y;' },
    { run: 'const table = new Int32Array(100 * 2); this.out[i] = table[i * 2 + 1];' },
  ],
  [
    'RW311 table[i]',
    { run: 'const table = Array.from({ length: 100 }, () => [0, 0]); table[i] = [i, 1];' },
    { run: 'const table = new Int32Array(100 * 2); table.set([i, 1], i * 2);' },
  ],
  [
    'RW311 table[r]',
    { run: 'const table = new Array(4); for (let r = 0; r < 4; r++) table[r] = new Int32Array(9);' },
    { run: 'const table = Array.from({ length: 4 }, () => new Int32Array(9)); this.out[i] = table[i][2];' },
  ],
  [
    'RW312 p[this.axis]',
    { members: "axis = 'x';", run: 'const p: Record<string, number> = { x: 1, y: 2 }; this.out[i] = p[this.axis];' },
    { members: "axis: 'x' | 'y' = 'x';" },
  ],
  [
    'RW312 p[i]',
    { run: 'const p: Record<number, number> = { 0: 1 }; this.out[i] = p[i];' },
    { run: 'const p = [1]; this.out[i] = p[i];' },
  ],
  ['RW313 this.rows[i]', { members: 'rows = [[1]];', run: 'this.rows[i] = [i];' }, { run: 'this.rows[i][0] = i;' }],
  ['RW401 this.out[0]', { run: 'this.out[0] = this.out[0] * 2 + i;' }, { run: 'this.out[i] = this.out[i] * 2 + i;' }],
  [
    'RW401 this.sums[i + 1]',
    { members: 'sums = new Float64Array(9);', run: 'this.sums[i + 1] += this.sums[i];' },
    {
      members: 'sums = new Float64Array(9); next = new Float64Array(9);',
      run: 'this.next[i + 1] = this.sums[i + 1] + this.sums[i];',
    },
  ],
  [
    'RW313 body.b',
    {
      members: 'bodies: { a: [number, number]; b: [number, number] }[] = [];',
      run: 'const body = this.bodies[i]; const pair: [number, number] = [i, 1]; body.a = pair; body.b = pair;',
    },
    { run: 'const body = this.bodies[i]; body.a = [i, 1]; body.b[0] = i; body.b[1] = 1;' },
  ],
];

test.each(REFUSALS)('%s', (finding, wrong, fixed) => {
  const found = findingsIn(sourceOf(wrong));
  expect(found[0].slice(0, finding.length)).toBe(finding);
  expect(new Set(found.map((each) => each.slice(0, 5))).size).toBe(1);
  expect(findingsIn(sourceOf({ ...wrong, ...fixed }))).toEqual([]);
});

test('codes are unique, and each has a case', () => {
  const codes = Object.values(CATALOGUE).map(({ code }) => code);
  expect(new Set(codes).size).toBe(codes.length);
  // RW205 and RW901 need other files, so packages.test.ts has theirs.
  const tested = [...REFUSALS.map(([finding]) => finding.slice(0, 5)), 'RW205', 'RW901'];
  expect(codes.filter((code) => !tested.includes(code))).toEqual([]);
});

test('one build reports every fault, once', () => {
  const before = 'function now() { return Date.now(); }';
  const run = 'this.out[i] = now() + now() + new Int32Array(i).length + +`${i}`; this.count = 1; try {} finally {}';
  const codes = findingsIn(sourceOf({ before, members: 'count = 0;', run })).map((each) => each.slice(0, 5));
  expect(codes.sort()).toEqual(['RW102', 'RW103', 'RW105', 'RW302', 'RW303']);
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
  [
    'a total of doubles',
    { members: 'sum = new Float64Array(1);', run: 'this.sum[0] += i; this.atomicAdd(this.sum, 0, 0.5);' },
  ],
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
