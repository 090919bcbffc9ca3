// variables.c: variables with a log of changes, so that a branch costs only what it sets.
#include "optimize/variables.h"

#include "ir/budget.h"

typedef struct VarInfo {
  Value value;
  Value blank;  // stands in while it is unset
  uint32_t stamp;
} VarInfo;

Var variable_new(Variables *v, Type type) {
  Value blank = build_zero(v->b, type);
  list_push(&v->b->scratch, v->all, (VarInfo){.blank = blank});
  return v->all.count - 1;
}

Var variables_like(Variables *v, const Def *def, Values values) {
  Var first = v->all.count;
  for (uint32_t i = 0; i < values.count; i++) variable_new(v, type_of(def, values.at[i]));
  return first;
}

APART Value variable_get(const Variables *v, Var var) {
  const VarInfo *info = &v->all.at[var];
  return info->value ? info->value : info->blank;
}

void variable_set(Variables *v, Var var, Value value) {
  list_push(&v->b->scratch, v->undo, (Change){var, v->all.at[var].value});
  v->all.at[var].value = value;
}

Values variables_get(const Variables *v, Var first, uint32_t count) {
  Value *values = arena_array(&v->b->scratch, Value, count);
  for (uint32_t i = 0; i < count; i++) values[i] = variable_get(v, first + i);
  return (Values){values, count};
}

void variables_set(Variables *v, Var first, Values values) {
  for (uint32_t i = 0; i < values.count; i++) variable_set(v, first + i, values.at[i]);
}

Values variables_append(const Variables *v, Values values, const VarList *vars) {
  budget_work(v->b->module, 16ULL * vars->count);
  Value *all = arena_array(&v->b->scratch, Value, (size_t)values.count + vars->count);
  for (uint32_t i = 0; i < values.count; i++) all[i] = values.at[i];
  for (uint32_t i = 0; i < vars->count; i++) all[values.count + i] = variable_get(v, vars->at[i]);
  return (Values){all, values.count + vars->count};
}

Values variables_take(Variables *v, Values values, const VarList *vars) {
  uint32_t others = values.count - vars->count;
  for (uint32_t i = 0; i < vars->count; i++) variable_set(v, vars->at[i], values.at[others + i]);
  return (Values){values.at, others};
}

Values carry_region(Variables *v, Op op, uint32_t position, Values given, const VarList *vars) {
  return variables_take(v, build_region(v->b, op, position, variables_append(v, given, vars)),
                        vars);
}

Values carry_end(Variables *v, Values yielded, const VarList *vars) {
  return variables_take(v, build_end(v->b, variables_append(v, yielded, vars)), vars);
}

// Undoes an arm, and gives the last value of each variable that it set and that is not stamped.
static Changes undo_arm(Variables *v, const Fork *fork) {
  Changes changes = {0};
  while (v->undo.count > fork->changes) {
    Change old = v->undo.at[--v->undo.count];
    VarInfo *info = &v->all.at[old.var];
    if (old.var < fork->variables && info->stamp != v->stamp) {
      list_push(&v->b->scratch, changes, (Change){old.var, info->value});
    }
    info->stamp = v->stamp;
    info->value = old.value;
  }
  return changes;
}

Fork fork_start(Variables *v, Value condition) {
  build_if(v->b, condition);
  return (Fork){.variables = v->all.count, .changes = v->undo.count};
}

void fork_else(Variables *v, Fork *fork) {
  v->stamp++;
  fork->if_true = undo_arm(v, fork);
  build_else(v->b, NO_VALUES);
}

typedef struct Join {
  VarList vars;
  ValueList arms[2];
} Join;

// A variable that needs no result keeps what is proved of its value, such as that it is uniform.
static void join_variable(Variables *v, Join *join, Var var, Value if_true, Value if_false) {
  Builder *b = v->b;
  Value either = if_true ? if_true : if_false;
  bool is_outside = value_depth(b->def, either) < b->open.count - 1;
  if (if_true == if_false || (is_outside && (!if_true || !if_false))) {
    variable_set(v, var, either);
    return;
  }
  values_push(&b->scratch, &join->vars, var);
  values_push(&b->def->arena, &join->arms[0], if_true ? if_true : v->all.at[var].blank);
  values_push(&b->scratch, &join->arms[1], if_false ? if_false : v->all.at[var].blank);
}

void fork_end(Variables *v, Fork *fork) {
  if (!builder_construct(v->b)->regions[1]) fork_else(v, fork);
  Changes first = fork->if_true;
  Value *opposite = arena_array(&v->b->scratch, Value, first.count);
  v->stamp++;
  for (uint32_t i = 0; i < first.count; i++) {
    opposite[i] = v->all.at[first.at[i].var].value;
    v->all.at[first.at[i].var].stamp = v->stamp;
  }
  Changes second = undo_arm(v, fork);

  Join join = {0};
  for (uint32_t i = first.count; i-- > 0;) {
    join_variable(v, &join, first.at[i].var, first.at[i].value, opposite[i]);
  }
  for (uint32_t i = second.count; i-- > 0;) {
    Var var = second.at[i].var;
    join_variable(v, &join, var, v->all.at[var].value, second.at[i].value);
  }
  // Only now is it known what the first arm has to yield.
  Inst *yield = builder_construct(v->b)->regions[0]->last;
  if (join.vars.count) yield->operands = join.arms[0].at;
  yield->operand_count = join.vars.count;
  variables_take(v, build_end(v->b, values_in(&join.arms[1])), &join.vars);
}
