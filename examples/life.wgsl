// One generation of Conway's Game of Life on a torus. A dead cell fades, and so leaves a trail.
//
//> size = [192, 128]
//> cells = f32[128, 192] of random() < 0.3 as picture
//> next = f32[128, 192]
//> workgroups = [12, 32]
//> swap cells next
//> @fade in 0 to 0.95

@group(0) @binding(0) var<uniform> size: vec2u;
@group(0) @binding(1) var<storage> cells: array<f32>;
@group(0) @binding(2) var<storage, read_write> next: array<f32>;

override fade = 0.6;

fn index_of(place: vec2u) -> u32 {
  let wrapped = place % size;
  return wrapped.y * size.x + wrapped.x;
}

@compute @workgroup_size(16, 4)
fn life(@builtin(global_invocation_id) id: vec3u) {
  // Of the nine cells around this one, and with it.
  var living = 0u;
  for (var y = 0u; y < 3; y++) {
    for (var x = 0u; x < 3; x++) {
      living += u32(cells[index_of(id.xy + size + vec2u(x, y) - 1)] == 1);
    }
  }
  let own = cells[index_of(id.xy)];
  let lives = living == 3 || (living == 4 && own == 1);
  next[index_of(id.xy)] = select(own * fade, 1, lives);
}
