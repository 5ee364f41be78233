// Mirror

struct Params {
  end0: i32,
}
@group(0) @binding(1) var<uniform> params: Params;

@group(0) @binding(0) var<storage, read_write> data: array<i32>;
var<workgroup> tile: array<i32, 4>;

@compute @workgroup_size(4)
fn main(@builtin(workgroup_id) group_id: vec3u, @builtin(num_workgroups) group_count: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let end0 = params.end0;
  // layout: groups of 4 threads; the range's local size
  if u32(i32(group_id.y) * i32(group_count.x) + i32(group_id.x)) < u32(i32(u32(end0 - 1) / 4u) + 1) {
    let localId0 = i32(thread_index);
    let item0 = (i32(group_id.y) * i32(group_count.x) + i32(group_id.x)) * 4 + localId0;
    let lane = localId0;
    tile[lane] = data[item0];
    workgroupBarrier();
    data[item0] = tile[3 - lane];
  }
}
