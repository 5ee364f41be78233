/** Packages in other forms than those that are installed. */
import { expect, test } from 'vitest';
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
  const before = "import { counted, next, smooth, twice } from 'compiled'; import lerp from 'single';";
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

test.each(['next', 'counted'])('%s keeps state, and is refused', (name) => {
  expect(compiled(`this.out[i] = ${name}();`).diagnostics.map(({ code }) => code)).toEqual(['RW303']);
});

test("a function that is given to a library's function carries its tree", () => {
  const source = "import { map } from 'kernels';\nmap(new Float32Array(4), (x) => x * 2);\n[1].map((x) => x + 1);";
  expect(toolchain.compile('/p/main.ts', source, true).functions?.map(({ text }) => text)).toEqual(['(x) => x * 2']);
});
