/** A hand-tuned 5×5 convolution: a thread keeps a window in registers, and writes four columns of several rows. */
import type { Filter } from '../workloads/plain/stencils.js';
import { repeat, type Dispatch } from './trial.js';

const ROWS = 4;

/** With clamped edges. The width is a multiple of 4. */
export function tunedConvolution({ source, weights, target, width, height }: Filter): Dispatch[] {
  const across = width / 4;
  const windows = [
    'vec4f(left.zw, middle.xy)',
    'vec4f(left.w, middle.xyz)',
    'middle',
    'vec4f(middle.yzw, right.x)',
    'vec4f(middle.zw, right.xy)',
  ];
  const readRow = (row: number) => `{
    let start = clamp(y + ${row - 2}, 0, ${height - 1}) * ${across};
    let middle = source[start + x];
    let left = select(source[start + max(x - 1, 0)], middle.xxxx, x == 0);
    let right = select(source[start + min(x + 1, ${across - 1})], middle.wwww, x == ${across - 1});
    ${repeat(ROWS, (out) => (row < out || row > out + 4 ? '' : repeat(5, (dx) => `sum${out} += ${windows[dx]} * w${5 * (row - out) + dx};`)))}
  }`;
  const code = `
    @group(0) @binding(0) var<storage, read> source: array<vec4f>;
    @group(0) @binding(1) var<storage, read> weights: array<f32>;
    @group(0) @binding(2) var<storage, read_write> result: array<vec4f>;
    @compute @workgroup_size(32, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
      let x = i32(id.x);
      let y = i32(id.y) * ${ROWS};
      if (x >= ${across} || y >= ${height}) { return; }
      ${repeat(25, (i) => `let w${i} = weights[${i}];`)}
      ${repeat(ROWS, (out) => `var sum${out} = vec4f();`)}
      ${repeat(ROWS + 4, readRow)}
      ${repeat(ROWS, (out) => `result[(y + ${out}) * ${across} + x] = sum${out};`)}
    }`;
  return [
    { code, arrays: [source, weights, target], groups: [Math.ceil(across / 32), Math.ceil(height / (4 * ROWS))] },
  ];
}
