// Small pieces of Loom text for the tests of linking.

/** A function of one i32 that adds a constant, to its argument or to what `callee` makes of it. */
export function adder(head, amount, callee) {
  const first = callee ? `%y = func.call @${callee}(%x) : (i32) -> (i32)` : "";
  return `func.def ${head}(%x: i32) -> (i32) {
  ${first}
  %k = scalar.constant ${amount} : i32
  %r = scalar.addi ${callee ? "%y" : "%x"}, %k : i32
  func.return %r : i32
}
`;
}

export const declared = (name) => `func.decl @${name}(%x: i32) -> (i32)\n`;

/** The public function `main`, which gives what a declared one does. */
export const caller = (name) => declared(name) + adder("public @main", 0, name);

export function provider(head, value, where = "") {
  return `${head}(%x: i32) -> (i32) ${where} {
  %r = scalar.constant ${value} : i32
  ${head.startsWith("func") ? "func" : "template"}.return %r : i32
}
`;
}

export function filler(name, value) {
  return `kernel.def @${name}(%n: index) {
  %one = index.constant 1 : index
  kernel.launch.config workgroups(%n, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(%out: buffer) {
  %zero = index.constant 0 : offset
  %i = kernel.workgroup.id<x> : index
  %view = buffer.view %out[%zero] : buffer -> view<4xi32>
  %value = scalar.constant ${value} : i32
  view.store %value, %view[%i] : i32, view<4xi32>
  kernel.return
}
`;
}

/** Sources named a.loom, b.loom and so on. */
export const named = (...sources) =>
  sources.map((source, i) => ({ source, filename: `${"abcdefgh"[i]}.loom` }));

/** The code of each diagnostic, and each `file:line` that it points at. */
export const placesOf = ({ diagnostics }) =>
  diagnostics.map(({ code, related, ...first }) =>
    [
      code,
      ...[first, ...related].flatMap(({ file, line }) => (line ? `${file}:${line}` : [])),
    ].join(" "),
  );
