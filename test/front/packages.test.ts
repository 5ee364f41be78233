/** Packages in other forms than those that are installed. */
import { compileFunction } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { TreeBuilder } from '../../packages/compiler/src/front/convert/builder.js';
import { stripTypes } from '../../packages/compiler/src/front/source/strip-types.js';
import { DESCRIPTOR_KEY } from '../../packages/format/src/descriptor.js';
import { createToolchain } from '../../packages/tools/src/plugins/toolchain.js';
import { sourceOf } from './support.js';

const FILES: Record<string, string> = {
  '/p/node_modules/compiled/package.json': '{ "main": "index.js" }',
  '/p/node_modules/compiled/index.js': `'use strict';
    Object.defineProperty(exports, '__esModule', { value: true });
    exports.smooth = exports.GAIN = void 0;
    var util = _interopRequireWildcard(require('./util'));
    exports.GAIN = 3;
    function smooth(x) { return (0, util.clamp)(x, 0, 4) * exports.GAIN; }
    exports.smooth = smooth;
    exports.twice = function (x) { if (typeof x === 'string') return JSON.parse(x); return 2 * x; };
    var seed = 1;
    exports.next = function () { return (seed = seed + 1); };
    exports.counted = (function () { var calls = 0; return function () { return calls++; }; })();`,
  '/p/node_modules/compiled/util.js':
    'module.exports = { clamp: function (x, a, b) { return x < a ? a : x > b ? b : x; } };',
  '/p/node_modules/kernels/package.json': '{ "types": "index.d.ts" }',
  '/p/node_modules/kernels/index.d.ts':
    'export declare function map(data: Float32Array, f: (x: number) => number): void;',
  '/p/node_modules/filters/package.json': '{ "types": "index.d.ts" }',
  '/p/node_modules/filters/index.d.ts': `import { Kernel } from 'runwide';
    export declare class Fill extends Kernel { value: number; shape(x: number): number; run(): void; }`,
  '/p/node_modules/several/package.json': '{ "main": "index.js" }',
  '/p/node_modules/several/index.js': "module.exports = { lerp: require('single') };",
  '/p/node_modules/wrapped/package.json': '{ "main": "index.js" }',
  '/p/node_modules/wrapped/index.js': `(function (root, factory) {
      if (typeof exports === 'object') module.exports = factory(require('single')); else root.stats = factory(root.lerp);
    })(this, function (lerp) {
      var stats = (function () { function stats() {} return stats; })();
      (function (stats, Math, undefined) {
        var HALF = Math.sqrt(0.25);
        stats.middle = function middle(a, b) { return b === undefined ? a : lerp(a, b, HALF); };
      })(stats, Math);
      return stats;
    });`,
  '/p/node_modules/stateful/package.json': '{ "main": "index.js" }',
  '/p/node_modules/stateful/index.js': `class State { constructor() { this.gain = 1; } }
    const state = new State();
    export function setGain(gain) { state.gain = gain; }
    export function amplified(x) { return x * state.gain; }`,
  '/p/node_modules/single/package.json': '{ "main": "index.js" }',
  '/p/node_modules/single/index.js': 'module.exports = function lerp(a, b, t) { return a + (b - a) * t; };',
};

const toolchain = createToolchain(
  {
    readFile: (path) => FILES[path],
    fileExists: (path) => path in FILES,
    directoryExists: (path) => Object.keys(FILES).some((each) => each.startsWith(`${path.replace(/\/$/, '')}/`)),
    realpath: String,
  },
  '/p',
);

function compiled(run: string) {
  const before =
    "import { counted, next, smooth, twice } from 'compiled'; import lerp from 'single';" +
    "import several from 'several'; import stats from 'wrapped'; import { amplified } from 'stateful';";
  return toolchain.compile('/p/kernel.ts', sourceOf({ before, run }));
}

