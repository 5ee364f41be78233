// Saxpy

struct Params {
  end0: i32,
  gain: f32,
}
@group(0) @binding(2) var<uniform> params: Params;

@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@group(0) @binding(1) var<storage, read> x: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group_id: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let end0 = params.end0;
  let gain = params.gain;
  // layout: groups of 256 threads; neighbours differ in id 0
  let item0 = i32(group_id.x) * 256 + i32(thread_index);
  if u32(item0) < u32(end0) {
    let i = item0;
    y[i] = y[i] + gain * x[i];
  }
}
