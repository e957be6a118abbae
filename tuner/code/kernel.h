/* What the kinds of user's kernel share: a problem, as a tunable. */
#pragma once

#include "core/types/tunable.h"
#include "tuner/code/recipes.h"
#include "tuner/compile/pool.h"

enum { REMEMBERED_POINTS = 1024, REMEMBERED_WAYS = 8 };

/* What a kernel that has source keeps between its candidates. */
struct compiling {
  struct recipe_choices choices;
  bool has_default;        /* it has been compiled, so the tunable has its source hash */
  double deadline_seconds; /* as the user gave it for trials; 0 for the usual */
  /* May be set, to give the other compilers work while the default compiles. */
  latune_status (*beside_default)(void *context);
  void *beside_context;
  /* A search and a race ask for the same points again and again, and a recipe is slow to make. */
  struct remembered {
    uint64_t point_hash, age;
    struct pool_entry *entry;
    bool is_final; /* it has compiled, and called for no more macros */
  } remembered[REMEMBERED_POINTS];
  uint64_t remembered_count;
};

/* It points into itself, so it must not move. Zero is a valid one to close. */
struct user_kernel {
  struct tunable tunable; /* first, so that its methods can find the rest */
  struct problem problem;
  struct shape shape;
  bool enumerated;  /* the space has its searched points */
  bool has_default; /* one has been found, so it moves no more */
  struct pool pool;
  struct compiling compiling;
  struct progress progress; /* is asked while a compiler or a worker is waited for */
};

extern const struct code_methods source_methods, callback_methods, built_callback_methods,
    captured_methods;

static inline struct user_kernel *kernel_of(struct tunable *tunable) {
  return (struct user_kernel *)tunable;
}

/* The `list_points` of every kind. */
latune_status kernel_list_points(struct tunable *tunable);

/* The launch at a point or at REFERENCE_POINT, but for its function. The scope is left there. */
latune_status kernel_launch_at(struct user_kernel *kernel, size_t point, struct launch *launch);

/* The `usage` of a kind whose knobs set nothing but the launch. */
latune_status kernel_plain_usage(struct tunable *tunable, size_t point, struct usage *usage);

/* Completes a candidate that has its launch and a binary that compiled. It fails if the two pass
 * the device's limits. */
latune_status kernel_complete(const struct user_kernel *kernel, struct candidate *candidate);

/* Extends a hash of the code by a source's text, which may be NULL, and what its binary read. */
uint64_t hash_source(uint64_t hash, const char *text, const struct binary *binary);

/* Sets the tunable's source hash, from that of the code. */
latune_status kernel_set_source_hash(struct user_kernel *kernel, uint64_t hash);
