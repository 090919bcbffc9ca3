// The running sum of each row, in workgroup memory. Delete a barrier and turn on Sanitize.
//
//> steps = i32[8, 256] of round(random() * 6 - 3)
//> sums = i32[8, 256] as plot
//> workgroups = 8

const width = 256;

@group(0) @binding(0) var<storage> steps: array<array<i32, width>>;
@group(0) @binding(1) var<storage, read_write> sums: array<array<i32, width>>;

var<workgroup> partial: array<i32, width>;

@compute @workgroup_size(width)
fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) column: u32) {
  var sum = steps[group.x][column];
  for (var reach = 1u; reach < width; reach *= 2) {
    partial[column] = sum;
    workgroupBarrier();
    if column >= reach {
      sum += partial[column - reach];
    }
    workgroupBarrier();
  }
  sums[group.x][column] = sum;
}
