// Mirror

@group(0) @binding(0) var<storage, read_write> data: array<i32>;
var<workgroup> tile: array<i32, 4>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) thread_index: u32, @builtin(workgroup_id) group_id: vec3u) {
  // layout: groups of 4 threads; the range's local size
  let localId0 = i32(thread_index);
  let item0 = i32(group_id.x) * 4 + localId0;
  let lane = localId0;
  tile[lane] = data[item0];
  workgroupBarrier();
  data[item0] = tile[3 - lane];
}
