/** A hand-tuned matrix product: tiles in group memory, a block of outputs in registers, the next tile fetched early. */
import type { Matrices } from '../workloads/matrix-product.js';
import { repeat, type Dispatch } from './trial.js';

const TILE = 128;
const DEPTH = 16;
/** Vectors that each of the 256 threads fetches from each matrix for one tile. */
const FETCHES = (TILE * DEPTH) / 4 / 256;

/** For sizes that are multiples of 128. */
export function tunedMatrixProduct({ a, b, c, n }: Matrices): Dispatch[] {
  const width = n / 4;
  const fetch = (k: string) =>
    repeat(
      FETCHES,
      (j) => `
        nextA${j} = a[(group.y * ${TILE} + (lane + ${256 * j}) / ${DEPTH / 4}) * ${width} + ${k} + lane % ${DEPTH / 4}];
        nextB${j} = b[((${k}) * 4 + lane / 32 + ${8 * j}) * ${width} + group.x * 32 + lane % 32];`,
    );
  const multiply = (part: number) => `{
    ${repeat(8, (row) => `let a${row} = tileA[(y + ${16 * row}) * ${DEPTH / 4} + ${part}];`)}
    ${repeat(
      4,
      (k) => `{
        let b0 = tileB[${(part * 4 + k) * 32} + x];
        let b1 = tileB[${(part * 4 + k) * 32 + 16} + x];
        ${repeat(16, (i) => `sum${i} += a${i >> 1}[${k}] * b${i & 1};`)}
      }`,
    )}
  }`;
  const code = `
    @group(0) @binding(0) var<storage, read> a: array<vec4f>;
    @group(0) @binding(1) var<storage, read> b: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
    var<workgroup> tileA: array<vec4f, ${FETCHES * 256}>;
    var<workgroup> tileB: array<vec4f, ${FETCHES * 256}>;
    @compute @workgroup_size(256) fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
      let x = lane % 16;
      let y = lane / 16;
      ${repeat(16, (i) => `var sum${i} = vec4f();`)}
      ${repeat(FETCHES, (j) => `var nextA${j} = vec4f(); var nextB${j} = vec4f();`)}
      ${fetch('0')}
      for (var k = 0u; k < ${width}; k += ${DEPTH / 4}) {
        ${repeat(FETCHES, (j) => `tileA[lane + ${256 * j}] = nextA${j}; tileB[lane + ${256 * j}] = nextB${j};`)}
        workgroupBarrier();
        if (k + ${DEPTH / 4} < ${width}) { ${fetch(`k + ${DEPTH / 4}`)} }
        ${repeat(DEPTH / 4, multiply)}
        workgroupBarrier();
      }
      ${repeat(16, (i) => `c[(group.y * ${TILE} + y + ${16 * (i >> 1)}) * ${width} + group.x * 32 + x + ${16 * (i & 1)}] = sum${i};`)}
    }`;
  return [{ code, arrays: [a, b, c], groups: [n / TILE, n / TILE] }];
}
