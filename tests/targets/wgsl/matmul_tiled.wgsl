struct Params {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  rows: u32,
  a_offset: u32,
  a_length: u32,
  a_binding: u32,
  b_offset: u32,
  b_length: u32,
  b_binding: u32,
  c_offset: u32,
  c_length: u32,
  c_binding: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
var<workgroup> left_storage: array<f32, 256>;
var<workgroup> right_storage: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn matmul_tiled(
  @builtin(workgroup_id) group_id: vec3u,
  @builtin(local_invocation_id) local_id: vec3u,
) {
  let tile_column = local_id.x;
  let column = (group_id.x + params.first_workgroup_x) * 16 + tile_column;
  let tile_row = local_id.y;
  let row = (group_id.y + params.first_workgroup_y) * 16 + tile_row;
  let t = row * 256;
  let t1 = tile_row * 16;
  let t2 = t1 + tile_column;
  let a_last = (max(params.a_length, 1) - 1) >> 2;
  let a_start = params.a_offset >> 2;
  let b_last = (max(params.b_length, 1) - 1) >> 2;
  let b_start = params.b_offset >> 2;
  var outer = 0.0;
  for (var start = 0u; start < 256; start += 16) {
    let from_left = a[a_start + min(t + (start + tile_column), a_last)];
    left_storage[t2] = from_left;
    let from_right = b[b_start + min((start + tile_row) * 256 + column, b_last)];
    right_storage[t2] = from_right;
    storageBarrier();
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) {
      let y = right_storage[k * 16 + tile_column];
      outer += left_storage[t1 + k] * y;
    }
    storageBarrier();
    workgroupBarrier();
  }
  let t3 = t + column;
  if t3 < (params.c_length >> 2) {
    c[(params.c_offset >> 2) + t3] = outer;
  }
}

@compute @workgroup_size(16, 16)
fn matmul_tiled_general(
  @builtin(workgroup_id) group_id: vec3u,
  @builtin(local_invocation_id) local_id: vec3u,
) {
  let tile_column = local_id.x;
  let column = (group_id.x + params.first_workgroup_x) * 16 + tile_column;
  let tile_row = local_id.y;
  let row = (group_id.y + params.first_workgroup_y) * 16 + tile_row;
  let t = row * 256;
  let t1 = tile_row * 16;
  let t2 = t1 + tile_column;
  let c1 = params.a_binding == 3;
  let a_last = (max(params.a_length, 1) - 1) >> 2;
  let a_start = params.a_offset >> 2;
  let c2 = params.b_binding == 3;
  let b_last = (max(params.b_length, 1) - 1) >> 2;
  let b_start = params.b_offset >> 2;
  var outer = 0.0;
  for (var start = 0u; start < 256; start += 16) {
    let t3 = t + (start + tile_column);
    var from_left: f32;
    if c1 {
      from_left = c[a_start + min(t3, a_last)];
    } else {
      from_left = a[a_start + min(t3, a_last)];
    }
    left_storage[t2] = from_left;
    let t4 = (start + tile_row) * 256 + column;
    var from_right: f32;
    if c2 {
      from_right = c[b_start + min(t4, b_last)];
    } else {
      from_right = b[b_start + min(t4, b_last)];
    }
    right_storage[t2] = from_right;
    storageBarrier();
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) {
      let y = right_storage[k * 16 + tile_column];
      outer += left_storage[t1 + k] * y;
    }
    storageBarrier();
    workgroupBarrier();
  }
  let t5 = t + column;
  if t5 < (params.c_length >> 2) {
    c[(params.c_offset >> 2) + t5] = outer;
  }
}
