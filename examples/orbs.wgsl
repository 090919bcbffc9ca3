// Three orbs that melt together, drawn by marching a ray from each pixel.
// The //> lines tell the playground how to run it. Edit anything.
//
//> view.size = [384, 256]
//> view.time = time
//> pixels = rgba[256, 384] as picture
//> workgroups = [48, 32]
//> @blend in 0.1 to 1.5
//> @steps in 4 to 64

struct View {
  size: vec2u,
  time: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read_write> pixels: array<u32>;

override blend = 0.7;
override steps = 32;

fn distance_to_scene(point: vec3f) -> f32 {
  var nearest = 100.0;
  for (var orb = 1; orb <= 3; orb++) {
    let phase = (view.time * vec3f(0.5, 0.4, 0.3) + 2) * f32(orb);
    let own = distance(point, sin(phase) * vec3f(1.3, 0.7, 0.5)) - 0.6;
    let overlap = max(blend - abs(nearest - own), 0) / blend;
    nearest = min(nearest, own) - overlap * overlap * blend / 4;
  }
  return nearest;
}

fn shade(point: vec3f) -> vec3f {
  let nudge = vec2f(0.01, 0);
  let normal = normalize(vec3f(
    distance_to_scene(point + nudge.xyy),
    distance_to_scene(point + nudge.yxy),
    distance_to_scene(point + nudge.yyx),
  ) - distance_to_scene(point));
  let light = max(dot(normal, normalize(vec3f(-1, -2, -2))), 0);
  let tint = 0.55 + 0.45 * normal.xyx * vec3f(1, 1, -1);
  return tint * (0.25 + 0.75 * light) + pow(light, 40);
}

@compute @workgroup_size(8, 8)
fn orbs(@builtin(global_invocation_id) id: vec3u) {
  let screen = (vec2f(id.xy) - vec2f(view.size) / 2) / f32(view.size.y);
  let ray = normalize(vec3f(screen, 1.2));
  var point = vec3f(0, 0, -4);
  var colour = vec3f(0.05, 0.06, 0.1);
  for (var step = 0; step < steps && point.z < 2; step++) {
    let gap = distance_to_scene(point);
    if gap < 0.01 {
      colour = shade(point);
      break;
    }
    point += ray * gap;
  }
  pixels[id.y * view.size.x + id.x] = pack4x8unorm(vec4f(colour, 1));
}
