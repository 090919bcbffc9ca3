// Traces one path a pixel through spheres of three kinds, and gives its colour.

struct Ray { origin: vec3f, direction: vec3f }
struct Sphere { center: vec3f, radius: f32, color: vec3f, kind: u32 }
struct Hit { distance: f32, normal: vec3f, sphere: u32, inside: bool }
struct Camera { turn: mat3x3f, position: vec3f, zoom: f32, size: vec2u, bounces: u32, frame: u32 }

const MATTE = 0u;
const METAL = 1u;
const GLASS = 2u;
const FAR = 1e30;
const TAU = 6.2831853;

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage, read> spheres: array<Sphere>;
@group(0) @binding(2) var<storage, read_write> pixels: array<u32>;

var<private> seed: u32;

fn random() -> f32 {
  seed = seed * 747796405u + 2891336453u;
  let word = ((seed >> ((seed >> 28u) + 4u)) ^ seed) * 277803737u;
  return f32((word >> 22u) ^ word) / 4294967296.0;
}

fn random_direction() -> vec3f {
  let z = 2.0 * random() - 1.0;
  let angle = TAU * random();
  let r = sqrt(max(1.0 - z * z, 0.0));
  return vec3f(r * cos(angle), r * sin(angle), z);
}

fn distance_to(ray: Ray, sphere: Sphere) -> f32 {
  let offset = ray.origin - sphere.center;
  let half_b = dot(offset, ray.direction);
  let discriminant = half_b * half_b - dot(offset, offset) + sphere.radius * sphere.radius;
  if (discriminant < 0.0) { return FAR; }
  let root = sqrt(discriminant);
  if (-half_b - root > 1e-3) { return -half_b - root; }
  return select(FAR, root - half_b, root - half_b > 1e-3);
}

fn nearest_hit(ray: Ray) -> Hit {
  var hit = Hit(FAR, vec3f(), 0u, false);
  for (var i = 0u; i < arrayLength(&spheres); i++) {
    let distance = distance_to(ray, spheres[i]);
    if (distance < hit.distance) {
      hit.distance = distance;
      hit.sphere = i;
    }
  }
  let outward = normalize(ray.origin + hit.distance * ray.direction - spheres[hit.sphere].center);
  hit.inside = dot(outward, ray.direction) > 0.0;
  hit.normal = select(outward, -outward, hit.inside);
  return hit;
}

fn reflectance(cosine: f32, ratio: f32) -> f32 {
  let head_on = pow((1.0 - ratio) / (1.0 + ratio), 2.0);
  return mix(head_on, 1.0, pow(1.0 - cosine, 5.0));
}

fn scatter(direction: vec3f, hit: Hit) -> vec3f {
  switch spheres[hit.sphere].kind {
    case METAL: {
      return reflect(direction, hit.normal) + 0.1 * random_direction();
    }
    case GLASS: {
      let ratio = select(1.0 / 1.5, 1.5, hit.inside);
      let cosine = min(dot(-direction, hit.normal), 1.0);
      let is_trapped = ratio * sqrt(1.0 - cosine * cosine) > 1.0;
      if (is_trapped || reflectance(cosine, ratio) > random()) {
        return reflect(direction, hit.normal);
      }
      return refract(direction, hit.normal, ratio);
    }
    case MATTE, default: {
      return hit.normal + random_direction();
    }
  }
}

fn sky(direction: vec3f) -> vec3f {
  let sun = smoothstep(0.98, 0.99, dot(direction, normalize(vec3f(1.0, 2.0, -1.0))));
  return mix(vec3f(1.0), vec3f(0.5, 0.7, 1.0), 0.5 * direction.y + 0.5) + 4.0 * sun;
}

fn trace(first: Ray) -> vec3f {
  var ray = first;
  var tint = vec3f(1.0);
  for (var bounce = 0u; bounce < camera.bounces; bounce++) {
    let hit = nearest_hit(ray);
    if (hit.distance == FAR) { return tint * sky(ray.direction); }
    tint *= spheres[hit.sphere].color;
    ray = Ray(ray.origin + hit.distance * ray.direction, normalize(scatter(ray.direction, hit)));
  }
  return vec3f();
}

fn tone_map(light: vec3f) -> vec3f {
  let mapped = light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14);
  return pow(saturate(mapped), vec3f(1.0 / 2.2));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= camera.size)) { return; }
  let pixel = id.y * camera.size.x + id.x;
  seed = pixel * 9781u + camera.frame * 6271u;
  let jitter = vec2f(random(), random());
  let place = (2.0 * (vec2f(id.xy) + jitter) - vec2f(camera.size)) / f32(camera.size.y);
  let ray = Ray(camera.position, normalize(camera.turn * vec3f(place, camera.zoom)));
  pixels[pixel] = pack4x8unorm(vec4f(tone_map(trace(ray)), 1.0));
}
