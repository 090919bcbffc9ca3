// tree.h: a WGSL module as a tree of nodes, with its types. Checking fills the tree in place.
#ifndef LOOMC_WGSL_TREE_H
#define LOOMC_WGSL_TREE_H

#include "base/diagnostics.h"
#include "wgsl/words.def"

typedef struct Syntax Syntax;
typedef struct Shader Shader;
// Interned, so equality is `==`.
typedef const struct DataInfo *DataType;

// Each list counts from 1, and 0 is "none".
#define AS_ENUMERATOR(name, spelling) name,
#define AS_WORD(name, spelling) spelling " "
typedef enum Sign { NO_SIGN, WGSL_SIGNS(AS_ENUMERATOR) SIGN_COUNT } Sign;
typedef enum AddressSpace { IN_NONE, WGSL_ADDRESS_SPACES(AS_ENUMERATOR) IN_HANDLE } AddressSpace;
typedef enum AccessMode { NO_ACCESS, WGSL_ACCESS_MODES(AS_ENUMERATOR) } AccessMode;
typedef enum Extension { NO_EXTENSION, WGSL_EXTENSIONS(AS_ENUMERATOR) } Extension;
typedef enum Attribute { NO_ATTRIBUTE, WGSL_ATTRIBUTES(AS_ENUMERATOR) } Attribute;
typedef enum BuiltinValue { IO_NONE, WGSL_BUILTIN_VALUES(AS_ENUMERATOR) } BuiltinValue;
typedef enum Handle { NO_HANDLE, WGSL_HANDLES(AS_ENUMERATOR) } Handle;

// The place of `word` in a list of words that each end in a space, from 1; or 0.
uint32_t wgsl_find_word(const char *list, const char *word);
// The reverse, as a string of its own.
const char *wgsl_word_at(Shader *s, const char *list, uint32_t place);
const char *wgsl_sign_text(Shader *s, Sign sign);

// An identifier, stored once.
typedef struct Word {
  Syntax *declaration;  // the innermost one in scope
  DataType type;        // the predeclared type of this name, once it has been asked for
  const char *bound;    // the text that config gives to this key
  uint32_t id;
  uint8_t token;  // 0 for a name
  uint8_t family;
  uint16_t builtin;  // 0 at first: for wgsl_is_builtin to remember its answer
  char text[];
} Word;

Word *wgsl_word(Shader *s, const char *text, size_t length);

// ---- Types ----

typedef enum DataKind {
  DATA_NONE,
  DATA_BOOL,
  DATA_ABSTRACT_INT,
  DATA_I32,
  DATA_U32,
  DATA_ABSTRACT_FLOAT,
  DATA_F32,
  DATA_F16,
  DATA_VECTOR,   // `count` of `element`
  DATA_MATRIX,   // `count` columns, each an `element`, which is a vector
  DATA_ARRAY,    // `count` of `element`; 0 if set at run time, or by an override of unknown value
  DATA_STRUCT,   // `count` members
  DATA_ATOMIC,   // of `element`
  DATA_POINTER,  // to `element`, with `space` and `access`
  DATA_HANDLE,   // `count` is a Handle; `element` is a texel's scalar, also of storage textures
} DataKind;

// What a type is, or holds anywhere within.
enum {
  HOLDS_ABSTRACT = 1,
  HOLDS_BOOL = 2,
  HOLDS_ATOMIC = 4,
  HOLDS_RUNTIME_ARRAY = 8,
  HOLDS_OVERRIDE_ARRAY = 16,
  HOLDS_OPAQUE = 32,  // a pointer or a handle
  HOLDS_ARRAY = 64,
  NOT_CONSTRUCTIBLE = HOLDS_ATOMIC | HOLDS_RUNTIME_ARRAY | HOLDS_OVERRIDE_ARRAY | HOLDS_OPAQUE,
};

typedef struct Member {
  const Word *name;
  DataType type;
  uint32_t offset, size;  // in bytes; the size is that of @size, if given
  uint32_t lane;          // where its scalars start among the struct's
  const Syntax *syntax;   // NULL in the result of a builtin
} Member;

typedef struct DataInfo {
  uint8_t kind;    // DataKind
  uint8_t scalar;  // the DataKind of a scalar, or of those in a vector, matrix or array; else 0
  uint8_t holds;
  uint8_t space, access;
  uint8_t format;  // of a storage texture
  uint16_t depth;
  uint32_t id;
  uint32_t count;
  uint32_t size, align;  // a bool takes 4 bytes; an array of unknown count has one element
  uint32_t stride;       // between the elements of a vector, matrix or array
  uint32_t lanes;        // how many scalars it holds
  DataType element;
  const Syntax *origin;  // a struct's declaration, or what sizes an array by overrides
  const char *name;      // of a struct
  Member *members;
} DataInfo;

DataType wgsl_scalar(Shader *s, DataKind kind);
// A vector, matrix, array or atomic. It is not checked that WGSL allows it, except for its size.
DataType wgsl_composite(Shader *s, DataKind kind, DataType element, uint32_t count);
DataType wgsl_pointer(Shader *s, AddressSpace space, DataType element, AccessMode access);
// The result of frexp, modf or atomicCompareExchangeWeak, told by the name's first letter.
DataType wgsl_builtin_struct(Shader *s, const char *builtin, DataType first, DataType second);
// As in source; "no value" for NULL.
const char *wgsl_type_text(Shader *s, DataType type);

