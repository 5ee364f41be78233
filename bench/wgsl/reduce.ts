/** Hand-tuned reductions: `vec4` loads, subgroup operations, and a second dispatch for the partial results. */
import type { Dispatch } from './trial.js';

const GROUP = 256;

const ENTRY = `@compute @workgroup_size(${GROUP}) fn main(
  @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32,
  @builtin(workgroup_id) group: vec3u, @builtin(subgroup_size) width: u32)`;

function bindings(inputs: readonly string[], outputs: readonly string[]): string {
  const declare = (text: string, i: number) =>
    `@group(0) @binding(${i}) var<storage, ${i < inputs.length ? 'read' : 'read_write'}> ${text};`;
  return [...inputs, ...outputs].map(declare).join('\n');
}

/** A multiple of 4, so that the partial results load as vectors too. */
function groupsFor(length: number): number {
  return 4 * Math.min(512, Math.ceil(length / 2 ** 16));
}

function sumStage(inputs: readonly Float32Array[], output: Float32Array): Dispatch {
  const names = ['a', 'b'].slice(0, inputs.length);
  const code = `enable subgroups;
    ${bindings(
      names.map((name) => `${name}: array<vec4f>`),
      ['out: array<f32>'],
    )}
    var<workgroup> sums: array<f32, ${GROUP / 4}>;
    ${ENTRY} {
      var v = vec4f();
      for (var i = id.x; i < ${inputs[0].length / 4}u; i += ${output.length * GROUP}u) {
        v += ${names.map((name) => `${name}[i]`).join(' * ')};
      }
      let sum = subgroupAdd(v.x + v.y + v.z + v.w);
      if (lane % width == 0) { sums[lane / width] = sum; }
      workgroupBarrier();
      if (lane == 0) {
        var total = 0.0;
        for (var i = 0u; i < ${GROUP} / width; i++) { total += sums[i]; }
        out[group.x] = total;
      }
    }`;
  return { code, arrays: [...inputs, output], groups: [output.length] };
}

/** The sum of one array, or the dot product of two, into `result[0]`. Lengths are multiples of 4. */
export function tunedSum(inputs: readonly Float32Array[], result: Float32Array): Dispatch[] {
  const partials = new Float32Array(groupsFor(inputs[0].length));
  return [sumStage(inputs, partials), sumStage([partials], result)];
}

/** `visit` offers candidates to `offer`, and `finish` stores the group's best. */
function argminCode(declarations: string, visit: string, finish: string): string {
  return `enable subgroups;
    ${declarations}
    var<workgroup> values: array<f32, ${GROUP / 4}>;
    var<workgroup> indexes: array<u32, ${GROUP / 4}>;
    var<private> best = 3.4e38f;
    var<private> at = 0xffffffffu;
    fn offer(value: f32, index: u32) {
      if (value < best || (value == best && index < at)) { best = value; at = index; }
    }
    ${ENTRY} {
      ${visit}
      let least = subgroupMin(best);
      let first = subgroupMin(select(0xffffffffu, at, best == least));
      if (lane % width == 0) { values[lane / width] = least; indexes[lane / width] = first; }
      workgroupBarrier();
      if (lane == 0) {
        for (var i = 0u; i < ${GROUP} / width; i++) { offer(values[i], indexes[i]); }
        ${finish}
      }
    }`;
}

export function tunedArgmin(x: Float32Array, result: Int32Array): Dispatch[] {
  const groups = groupsFor(x.length);
  const partials = new Uint32Array(2 * groups);
  const first = argminCode(
    bindings(['x: array<vec4f>'], ['out: array<vec2u>']),
    `for (var i = id.x; i < ${x.length / 4}u; i += ${groups * GROUP}u) {
      let v = x[i];
      offer(v.x, 4 * i); offer(v.y, 4 * i + 1); offer(v.z, 4 * i + 2); offer(v.w, 4 * i + 3);
    }`,
    'out[group.x] = vec2u(bitcast<u32>(best), at);',
  );
  const second = argminCode(
    bindings(['partials: array<vec2u>'], ['out: array<u32>']),
    `for (var i = lane; i < ${groups}u; i += ${GROUP}u) { offer(bitcast<f32>(partials[i].x), partials[i].y); }`,
    'out[0] = at;',
  );
  return [
    { code: first, arrays: [x, partials], groups: [groups] },
    { code: second, arrays: [partials, result], groups: [1] },
  ];
}

/** `y += alpha * x`, for lengths that are multiples of 4,096. */
export function tunedAxpy(alpha: number, x: Float32Array, y: Float32Array): Dispatch[] {
  const across = x.length / (4 * GROUP * 4);
  const code = `${bindings(['x: array<vec4f>'], ['y: array<vec4f>'])}
    @compute @workgroup_size(${GROUP}) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.y * ${across * GROUP} + id.x;
      y[i] += ${alpha} * x[i];
    }`;
  return [{ code, arrays: [x, y], groups: [across, 4] }];
}
