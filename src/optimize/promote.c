// promote.c: turns private memory that is only reached at constant offsets into values.
#include "ir/rewrite.h"
#include "optimize/optimize.h"
#include "optimize/variables.h"

// Many more would only be spilled again, and each costs time in every loop that sets it.
enum { MAX_CELLS = 2048 };

// The bytes that a load or store reaches.
typedef struct Cell {
  Value buffer;
  uint32_t offset, size;
  Type type;
  bool stays;  // in memory
  bool has_var;
  Var var;
  uint32_t next;        // of the same buffer, plus one
  const Inst *counted;  // the latest loop found to set it
} Cell;

typedef struct Allocation {
  bool escapes;
  uint32_t first_cell;  // plus one
} Allocation;

typedef struct Promoter {
  Rewriter r;
  Variables v;
  Arena arena;

  Allocation *allocations;  // by value
  LIST(Cell) cells;
  Table bytes;  // (buffer, offset) to the first cell that covers it, plus one
} Promoter;

static const Inst *private_allocation(const Def *def, Value value) {
  const Inst *made = match_op(def, value, OP_ALLOCATE);
  return made && made->kind == SPACE_PRIVATE ? made : NULL;
}

static uint64_t key_of(Value buffer, uint32_t offset) { return (uint64_t)buffer << 32 | offset; }

// False unless `inst` is a plain scalar access inside private memory, at a constant offset.
static bool describe(const Def *def, const Inst *inst, Cell *cell) {
  if (inst->op != OP_LOAD && inst->op != OP_STORE) return false;
  const Inst *allocation = private_allocation(def, inst->operands[0]);
  Type type = accessed_type(def, inst);
  int64_t offset = 0;
  if (!allocation || inst->immediate || inst->flags & FLAG_VOLATILE || type_bits(type) < 8 ||
      !match_constant(def, inst->operands[1], &offset)) {
    return false;
  }
  *cell = (Cell){inst->operands[0], (uint32_t)offset, type_bytes(type), .type = type};
  return offset >= 0 && offset + cell->size <= allocation->immediate;
}

static Cell *cell_at(const Promoter *p, Value buffer, uint32_t offset) {
  uint32_t found = table_get(&p->bytes, key_of(buffer, offset));
  return found ? &p->cells.at[found - 1] : NULL;
}

static void add_cell(Promoter *p, Cell cell) {
  Cell *same = cell_at(p, cell.buffer, cell.offset);
  if (same && same->offset == cell.offset && same->size == cell.size) {
    if (type_is_integer(cell.type)) same->type = cell.type;  // which keeps every bit of a NaN
    return;
  }
  cell.stays = p->cells.count >= MAX_CELLS;
  for (uint32_t byte = cell.offset; byte < cell.offset + cell.size; byte++) {
    Cell *other = cell_at(p, cell.buffer, byte);
    if (other) {
      other->stays = cell.stays = true;
    } else {
      table_set(&p->arena, &p->bytes, key_of(cell.buffer, byte), p->cells.count + 1);
    }
  }
  cell.next = p->allocations[cell.buffer].first_cell;
  list_push(&p->arena, p->cells, cell);
  p->allocations[cell.buffer].first_cell = p->cells.count;
}

static void survey(void *promoter, const Inst *inst) {
  Promoter *p = promoter;
  Cell cell;
  if (describe(p->r.from, inst, &cell)) {
    add_cell(p, cell);
    return;
  }
  for (uint32_t i = 0; i < inst->operand_count; i++)
    p->allocations[inst->operands[i]].escapes = true;
}

static bool is_promoted(const Promoter *p, const Cell *cell) {
  return !cell->stays && !p->allocations[cell->buffer].escapes;
}

// The cell that `inst` reaches, if a variable stands for it by now.
static Cell *promoted_cell(const Promoter *p, const Inst *inst) {
  Cell wanted;
  if (!describe(p->r.from, inst, &wanted)) return NULL;
  Cell *cell = cell_at(p, wanted.buffer, wanted.offset);
  return cell->has_var ? cell : NULL;
}

static void find_stores(Promoter *p, const Inst *construct, const Inst *inst, VarList *vars) {
  Cell *cell = inst->op == OP_STORE ? promoted_cell(p, inst) : NULL;
  if (cell && cell->counted != construct) {
    cell->counted = construct;
    values_push(&p->arena, vars, cell->var);
  }
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) find_stores(p, construct, inner, vars);
  }
}

static Values copy_if(Promoter *p, const Inst *branch) {
  Var results = variables_like(&p->v, p->r.from, results_of(branch));
  Fork fork = fork_start(&p->v, p->r.map[branch->operands[0]]);
  variables_set(&p->v, results, rewrite_block(&p->r, branch->regions[0], NO_VALUES));
  fork_else(&p->v, &fork);
  variables_set(&p->v, results, rewrite_block(&p->r, branch->regions[1], NO_VALUES));
  fork_end(&p->v, &fork);
  return variables_get(&p->v, results, branch->result_count);
}

static Values copy_loop(Promoter *p, const Inst *loop, const VarList *vars) {
  Values values = rewrite_operands(&p->r, loop);
  for (uint32_t i = 0; i < loop->region_count; i++) {
    values = carry_region(&p->v, loop->op, i, values, vars);
    if (!i) rewrite_limit_writes(&p->r, loop);
    builder_construct(&p->r.b)->immediate = loop->immediate;
    values = rewrite_loop_region(&p->r, loop->regions[i], values);
  }
  return carry_end(&p->v, values, vars);
}

static void declare_cells(Promoter *p, Value buffer) {
  for (uint32_t at = p->allocations[buffer].first_cell; at; at = p->cells.at[at - 1].next) {
    Cell *cell = &p->cells.at[at - 1];
    cell->has_var = is_promoted(p, cell);
    if (cell->has_var) cell->var = variable_new(&p->v, cell->type);
  }
}

static bool visit(Rewriter *r, const Inst *inst) {
  Promoter *p = (Promoter *)r;
  if (inst->op == OP_ALLOCATE) declare_cells(p, inst->results[0]);
  if (inst->region_count) {
    VarList vars = {0};
    find_stores(p, inst, inst, &vars);
    if (!vars.count) return false;
    rewrite_results(r, inst, inst->op == OP_IF ? copy_if(p, inst) : copy_loop(p, inst, &vars));
    return true;
  }
  const Cell *cell = promoted_cell(p, inst);
  if (!cell) return false;
  if (inst->op == OP_STORE) {
    variable_set(&p->v, cell->var,
                 build_cast(&r->b, OP_BITCAST, cell->type, r->map[inst->operands[2]]));
  } else {
    Value value = variable_get(&p->v, cell->var);
    rewrite_result(r, inst, build_cast(&r->b, OP_BITCAST, accessed_type(r->from, inst), value));
  }
  return true;
}

Def *promote_private(const Def *def, const Profile *profile) {
  (void)profile;
  Promoter p = {
      .r = {.visit = visit, .from = def}, .v.b = &p.r.b, .arena.heap = &def->module->heap};
  p.allocations = arena_array(&p.arena, Allocation, def->values.count);
  each_inst(def->root, survey, &p);
  bool has_work = false;
  for (uint32_t i = 0; i < p.cells.count; i++) has_work |= is_promoted(&p, &p.cells.at[i]);
  Def *promoted = has_work ? rewrite_whole(&p.r, def) : NULL;
  arena_release(&p.arena);
  return promoted;
}
