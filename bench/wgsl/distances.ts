/** Hand-tuned searches over points: pairwise distances, the nearest centre, and gravity. */
import type { Product } from '../workloads/plain/products.js';
import { type Assign, type Gravity, SOFTENING } from '../workloads/plain/searches.js';
import { repeat, type Dispatch } from './trial.js';

const TILE = 128;
const DEPTH = 16;

/** Tiles of 128² in group memory and 8×8 outputs a thread. Counts are multiples of 4, and dimensions of 16. */
export function tunedDistances({ a, b, c, rows, inner, columns }: Product): Dispatch[] {
  const pitch = TILE / 4 + 1;
  // A thread reads four dimensions of four points, and stores them as four points of each dimension.
  const stage = (points: string, tile: string, first: string, count: number) => `
    let block = transpose(mat4x4f(${repeat(4, (i) => `${points}[min(${first} + 4 * four + ${i}, ${count - 1}) * ${inner / 4} + start + part],`)}));
    ${repeat(4, (d) => `${tile}[(4 * part + ${d}) * ${pitch} + four] = block[${d}];`)}`;
  const step = (d: number) => `{
    let a0 = tileA[${d * pitch} + 2 * y];
    let a1 = tileA[${d * pitch + 1} + 2 * y];
    let b0 = tileB[${d * pitch} + x];
    let b1 = tileB[${d * pitch + 16} + x];
    ${repeat(16, (i) => `let d${i} = a${i >> 3}[${(i >> 1) & 3}] - b${i & 1}; sum${i} += d${i} * d${i};`)}
  }`;
  const write = (i: number) => `{
    let row = group.y * ${TILE} + 8 * y + ${i >> 1};
    let column = group.x * 32 + x + ${16 * (i & 1)};
    if (row < ${rows} && column < ${columns / 4}) { c[row * ${columns / 4} + column] = sqrt(sum${i}); }
  }`;
  const code = `
    @group(0) @binding(0) var<storage, read> a: array<vec4f>;
    @group(0) @binding(1) var<storage, read> b: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
    var<workgroup> tileA: array<vec4f, ${DEPTH * pitch}>;
    var<workgroup> tileB: array<vec4f, ${DEPTH * pitch}>;
    @compute @workgroup_size(256) fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
      let x = lane % 16;
      let y = lane / 16;
      let part = lane % 4;
      let four = lane % 128 / 4;
      ${repeat(16, (i) => `var sum${i} = vec4f();`)}
      for (var start = 0u; start < ${inner / 4}; start += ${DEPTH / 4}) {
        if (lane < 128) { ${stage('a', 'tileA', `group.y * ${TILE}`, rows)} }
        else { ${stage('b', 'tileB', `group.x * ${TILE}`, columns)} }
        workgroupBarrier();
        ${repeat(DEPTH, step)}
        workgroupBarrier();
      }
      ${repeat(16, write)}
    }`;
  return [{ code, arrays: [a, b, c], groups: [Math.ceil(columns / TILE), Math.ceil(rows / TILE)] }];
}

const POINTS = 4;

/** All centres in group memory, and four points a thread in registers. Dimensions are a multiple of 4. */
export function tunedAssignment({ points, centres, labels, clusters, dimensions }: Assign): Dispatch[] {
  const width = dimensions / 4;
  const measure = (p: number) => `{
    var sum = 0.0;
    ${repeat(width, (d) => `let d${d} = p${p}_${d} - c${d}; ${repeat(4, (j) => `sum += d${d}[${j}] * d${d}[${j}];`)}`)}
    if (sum < best${p}) { best${p} = sum; label${p} = k; }
  }`;
  const code = `
    @group(0) @binding(0) var<storage, read> points: array<vec4f>;
    @group(0) @binding(1) var<storage, read> centres: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> labels: array<i32>;
    var<workgroup> near: array<vec4f, ${clusters * width}>;
    @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
      for (var i = lane; i < ${clusters * width}; i += 128) { near[i] = centres[i]; }
      workgroupBarrier();
      ${repeat(POINTS, (p) => `let i${p} = min(group.x * ${128 * POINTS} + ${128 * p} + lane, ${labels.length - 1});`)}
      ${repeat(POINTS, (p) => repeat(width, (d) => `let p${p}_${d} = points[i${p} * ${width} + ${d}];`))}
      ${repeat(POINTS, (p) => `var best${p} = 3e38f; var label${p} = 0;`)}
      for (var k = 0; k < ${clusters}; k++) {
        ${repeat(width, (d) => `let c${d} = near[k * ${width} + ${d}];`)}
        ${repeat(POINTS, measure)}
      }
      ${repeat(POINTS, (p) => `labels[i${p}] = label${p};`)}
    }`;
  return [{ code, arrays: [points, centres, labels], groups: [Math.ceil(labels.length / (128 * POINTS))] }];
}

/** Bodies pass through group memory, and the hardware gives the inverse root. */
export function tunedGravity({ bodies, forces, count }: Gravity): Dispatch[] {
  const pull = (j: number) => `{
    let other = near[j + ${j}];
    let d = other.xyz - here;
    let inverse = inverseSqrt(fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, ${SOFTENING}))));
    force += d * (other.w * inverse * inverse * inverse);
  }`;
  const code = `
    @group(0) @binding(0) var<storage, read> bodies: array<vec4f>;
    @group(0) @binding(1) var<storage, read_write> forces: array<vec4f>;
    var<workgroup> near: array<vec4f, 256>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
      let here = bodies[min(id.x, ${count - 1})].xyz;
      var force = vec3f();
      for (var start = 0u; start < ${count}; start += 256) {
        near[lane] = select(vec4f(), bodies[min(start + lane, ${count - 1})], start + lane < ${count});
        workgroupBarrier();
        for (var j = 0u; j < 256; j += 16) { ${repeat(16, pull)} }
        workgroupBarrier();
      }
      if (id.x < ${count}) { forces[id.x] = vec4f(force, 0); }
    }`;
  return [{ code, arrays: [bodies, forces], groups: [Math.ceil(count / 256)] }];
}