// ---- Nodes ----

// Lists are linked by `next`. Parts in brackets may be NULL.
typedef enum SyntaxKind {
  // Expressions. Parentheses leave no node.
  SYNTAX_LITERAL,    // the lexer sets `type` and `value`
  SYNTAX_NAME,       // word, [first: template list], target: its declaration
  SYNTAX_UNARY,      // op, first
  SYNTAX_BINARY,     // op, first, second. Walk long chains as wgsl_chain_start describes.
  SYNTAX_ADDRESS,    // &first
  SYNTAX_DEREF,      // *first
  SYNTAX_INDEX,      // first[second]; `first` may be a pointer, as in the next two
  SYNTAX_MEMBER,     // first.word; number: which member
  SYNTAX_SWIZZLE,    // first.word; number: two bits for each lane of `type`, the first lowest
  SYNTAX_CALL,       // first: arguments; target: the function. Calls are also statements.
  SYNTAX_BUILTIN,    // word, first: arguments; [named: bitcast's template type]
  SYNTAX_CONSTRUCT,  // first: arguments; `named`, or if it is NULL, op: the DataKind to infer,
                     // and number: a vector's count, or a matrix's columns + 16 * rows
  // Statements.
  SYNTAX_BLOCK,     // first: statements
  SYNTAX_ASSIGN,    // first = second; `first` is NULL for `_`
  SYNTAX_UPDATE,    // first op= second, as a binary node; number: 1 for ++ and --, until it is
                    // checked
  SYNTAX_IF,        // first: condition; second: block; [third: a block, or the next SYNTAX_IF]
  SYNTAX_SWITCH,    // first: selector; second: cases
  SYNTAX_CASE,      // first: selectors, with values; op: 1 if it has `default`; second: block
  SYNTAX_LOOP,      // [first: condition]; second: block; [third: continuing block]. A `for` with
                    // an initializer is a block of that and the loop.
  SYNTAX_BREAK_IF,  // first; it ends a continuing block
  SYNTAX_BREAK,
  SYNTAX_CONTINUE,
  SYNTAX_RETURN,  // [first]
  SYNTAX_DISCARD,
  SYNTAX_ASSERT,  // first
  // Declarations have a word and a type. Values have [first: initializer], [second: written type].
  SYNTAX_CONST,  // [third: a name of it that has been converted]
  SYNTAX_OVERRIDE,
  SYNTAX_LET,
  SYNTAX_VAR,        // view: its space and access; [third: template list]
  SYNTAX_PARAMETER,  // also a struct's member, and a function's result
  SYNTAX_ALIAS,
  SYNTAX_STRUCT,     // first: members
  SYNTAX_FUNCTION,   // first: parameters; [second: result]; third: body; op: AT_COMPUTE etc., or 0
  SYNTAX_ATTRIBUTE,  // word, op: an Attribute; first: arguments; number: its integer or
                     // BuiltinValue
} SyntaxKind;

// When an expression's value is known.
typedef enum Phase { PHASE_CONST, PHASE_OVERRIDE, PHASE_RUNTIME } Phase;

// How a statement may end.
enum { ENDS_NEXT = 1, ENDS_RETURN = 2, ENDS_BREAK = 4, ENDS_CONTINUE = 8 };

typedef LIST(Syntax *) SyntaxList;

struct Syntax {
  Syntax *next;
  uint8_t kind;   // SyntaxKind
  uint8_t op;     // mostly a Sign; of a reference or a pointer, whether it covers only a part
  uint8_t phase;  // Phase
  uint8_t ends;   // of a statement
  uint32_t number;
  Span span;  // of a declaration: its name
  // A reference has its store type here, and the type of its address in `view`. To use it as a
  // value is to load it. NULL for a call without a result.
  DataType type, view;
  // All its scalars, without padding, as ir/eval.h holds them; an abstract integer is an i64 and an
  // abstract float an f64. NULL unless known.
  const int64_t *value;
  Word *word;
  Syntax *first, *second, *third;
  Syntax *attributes;
  union {
    Syntax *target;
    DataType named;
    struct Global *global;  // of a declaration; NULL unless it is at module scope
  };
  uint32_t slot;  // of a declaration: unique in the module, and below Shader.slot_count
  bool is_assigned, is_addressed;  // of a `var`, or of any part of it
};

// The left operand of a binary node has that node as its `next`. So a chain such as a + b + c + …,
// whose length has no limit, is walked without recursion: start here, at its first operand, and
// follow `next` up to `node`. A part whose value is known counts as one operand.
static inline Syntax *wgsl_chain_start(const Syntax *node) {
  while (node->kind == SYNTAX_BINARY && !node->value) node = node->first;
  return (Syntax *)node;
}

// NULL when absent.
const Syntax *wgsl_attribute(const Syntax *node, Attribute attribute);

#endif
