import { expect, test } from 'vitest';
import { compile } from '../../packages/tools/src/compiler.js';

const LINES = [
  ['const ratio = this.getGlobalId() / 3;', 'f64 (a double, as in JavaScript)'],
  ['const scaled = this.floats[0] * ratio;', 'f32 (a 32-bit float, since it comes from a Float32Array'],
  ['const price = this.list[0] * this.floats[1];', 'f64 (a double, since it meets a list'],
  ['let root = this.floats[2]; while (root * root > 2) root -= 1e-9;', 'f64 (a double, since float32 might not end'],
];

test('a hover says why a variable has its precision', () => {
  const { kindAt } = compile(`import { Kernel } from 'runwide';
class Mixed extends Kernel { floats = new Float32Array(3); list = [0.5]; out = new Float32Array(3); run() {
${LINES.map(([line]) => line).join('\n')}
this.out.set([scaled, price, root], 3 * this.getGlobalId()); } }`);
  LINES.forEach(([line, words], i) => expect(kindAt(3 + i, line.indexOf(' ') + 1)).toContain(words));
});
