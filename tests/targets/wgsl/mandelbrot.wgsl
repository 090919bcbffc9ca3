struct Params {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  rows: u32,
  left: f32,
  top: f32,
  out_offset: u32,
  out_length: u32,
  out_binding: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8, 8)
fn mandelbrot(
  @builtin(workgroup_id) group_id: vec3u,
  @builtin(local_invocation_id) local_id: vec3u,
) {
  let column = (group_id.x + params.first_workgroup_x) * 8 + local_id.x;
  let row = (group_id.y + params.first_workgroup_y) * 8 + local_id.y;
  let position = f32(column) * 0.00390625 + params.left;
  let position_1 = f32(row) * 0.00390625 + params.top;
  var x = 0.0;
  var y = 0.0;
  var n = 0u;
  while n < 128 && x * x + y * y <= 4.0 {
    let next_x = x * x - y * y + position;
    y = (x + x) * y + position_1;
    n++;
    x = next_x;
  }
  let t = row * 512 + column;
  if t < (params.out_length >> 2) {
    out[(params.out_offset >> 2) + t] = n;
  }
}
