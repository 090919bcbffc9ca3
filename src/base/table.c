// table.c: open addressing with linear probing.
#include "base/table.h"

#include <string.h>

#include "base/bits.h"

typedef struct TableEntry {
  uint64_t key;
  uint32_t number;
  bool used;
} TableEntry;

uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t count) {
  uint64_t hash = count + 1;
  for (size_t i = 0; i < count; i++) hash = hash_word(hash, ((const uint8_t *)bytes)[i]);
  return hash;
}

static TableEntry *find(const Table *table, uint64_t key) {
  uint32_t slot = (uint32_t)(hash_word(0, key) >> 32);
  for (;; slot++) {
    TableEntry *entry = &table->entries[slot & (table->capacity - 1)];
    if (!entry->used || entry->key == key) return entry;
  }
}

uint32_t table_get(const Table *table, uint64_t key) {
  return table->count ? find(table, key)->number : 0;
}

void table_reserve(Arena *arena, Table *table, uint32_t count) {
  Table old = *table;
  table->capacity = 32U << bit_length(count / 24);
  table->entries = arena_array(arena, TableEntry, table->capacity);
  for (uint32_t i = 0; i < old.capacity; i++) {
    if (old.entries[i].used) *find(table, old.entries[i].key) = old.entries[i];
  }
}

void table_set(Arena *arena, Table *table, uint64_t key, uint32_t number) {
  if (table->count >= table->capacity / 4 * 3) table_reserve(arena, table, 2 * table->count);
  TableEntry *entry = find(table, key);
  table->count += !entry->used;
  *entry = (TableEntry){key, number, true};
}

Name names_intern(Arena *arena, Names *names, const char *bytes, size_t count) {
  uint64_t key = hash_bytes(bytes, count);
  for (uint32_t found; (found = table_get(&names->table, key)) != 0; key++) {
    Name name = names->list.at[found - 1];
    if (strncmp(name, bytes, count) == 0 && !name[count]) return name;
  }
  char *copy = arena_array(arena, char, names->header + count + 1) + names->header;
  if (count) memcpy(copy, bytes, count);
  list_push(arena, names->list, copy);
  table_set(arena, &names->table, key, names->list.count);
  return copy;
}
