// Search

struct Params {
  end0: i32,
  keys_length: i32,
  next_length: i32,
  next_last: u32,
  keys_last: u32,
  statusStart: u32,
}
@group(0) @binding(4) var<uniform> params: Params;

@group(0) @binding(0) var<storage, read> keys: array<i32>;
@group(0) @binding(1) var<storage, read> next: array<i32>;
@group(0) @binding(2) var<storage, read_write> steps: array<i32>;
@group(0) @binding(3) var<storage, read_write> status: array<atomic<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group_id: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let end0 = params.end0;
  let keys_length = params.keys_length;
  let next_length = params.next_length;
  let next_last = params.next_last;
  let keys_last = params.keys_last;
  let statusStart = params.statusStart;
  var fault = 0u;
  var faultIndex = 0u;
  // layout: groups of 256 threads; neighbours differ in id 0
  let item0 = i32(group_id.x) * 256 + i32(thread_index);
  if u32(item0) < u32(end0) {
    let start = item0;
    var node = start;
    for (var row = 0; row < keys_length; row = row + 1) {
      var break_rows = false;
      if fault != 0u {
        break;
      }
      let column_end = row;
      for (var column = 0; column < column_end; column = column + 1) {
        if fault != 0u {
          break;
        }
        // out-of-bounds check of next, line N
        let failed = !(u32(node) < u32(next_length)) & (fault == 0u);
        fault = select(fault, 1u, failed);
        faultIndex = select(faultIndex, u32(node), failed);
        node = next[min(u32(node), next_last)];
        // out-of-bounds check of keys, line N
        let failed_1 = !(u32(node) < u32(keys_length)) & (fault == 0u);
        fault = select(fault, 2u, failed_1);
        faultIndex = select(faultIndex, u32(node), failed_1);
        if keys[min(u32(node), keys_last)] == 4 {
          break_rows = true;
          break;
        }
      }
      if break_rows {
        break;
      }
    }
    steps[start] = node;
  }
  // record the fault, unless a lower item has
  if (fault != 0u) & (fault != 0xffffffffu) {
    let key = ~u32(item0);
    let lowestItem = atomicMax(&status[statusStart + 1u], key);
    if key >= lowestItem {
      let slot = atomicAdd(&status[statusStart + 2u], 1u);
      if slot < 42u {
        atomicStore(&status[statusStart + (4u + slot * 6u)], fault);
        atomicStore(&status[statusStart + (4u + slot * 6u + 1u)], u32(item0));
        atomicStore(&status[statusStart + (4u + slot * 6u + 2u)], 0u);
        atomicStore(&status[statusStart + (4u + slot * 6u + 3u)], 0u);
        atomicStore(&status[statusStart + (4u + slot * 6u + 4u)], faultIndex);
      }
    }
  }
}
