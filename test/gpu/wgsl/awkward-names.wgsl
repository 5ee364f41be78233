// AwkwardNames

struct Params {
  end0: i32,
  min_1: i32,
}
@group(0) @binding(2) var<uniform> params: Params;

@group(0) @binding(0) var<storage, read> filter_1: array<i32>;
@group(0) @binding(1) var<storage, read_write> gro_e: array<i32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group_id: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let end0 = params.end0;
  let min_1 = params.min_1;
  // layout: groups of 256 threads; neighbours differ in id 0
  let item0 = i32(group_id.x) * 256 + i32(thread_index);
  if u32(item0) < u32(end0) {
    let target_1 = item0;
    let min_2 = min(filter_1[target_1], min_1);
    let main_1 = min_2 ^ target_1;
    gro_e[target_1] = main_1 & (min_2 | main_1);
  }
}
