// forms.c: the form of each op.
#include "loom/forms.h"

static const uint8_t forms[OP_COUNT] = {
#define OP(id, spelling, form, traits) [OP_##id] = FORM_##form,
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

Form op_form(Op op) { return (Form)forms[op]; }
