fn f32_from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }

struct Params {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  min_1: i32,
  var_1: i32,
  params_offset: u32,
  params_length: u32,
  params_binding: u32,
  self_1: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> params_1: array<u32>;
@group(0) @binding(2) var<storage, read_write> status: array<u32>;

@compute @workgroup_size(1)
fn loop_1() {
  let select_1 = params_1[params.params_offset >> 2];
  let max_1 = max(params.min_1, i32(select_1));
  let v0 = max_1 * max_1;
  let a_b = min(v0, params.var_1);
  let a_b_1 = a_b + v0;
  let v__x = a_b_1 * a_b;
  let v_ = v__x ^ a_b_1;
  let Params_1 = v_ * v__x;
  let local_id_1 = Params_1 - v_;
  let loop_1 = local_id_1 * Params_1;
  let square = (loop_1 + local_id_1) * loop_1;
  status[2] = u32(square) + params.self_1;
}

struct Params_1 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  which: u32,
  x: f32,
}

@group(0) @binding(0) var<uniform> params_2: Params_1;
@group(0) @binding(1) var<storage, read_write> status_1: array<u32>;

@compute @workgroup_size(1)
fn literals() {
  let c = (params_2.which & 1) != 0;
  let a = select(0.1, -3.4028234663852886e+38, c);
  let b = select(1.1754944e-38, f32_from_bits(0x7f800000), c);
  let c1 = select(params_2.x, f32_from_bits(0x7fc00000), c);
  let t = 100.0;
  status_1[2] = bitcast<u32>(a);
  status_1[4] = bitcast<u32>(b);
  status_1[6] = bitcast<u32>(c1);
  status_1[8] = bitcast<u32>(exp(t));
  status_1[10] = 0xff800000;
}

struct Params_2 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  a: u32,
  b: u32,
  c: u32,
  d: u32,
}

@group(0) @binding(0) var<uniform> params_3: Params_2;

@compute @workgroup_size(1)
fn operators() {
  let below = params_3.a < (params_3.b >> params_3.c);
  let chosen = select((params_3.a < params_3.d), (params_3.d < params_3.b), params_3.c == params_3.d);
  let or = (params_3.a & params_3.b) | params_3.c;
  let nested = or - (params_3.c - params_3.d);
  status_1[2] = select(0u, 1u, below);
  status_1[4] = select(0u, 1u, chosen);
  status_1[6] = nested;
}

struct Params_3 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  a: f32,
  b: f32,
}

@group(0) @binding(0) var<uniform> params_4: Params_3;

@compute @workgroup_size(1)
fn differs() {
  status_1[2] = select(1u, 0u, params_4.a == params_4.b);
}

struct Params_4 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  from_1: i32,
  to: i32,
  step: u32,
}

@group(0) @binding(0) var<uniform> params_5: Params_4;

@compute @workgroup_size(1)
fn rotate() {
  var a = 1u;
  var b = 2u;
  var c = 3u;
  var n = 0u;
  for (var i = params_5.from_1; i < params_5.to; i += i32(min(params_5.step, u32(params_5.to - i)))) {
    let next_a = b;
    b = c;
    c = a + n;
    n++;
    a = next_a;
  }
  status_1[2] = a;
  status_1[4] = b;
  status_1[6] = c;
  status_1[8] = n;
}

struct Params_5 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  n: i32,
  limit: i32,
}

@group(0) @binding(0) var<uniform> params_6: Params_5;

@compute @workgroup_size(1)
fn nest() {
  var count = 0u;
  for (var i = 0u; i < u32(max(params_6.n, 0)); i += 1500000000) {
    count++;
  }
  var sum = count;
  for (var i1 = 0u; i32(i1) < params_6.limit; i1++) {
    for (var j = 0u; j < i1; j++) {
      if i32(sum) < params_6.limit {
        sum += u32(params_6.limit / i32(sum));
      }
    }
  }
  status_1[2] = count;
  status_1[4] = sum;
}

