// parser.h: what the files of the parser share.
//
// A syntax error sets `failed`. From then on no token matches and nothing more is reported, so
// every function runs to its end and gives a harmless value, until parse.c resumes at the next op.
#ifndef LOOMC_LOOM_PARSER_H
#define LOOMC_LOOM_PARSER_H

#include "loom/lexer.h"
#include "loom/loom.h"

typedef struct Binding {
  Name name;
  Value value;
  Span span;
  uint32_t shadowed;  // the earlier binding of the name, counted from 1
  bool is_forward;    // used by a signature's type, and not yet defined
} Binding;

// Appends in constant time. Start one zeroed.
typedef struct AttrList {
  Attr *first, *last;
} AttrList;

// A loop's parameter, which stays out of scope until its region opens.
typedef struct Carried {
  Token name;
  Value initial;
} Carried;

typedef struct OpenBlocks OpenBlocks;

// The op being parsed.
typedef struct Draft {
  Inst inst;
  ValueList operands, results;
  AttrList attrs;
  LIST(Block *) regions;
  Token first, name;
  const char *format;
  bool is_old;  // in a spelling that old_spellings.c must finish
  LIST(Span) result_spans;
  uint32_t typed_results;

  // For the next region. Its scope opens with its first parameter.
  ValueList params;
  LIST(Carried) carried;
  bool scope_is_open;
  uint32_t outer_scope;
  uint32_t signature_end;  // where the bindings of named results start, plus one

  Attr *literal;
  AttrList targets;
  bool literal_is_bits;
  Token kind_word;
  Text comment;  // from inside the op
  struct Draft *next_spare;
  Groups groups;
} Draft;

typedef struct OldUse {
  Def *def;
  const Inst *inst;
  Attr *family;
  uint32_t position;  // of the def, in the file
} OldUse;

struct Parser {
  Arena scratch;  // lasts for a def
  Module *module;
  const SourceFile *file;

  Token token;
  const char *previous_end;
  const char *skipped_body;  // of the kernel being read; may be NULL
  bool in_dimensions;
  bool failed;
  bool unclosed;   // a region lacks its brace, so all of them end here
  Span misclosed;  // the def's first region whose `}` is indented less than its op
  uint32_t region_depth, attr_depth;
  uint32_t earlier_errors;  // of other files

  Def *def;
  bool in_core, in_template;
  Draft *draft, *spare;
  OpenBlocks *blocks;
  LIST(Def *) defs;

  LIST(Binding) bindings;
  Table visible;   // Name to binding, counted from 1
  uint32_t scope;  // where the innermost scope's bindings start
  bool allow_forward;

  Arena arena;  // lasts for the file
  Table ops;    // the hash of a spelling, to its Op
  LIST(const Attr *) aliases;
  Table alias_names;
  LIST(OldUse) old_uses;  // of template families
};

// ---- parse_token.c ----

uint64_t packed_span_of(const Parser *p, const char *at, uint32_t count);
static inline Span span_of(const Parser *p, Slice text) {
  return unpack_span(packed_span_of(p, text.at, text.count));
}
// Of no width, just after the last token taken.
static inline Span span_at_end(const Parser *p) { return span_of(p, (Slice){p->previous_end, 0}); }
// From the start of `first` to the end of the last token taken.
Span span_from(const Parser *p, Token first);
Name slice_name(Parser *p, Slice text);
// Without its sigil.
Name token_name(Parser *p, Token token);
Token peek_after(Token token);
bool is_followed_by(Token token, const char *text);
bool at_kind(const Parser *p, TokenKind kind);
bool at(const Parser *p, const char *text);
void advance(Parser *p);
// Advances, and gives the token that it passed.
Token take_token(Parser *p);
bool accept(Parser *p, const char *text);
void expect(Parser *p, const char *text);
// Gives the token, or after failing an empty one.
Token expect_kind(Parser *p, TokenKind kind, const char *what);
// Steps through `open`, items with commas between them, and `close`.
bool next_item(Parser *p, const char *close, uint32_t index);
#define EACH_ITEM(index, p, open, close) \
  for (uint32_t index = (expect(p, open), 0); next_item(p, close, index); (index)++)

