struct Particle {
  position: vec3f,
  @size(8) mass: f32,
  turn: mat3x3f,
  tag: u32,
}

struct Swarm {
  count: u32,
  items: array<Particle>,
}

@group(1) @binding(2) var<uniform> x: f32;
@group(0) @binding(0) var<storage, read_write> swarm: Swarm;

override offset: f32;

@compute @workgroup_size(1)
fn weigh(@builtin(global_invocation_id) id: vec3u) {
  swarm.items[id.x].mass = x * f32(id.x) + offset;
}
