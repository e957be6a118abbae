/* The launch of each case that a context has met. Finding one is a hash and a comparison. */
#pragma once

#include "core/base/forks.h"
#include "kernels/case.h"
#include "tuner/runtime/plan.h"

struct case_plan {
  struct operation_case c;
  struct plan plan;
  bool textured; /* the function reads through textures */
  bool outgrows_cache;
  unsigned fork_depth; /* of the process that added it or last launched it, */
  uint64_t calls;      /* and its launches, which are counted only for a profile */
};

/* Adds to this process's calls. A forked child starts from none. */
static inline void plan_count(struct case_plan *plan, unsigned calls) {
  if (plan->fork_depth != fork_depth) plan->fork_depth = fork_depth, plan->calls = 0;
  plan->calls += calls;
}

/* Open addressing, at most half full. Plans do not move. Zero is the empty table. */
struct plan_table {
  struct case_plan **slots;
  size_t capacity, count;
};

/* The slot that has the case's plan, or where it would go. The capacity must not be 0. */
static inline struct case_plan **plan_slot(const struct plan_table *table,
                                           const struct operation_case *c) {
  uint64_t words[3];
  _Static_assert(sizeof words == sizeof *c, "a case is three words");
  memcpy(words, c, sizeof words);
  size_t at =
      ((words[0] + (words[2] << 20)) * 0x9e3779b97f4a7c15U + words[1]) * 0xbf58476d1ce4e5b9U >> 40;
  for (;; at++) {
    struct case_plan **slot = &table->slots[at & (table->capacity - 1)];
    if (!*slot || memcmp(&(*slot)->c, c, sizeof *c) == 0) return slot;
  }
}

static inline struct case_plan *plan_find(const struct plan_table *table,
                                          const struct operation_case *c) {
  return table->capacity ? *plan_slot(table, c) : NULL;
}

/* Adds an empty plan for a case that has none. */
latune_status plan_add(struct plan_table *table, const struct operation_case *c,
                       struct case_plan **plan);

void plan_table_free(struct plan_table *table);
