/* A user's kernel in the process that tunes it: its problem, its tunable, and its code. */
#pragma once

#include "core/types/usage.h"
#include "tuner/compile/pool.h"
#include "tuner/problem/binding.h"
#include "tuner/search/strategy.h"
#include "tuner/trials.h"

/* It points into itself, so it must not move. Zero is a valid one to close. */
struct user_kernel {
  struct problem problem;
  struct packet described; /* the problem's own arguments, which a call's replace for a while */
  struct binding binding;
  bool enumerated;  /* the space has its searched points */
  bool has_default; /* one has been found, so it moves no more */

  struct pool pool;
  struct recipe_choices choices;
  bool compiled;            /* its default has been, so the tunable has its source hash */
  struct progress progress; /* is asked while a compiler is waited for */
  double deadline_seconds;  /* as the user gave it for trials; 0 for the usual */
  /* May be set, to give the other compilers work while the default compiles. */
  latune_status (*beside_default)(void *context);
  void *beside_context;
};

/* Takes over a finished problem, and checks that its default is allowed unless that may move.
 * Whatever the result, user_kernel_close must follow. */
latune_status user_kernel_open(struct device *device, struct problem *problem,
                               struct user_kernel *kernel);
void user_kernel_close(struct user_kernel *kernel);

/* Lists the space, unless that has been done. Indices of points from before are then invalid. */
latune_status user_kernel_enumerate(struct user_kernel *kernel);

/* Makes the problem's arguments those of a call; with none, those that it describes. `*movable` is
 * as for problem_take_call. */
latune_status user_kernel_take_call(struct user_kernel *kernel, const latune_argument *arguments,
                                    size_t count, bool *movable);
latune_status user_kernel_take_described(struct user_kernel *kernel);

/* Gives the tunable the description and the key of the problem as it is now. */
latune_status user_kernel_identify(struct user_kernel *kernel, bool cold);

/* Compiles the default, sees that it can launch, and applies `test` to it unless that is NULL. If
 * the default may move, then after a failure that is the point's own the nearest points
 * are tried in its place. */
typedef latune_status default_test(void *context);
latune_status user_kernel_find_default(struct user_kernel *kernel, default_test *test,
                                       void *context);

/* The rest is in user_code.c. */

/* Compiles the default, unless that has been done, which settles the compiler and the source hash.
 */
latune_status user_kernel_compile_default(struct user_kernel *kernel);

/* Waits for the binary of a point, or of REFERENCE_POINT, and gives the status of compiling it. The
 * binary is NULL if it did not get that far, and else lasts until the pool is next used. */
latune_status user_kernel_binary(struct user_kernel *kernel, size_t point,
                                 const struct binary **binary);

/* Fills in a zeroed usage for a point. The caller frees it, whatever the result. */
latune_status user_kernel_usage(struct user_kernel *kernel, size_t point, struct usage *usage);

/* Whether the compiler reads the same for a point as it did for a trial with that hash. */
latune_status user_kernel_reads_same(struct user_kernel *kernel, size_t point, uint64_t source_hash,
                                     bool *same);

/* Fails with LATUNE_ERROR_CHECK if the default reads __constant__ data that nothing fills. */
latune_status user_kernel_require_constants(struct user_kernel *kernel);

/* How many points a strategy should be asked for ahead, to keep the compilers busy. */
size_t user_kernel_batch(struct user_kernel *kernel, const struct strategy *strategy);

/* What a search uses to compile candidates, and a binding to load them. Both borrow the kernel. */
struct preparer user_kernel_preparer(struct user_kernel *kernel);
struct code_supply user_kernel_supply(struct user_kernel *kernel);
