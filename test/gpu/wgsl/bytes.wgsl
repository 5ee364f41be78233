// Flip

struct Params {
  end0: i32,
}
@group(0) @binding(2) var<uniform> params: Params;

@group(0) @binding(0) var<storage, read_write> to: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read> from_1: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group_id: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let end0 = params.end0;
  // layout: groups of 256 threads; neighbours differ in id 0
  let item0 = i32(group_id.x) * 256 + i32(thread_index);
  if u32(item0) < u32(end0) {
    let i = item0;
    let word = u32(i) / 2u;
    let shift = u32(i) % 2u * 16u;
    let bits = (u32(~i32((from_1[u32(i) / 4u] >> (u32(i) % 4u * 8u)) & 255u)) & 65535u) << shift;
    atomicAnd(&to[word], bits | ~(65535u << shift));
    atomicOr(&to[word], bits);
  }
}
