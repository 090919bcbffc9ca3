// predicate.c: names predicates and evaluates them on constants.
#include "loom/predicate.h"

#include <math.h>

#include "base/bits.h"
#include "base/words.h"
#include "ir/eval.h"

Relation relation_of(const Attr *predicate) {
  int position = find_string(
      "eq ne lt le gt ge ult ule ugt uge range multiple_of power_of_two not_nan not_inf finite",
      predicate->text);
  return position < 0 ? RELATION_UNKNOWN : (Relation)position;
}

uint32_t relation_arity(Relation relation) {
  return relation == RELATION_RANGE ? 3 : relation < RELATION_POWER_OF_TWO ? 2 : 1;
}

bool relation_holds(Relation relation, Type type, const int64_t arguments[]) {
  int64_t x = arguments[0];
  switch (relation) {
    case RELATION_RANGE: return arguments[1] <= x && x <= arguments[2];
    case RELATION_MULTIPLE_OF: return arguments[1] > 0 && x % arguments[1] == 0;
    case RELATION_POWER_OF_TWO: return is_power_of_two(x);
    case RELATION_NOT_NAN: return !isnan(bits_to_double(type, x));
    case RELATION_NOT_INF: return !isinf(bits_to_double(type, x));
    case RELATION_FINITE: return isfinite(bits_to_double(type, x));
    default: break;
  }
  // A literal bound need not fit `type`, so the comparison is made in 64 bits.
  int64_t pair[] = {x, arguments[1]};
  if ((Predicate)relation >= CMP_ULT) {
    for (int i = 0; i < 2; i++) {
      if (pair[i] < 0) pair[i] = (int64_t)bits_unsigned(type, pair[i]);
    }
  }
  return eval_op(OP_CMPI, relation, TYPE_I64, TYPE_I1, pair) != 0;
}
