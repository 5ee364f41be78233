/** A hand-tuned matrix product: tiles in group memory, a block of outputs in registers, the next tile fetched early. */
import type { Matrices } from '../workloads/matrix-product.js';
import { repeat, type Dispatch } from './trial.js';

const TILE = 128;
const DEPTH = 16;
const THREADS = 128;
/** Vectors that each thread fetches from each matrix for one tile. */
const FETCHES = (TILE * DEPTH) / 4 / THREADS;
/** The tile of `a` lies transposed, as scalars. The padding spreads its stores over the banks. */
const PITCH = TILE + 4;
/** A thread has 16 rows of two vectors, in blocks of 4×4. A warp is 8 threads across and 4 down. */
const ROWS = 16;

const rowOf = (row: number) => `y + ${16 * (row >> 2) + (row & 3)}`;
const eachSum = (line: (row: number, half: number) => string) => repeat(2 * ROWS, (i) => line(i >> 1, i & 1));

function multiply(k: number): string {
  return `{
    ${repeat(ROWS, (row) => `let a${row} = tileA[${k * PITCH} + ${rowOf(row)}];`)}
    ${repeat(2, (half) => `let b${half} = tileB[${(k * TILE) / 4 + 8 * half} + x];`)}
    ${eachSum((row, half) => `sum${row}_${half} = fma(vec4f(a${row}), b${half}, sum${row}_${half});`)}
  }`;
}

function stage(j: number): string {
  const scalars = repeat(4, (k) => `tileA[(lane % 4 * 4 + ${k}) * ${PITCH} + lane / 4 + ${32 * j}] = nextA${j}[${k}];`);
  return `${scalars} tileB[lane + ${THREADS * j}] = nextB${j};`;
}

/** For sizes that are multiples of 128. */
export function tunedMatrixProduct({ a, b, c, n }: Matrices): Dispatch[] {
  const width = n / 4;
  const fetch = repeat(
    FETCHES,
    (j) => `nextA${j} = a[fromA + ${32 * j * width} + k]; nextB${j} = b[fromB + (k + ${j}) * ${4 * width}];`,
  );
  const code = `
    @group(0) @binding(0) var<storage, read> a: array<vec4f>;
    @group(0) @binding(1) var<storage, read> b: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
    var<workgroup> tileA: array<f32, ${DEPTH * PITCH}>;
    var<workgroup> tileB: array<vec4f, ${FETCHES * THREADS}>;
    @compute @workgroup_size(${THREADS})
    fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
      let x = lane / 32 % 2 * 16 + lane % 8;
      let y = (lane / 64 * 16 + lane % 32 / 8) * 4;
      let fromA = (group.y * ${TILE} + lane / 4) * ${width} + lane % 4;
      let fromB = lane / 32 * ${width} + group.x * 32 + lane % 32;
      ${eachSum((row, half) => `var sum${row}_${half} = vec4f();`)}
      ${repeat(FETCHES, (j) => `var nextA${j} = vec4f(); var nextB${j} = vec4f();`)}
      { let k = 0u; ${fetch} }
      for (var tile = 0u; tile < ${n / DEPTH}; tile++) {
        ${repeat(FETCHES, stage)}
        workgroupBarrier();
        let k = min(tile + 1, ${n / DEPTH - 1}) * ${DEPTH / 4};
        ${fetch}
        ${repeat(DEPTH, multiply)}
        workgroupBarrier();
      }
      ${eachSum((row, half) => `c[(group.y * ${TILE} + ${rowOf(row)}) * ${width} + group.x * 32 + x + ${8 * half}] = sum${row}_${half};`)}
    }`;
  return [{ code, arrays: [a, b, c], groups: [n / TILE, n / TILE] }];
}
