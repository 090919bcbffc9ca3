// Names and strings that a user may choose, and that mean something in a language that we write.

const words = (text) => text.trim().split(/\s+/);

const WGSL = words(`
  alias break case const const_assert continue continuing default diagnostic discard else enable
  false fn for if let loop override requires return struct switch true var while NULL Self abstract
  active as asm async attribute auto await binding_array cast class coherent common compile crate
  demote do enum explicit export extern external filter final friend from get goto highp impl import
  inline interface layout macro match meta mod module move mut namespace new nil null of operator
  package partition pass patch precise precision priv pub public readonly ref resource restrict self
  set shared sizeof smooth static std super target template this throw trait try type typedef union
  unless unsafe use using varying virtual volatile wgsl where with writeonly yield
  array atomic bool f16 f32 i32 u32 vec3u read read_write storage uniform workgroup immediate
  min max select bitcast arrayLength workgroupBarrier main`);

const C = words(`
  char double float int long signed unsigned void _Bool _Atomic catch delete private and not xor
  EOF FILE INT32_MAX errno stdin size_t int32_t linux unix __cplusplus __LINE__ assert defined
  malloc free memcpy fprintf printf exit`);

const LLVM = words("define declare label ptr i64 undef poison entry body start leave 0 1");

const JAVASCRIPT = words(`
  __proto__ constructor prototype toString valueOf hasOwnProperty then length name arguments eval
  undefined NaN function in instanceof __esModule TextEncoder Uint8Array Buffer Grid Promise`);

/** What the emitters call things of their own. */
const OURS = words(`
  Params params Row Block group_id local_id group_count f32_from_bits first_workgroup_x padding
  out_offset out_length out_start out_count status t c v v1 t1 attempt old slots next part parts
  total i findings window scratch results loom_slot_t loom_print loom_rt_read arg_x bytes_out
  artifacts entry0 program0 struct0`);

/** These differ only in what gets replaced, or past where a name gets cut. */
const NEAR = [
  ...words("a-b a_b a$b a_b_1 a_2Db 0a_2Db _ __ _1 __a $ - 1x v1x A a"),
  ...["1", "2"].map((end) => "n".repeat(1022) + end),
];

/** What may follow `%`. */
export const IDENTIFIERS = [...new Set([...WGSL, ...C, ...LLVM, ...JAVASCRIPT, ...OURS, ...NEAR])];

/** What may follow `@`: few enough that each can have a pipeline. */
export const SYMBOLS = [
  ...words(`default fn min u32 params int main malloc NULL __proto__ constructor then 0 7 _ __a $
    a.b a-b a_b 0a_2Eb . llvm.trap loom_print k k.general k_general k.counts j.grid j.where`),
];

/** What a string may hold. Only an export cannot hold a NUL. */
export const STRINGS = [
  ...['"', "'", "`", "\\", '\\"', "\\n", "*/", "/*", "// x", "??/", "${x}", "$&", "$n@P@", "%s%n"],
  ...[
    "a\nb",
    "a\r\n#error",
    "\t",
    " ",
    "\u2028",
    "\u2029",
    "\uFEFFk",
    "\x7F",
    "\x1B[2J",
    "\u009B2J",
  ],
  ...[
    "</script>",
    "<!--",
    "<img src=x onerror=alert(1)>",
    "größe",
    "grüße",
    "計算",
    "😀",
    "\u202E",
  ],
  '"); } throw 1; ("',
  "s".repeat(5000),
];

/** Identifiers of WGSL that Loom could not spell, or that hide something that we write. */
export const WGSL_NAMES = words(`
  größe grüße 計算 𐰀 _1 a__b min select bitcast arrayLength workgroupBarrier vec2f Params Row Block
  group_id local_id f32_from_bits int float main constructor toString then arguments function in`);