struct Params_6 {
  first_workgroup_x: u32,
  first_workgroup_y: u32,
  first_workgroup_z: u32,
  workgroup_count_x: u32,
  workgroup_count_y: u32,
  workgroup_count_z: u32,
  words_offset: u32,
  words_length: u32,
  words_binding: u32,
  plain_offset: u32,
  plain_length: u32,
  plain_binding: u32,
  x: u32,
}

@group(0) @binding(0) var<uniform> params_7: Params_6;
@group(0) @binding(1) var<storage, read_write> words: array<atomic<i32>>;
@group(0) @binding(2) var<storage, read_write> plain: array<u32>;
@group(0) @binding(3) var<storage, read_write> status_2: array<u32>;

@compute @workgroup_size(1)
fn memory() {
  let words_count = params_7.words_length >> 2;
  var signed = 0u;
  if words_count > 0 {
    let words_item = atomicMin(&words[params_7.words_offset >> 2], i32(params_7.x));
    signed = u32(words_item);
  }
  var unsigned = 0u;
  if words_count > 1 {
    let t = (params_7.words_offset >> 2) + 1;
    var old: i32;
    loop {
      let attempt = atomicCompareExchangeWeak(&words[t], old, i32(max(u32(old), params_7.x)));
      old = attempt.old_value;
      if attempt.exchanged { break; }
    }
    unsigned = u32(old);
  }
  var seen = 0u;
  if words_count > 2 {
    let t1 = (params_7.words_offset >> 2) + 2;
    var old_1: i32;
    loop {
      let attempt_1 = atomicCompareExchangeWeak(&words[t1], i32(signed), i32(params_7.x));
      old_1 = attempt_1.old_value;
      if attempt_1.exchanged || old_1 != i32(signed) { break; }
    }
    seen = u32(old_1);
  }
  let plain_start = params_7.plain_offset >> 2;
  let old_2 = plain[plain_start];
  if (params_7.plain_length >> 2) > 0 {
    plain[plain_start] = params_7.x;
  }
  status_2[2] = signed;
  status_2[4] = unsigned;
  status_2[6] = seen;
  status_2[8] = old_2;
}

@compute @workgroup_size(1)
fn memory_general() {
  let words_count = params_7.words_length >> 2;
  var signed = 0u;
  if words_count > 0 {
    let words_item = atomicMin(&words[params_7.words_offset >> 2], i32(params_7.x));
    signed = u32(words_item);
  }
  var unsigned = 0u;
  if words_count > 1 {
    let t = (params_7.words_offset >> 2) + 1;
    var old: i32;
    loop {
      let attempt = atomicCompareExchangeWeak(&words[t], old, i32(max(u32(old), params_7.x)));
      old = attempt.old_value;
      if attempt.exchanged { break; }
    }
    unsigned = u32(old);
  }
  var seen = 0u;
  if words_count > 2 {
    let t1 = (params_7.words_offset >> 2) + 2;
    var old_1: i32;
    loop {
      let attempt_1 = atomicCompareExchangeWeak(&words[t1], i32(signed), i32(params_7.x));
      old_1 = attempt_1.old_value;
      if attempt_1.exchanged || old_1 != i32(signed) { break; }
    }
    seen = u32(old_1);
  }
  let c = params_7.plain_binding == 1;
  var old_2: u32;
  if c {
    let words_item_1 = atomicLoad(&words[params_7.plain_offset >> 2]);
    old_2 = u32(words_item_1);
  } else {
    old_2 = plain[params_7.plain_offset >> 2];
  }
  if c {
    if (params_7.plain_length >> 2) > 0 {
      atomicStore(&words[params_7.plain_offset >> 2], i32(params_7.x));
    }
  } else {
    if (params_7.plain_length >> 2) > 0 {
      plain[params_7.plain_offset >> 2] = params_7.x;
    }
  }
  status_2[2] = signed;
  status_2[4] = unsigned;
  status_2[6] = seen;
  status_2[8] = old_2;
}