PRINTF_LIKE(5)
void report_fault(Parser *p, bool fails, uint64_t span, const char *code, const char *format, ...);
// Reports and parses on.
#define complain(p, span, ...) report_fault(p, false, pack_span(span), __VA_ARGS__)
// Reports and gives up the op.
#define fail(p, span, ...) report_fault(p, true, pack_span(span), __VA_ARGS__)
void fail_expecting(Parser *p, const char *what);
// For messages.
const char *type_text(Parser *p, Type type);
const char *words_text(Parser *p, const char *set);

// ---- parse_scope.c ----

Type parsed_type(const Parser *p, Value value);
Value new_value(Parser *p, Name name, Type type);
// Makes a name mean a value, whatever it meant before.
void bind(Parser *p, Name name, Value value, Span span);
void unbind_from(Parser *p, uint32_t first);
// Binds a value that is new to the scope, and gives it, or the one that stood for it so far.
Value define(Parser *p, Value value, Span span);
// Reports the names since binding `first` that were used and never defined.
void check_forward_uses(Parser *p, uint32_t first);
Value parse_value(Parser *p);
// A value or an integer.
Value parse_index(Parser *p);

// ---- parse_attr.c ----

void attrs_push(AttrList *list, Attr *attr);
// Starts at the next token.
Attr *new_attr(Parser *p, AttrKind kind);
Attr *parse_attr(Parser *p);
// What a piece for which piece_is_attr() asks for.
Attr *parse_attr_piece(Parser *p, PieceKind kind);
// Counts one more level of attributes or types. The caller lowers `attr_depth` afterwards.
void enter_nested(Parser *p);
void define_alias(Parser *p, Token name, const Attr *spec);

// ---- parse_type.c ----

Type parse_type(Parser *p);
// A type that `value` must have.
Type parse_annotation(Parser *p, Value value);
void check_annotation(Parser *p, Value value, Type type, Span span);

// ---- parse_form.c ----

void add_attr(Parser *p, const char *key, Attr *attr);
void add_operand(Parser *p, Value value);
void add_result(Parser *p, Type type);
void parse_form(Parser *p, const char *format);

// ---- parse_signature.c ----

// Opens the scope of the next region, unless it is open.
void open_scope(Parser *p);
void close_scope(Parser *p);
void add_param(Parser *p, Token name, Type type);
void parse_params(Parser *p);
// A type that may name the op's other results.
void parse_result_type(Parser *p);
void parse_result_types(Parser *p);
void parse_signature_result(Parser *p);
void parse_signature_results(Parser *p);
void parse_declared_type(Parser *p);
void infer_extent_results(Parser *p);

// ---- parse_irregular.c ----

void parse_irregular(Parser *p, Piece piece);

// ---- parse_check.c ----

// Checks what the text says and the Inst will not keep, and gives a literal its bits.
void check_draft(Parser *p);

// ---- parse_region.c ----

// A region of one block with the parameters so far, and with no ops but a terminator, if given.
void add_empty_region(Parser *p, Op terminator);
// An empty one, whose parameters stay in scope.
Block *add_head_region(Parser *p);
void parse_region(Parser *p);
// Unless it has a terminator already.
void end_block_with(Parser *p, Block *block, Op terminator);
// An ATTR_INT that gets the block's position when the region ends.
Attr *parse_label_use(Parser *p);

// ---- parse.c ----

// The comments before the next token, or NULL.
const char *take_comments(Parser *p);
// Whether a token is the start of an op, rather than an operand of the one before.
bool starts_op(Parser *p, Token token);
// Whether a token is the start of a top-level op.
bool starts_def(Parser *p, Token token);
// NULL after a syntax error, with the next token at the start of the next op.
Inst *parse_op(Parser *p);
// After so many errors, the rest of the file would add only noise.
bool has_given_up(const Parser *p);

// ---- old_spellings.c ----

// The op that an old name stands for, or OP_NONE.
Op renamed_op(Slice name);
// Sets the draft's op and format if it is in an old spelling. The next token follows its name.
void choose_old_form(Parser *p);
void finish_old_form(Parser *p);
void renew_encoding(Parser *p, Attr *encoding);
void renew_predicate(Parser *p, Attr *predicate);
void renew_entry(Parser *p, Attr *entry);

// ---- old_templates.c ----

// Adds the file's defs to the module, with a template.decl for each old family that lacks one.
void add_defs_with_families(Parser *p);

#endif
