// table.h: hashing, a map from 64-bit keys to 32-bit numbers, and interned names.
#ifndef LOOMC_BASE_TABLE_H
#define LOOMC_BASE_TABLE_H

#include "base/memory.h"

// Link index images and sealed low IR hold these hashes, so the functions may not change.
uint64_t hash_word(uint64_t hash, uint64_t word);
uint64_t hash_bytes(const void *bytes, size_t count);

// Empty when zeroed. It cannot be listed, so no output depends on addresses used as keys.
typedef struct Table {
  struct TableEntry *entries;
  uint32_t count, capacity;
} Table;

// 0 for a key that was never set.
uint32_t table_get(const Table *table, uint64_t key);
void table_set(Arena *arena, Table *table, uint64_t key, uint32_t number);
// Makes room for `count` keys in all, which is at least as many as it has.
void table_reserve(Arena *arena, Table *table, uint32_t count);

// A string that is terminated by NUL and stored once per module, so equality is `==`.
typedef const char *Name;

typedef struct Names {
  Table table;
  LIST(Name) list;
  size_t header;  // so many zeroed bytes stand before each name, for the owner to use
} Names;

// The bytes must hold no NUL.
Name names_intern(Arena *arena, Names *names, const char *bytes, size_t count);

#endif
