/* A call of a built-in kernel, as a tunable. */
#pragma once

#include "core/types/tunable.h"
#include "kernels/family.h"
#include "tuner/check/rig.h"

/* It points into itself, so it must not move. */
struct builtin {
  struct tunable tunable; /* first, so that its methods can find the rest */
  struct rig rig;
  struct operation_case c;
  bool outgrows_cache;
  struct code_list codes;
  struct launch_target targets[MAX_CODES];
  union packed_arguments arguments;
};

/* Fills in the key, the source hash and the knobs: what it takes to look a case up. Nothing is
 * compiled. Whatever the result, builtin_free must follow. */
latune_status builtin_describe(struct device *device, const struct operation_case *c,
                               const struct launch_choices *choices, bool cold,
                               const char *objective, struct builtin *builtin);

/* The same but for the source hash, which is most of the cost. */
latune_status builtin_outline(struct device *device, const struct operation_case *c,
                              const struct launch_choices *choices, bool cold,
                              const char *objective, struct builtin *builtin);

/* Gives it a rig: a call's fields. */
void builtin_bind(struct builtin *builtin, const struct operation_call *call);
void builtin_free(struct builtin *builtin);
