// forms.h: the text form of each op, which also names its type rule.
#ifndef LOOMC_LOOM_FORMS_H
#define LOOMC_LOOM_FORMS_H

#include "ir/ir.h"
#include "ir/kinds.h"

typedef enum Form {
#define FORM(id, format) FORM_##id,
#include "loom/forms.def"
#undef FORM
} Form;

Form op_form(Op op);

#endif