test("CommonJS packages' functions are compiled, without the code that is not reached", () => {
  const { kernels, diagnostics } = compiled('this.out[i] = lerp(smooth(i), twice(i), 0.5);');
  expect(diagnostics).toEqual([]);
  const names = kernels.flatMap((kernel) =>
    kernel.kind === 'converted' ? kernel.tree.functions.map(({ name }) => name) : [],
  );
  expect(names).toEqual(expect.arrayContaining(['lerp', 'smooth', 'clamp', 'twice']));
});

test.each(['next', 'counted', 'amplified'])('%s keeps state, and is refused', (name) => {
  expect(compiled(`this.out[i] = ${name}(i);`).diagnostics.map(({ code }) => code)).toEqual(['RW303']);
});

test("a function that is given to a library's function carries its tree", () => {
  const source = "import { map } from 'kernels';\nmap(new Float32Array(4), (x) => x * 2);\n[1].map((x) => x + 1);";
  expect(toolchain.compile('/p/main.ts', source, true).functions?.map(({ text }) => text)).toEqual(['(x) => x * 2']);
});

test('an object of required functions, and one that gains its functions inside a UMD wrapper', () => {
  expect(compiled('this.out[i] = several.lerp(stats.middle(i, 3), stats.middle(i), 0.5);').diagnostics).toEqual([]);
});

test('a CommonJS export that the project assigns to is refused', () => {
  const source = sourceOf({
    before: "import several from 'several'; several.lerp = Math.max;",
    run: 'this.out[i] = several.lerp(i, 1, 2);',
  });
  expect(toolchain.compile('/p/kernel.ts', source).diagnostics.map(({ code }) => code)).toEqual(['RW204']);
});

test('RW205, and both of its fixes', () => {
  const codesOf = (source: string) =>
    toolchain
      .compile('/p/kernel.ts', `import { Fill } from 'filters'; import { Kernel } from 'runwide'; ${source}`)
      .diagnostics.map(({ code }) => code);
  expect(codesOf('class Negated extends Fill { shape(x: number) { return -x; } }')).toEqual(['RW205']);
  expect(codesOf('class Negated extends Fill { value = -1; }')).toEqual([]);
  expect(codesOf('class Own extends Kernel { out = [0]; run() { this.out[this.getGlobalId()] = -1; } }')).toEqual([]);
});

test('RW901 has the cause, and leaves the kernel to run as plain JavaScript', () => {
  const fault = vi.spyOn(TreeBuilder.prototype, 'drain').mockImplementationOnce(() => {
    throw new Error('A fault in the compiler.');
  });
  const { kernels, diagnostics } = compiled('this.out[i] = i;');
  fault.mockRestore();
  expect(diagnostics).toMatchObject([
    { code: 'RW901', kernel: 'Sample', message: expect.stringContaining('A fault in') },
  ]);
  expect(kernels).toMatchObject([{ kind: 'refused' }]);
});

test('a method that is replaced in a file which was built without the kernel', () => {
  FILES['/p/point.ts'] = 'export class Point { twice(x: number) { return 2 * x; } }';
  const source = sourceOf({ before: "import { Point } from './point';", run: 'this.out[i] = new Point().twice(i);' });
  const file = toolchain.compile('/p/kernel.ts', source);
  const { code } = stripTypes('kernel.ts', toolchain.embed('/p/kernel.ts', source, file, [], { root: '/p' }).code);
  const load = compileFunction(`${code.replace(/^(import .*|export )/gm, '')}; return Sample;`, ['Kernel', 'Point']);
  const checkFor = (Point: object) => {
    const Sample = load(class {}, Point);
    return () => Sample[DESCRIPTOR_KEY]().changed(new Sample());
  };
  class Point {
    twice(x: number) {
      return 2 * x;
    }
  }
  const changed = checkFor(Point);
  expect(changed()).toBeUndefined();
  Object.assign(Point.prototype, { twice: (x: number) => x });
  expect(changed()).toBe('Point.twice');
  Point.prototype.twice = (x: number) => x;
  expect(checkFor(Point)()).toBe('Point.twice');
});
