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

// The operands of a load, store or atomic through a view come in one order: so many values, the
// view and its indices, then offsets and a mask if it has them.
typedef struct AccessForm {
  uint8_t form;
  uint8_t core_op;  // that each lane becomes
  uint8_t values;
  bool has_offsets, has_mask;
} AccessForm;

// NULL for any other op.
const AccessForm *access_form(Op op);

#endif
