/* The launches of a user's kernel in a program: one for each signature of its arguments. A hit is a
 * hash and a comparison, and allocates nothing. */
#pragma once

#include "tuner/code/user_kernel.h"
#include "tuner/runtime/miss.h"

enum { MOST_SIGNATURES = 1024, SIGNATURE_BUCKETS = 256 };

struct user_plan {
  struct plan plan;
  uint64_t signature;
  struct user_plan *next; /* in its bucket */
  struct candidate candidate;
  uint64_t values;           /* a hash of the real and varying ones at its latest check */
  unsigned changes;          /* of those, so far */
  unsigned attempts;         /* at which the reference proved nothing */
  unsigned calls_to_wait;    /* before the next */
  struct envelope *envelope; /* of its data, during its first calls; else NULL */
  unsigned watched_calls;
};

/* It must not move. Zero is a valid one to close. */
struct user_plans {
  struct user_kernel kernel;
  bool varies[MAX_ARGUMENTS]; /* the values that its description says may change */
  struct user_plan *buckets[SIGNATURE_BUCKETS];
  struct user_plan **plans; /* a ring, in which a new one takes the place of the oldest */
  size_t count, added_count;
  struct progress progress;               /* is told of misses and checks */
  bool has_warned[REFUSAL_TO_REPEAT + 1]; /* of each refusal */
};

/* As user_kernel_open. */
latune_status user_plans_open(struct device *device, struct problem *problem,
                              struct progress progress, struct user_plans *plans);
void user_plans_close(struct user_plans *plans);

/* Fails unless every argument has a kind that exists, and the memory that this needs. */
latune_status user_plans_check_arguments(const struct user_plans *plans,
                                         const latune_argument *arguments, size_t count);

enum plan_use {
  USE_PREPARE, /* ahead of a call, so a tuning that was put off is tried at once */
  USE_LOOK_UP, /* the caller launches, and nothing may be tried */
  USE_CHOOSE,  /* the caller launches */
  USE_LAUNCH
};

/* Finds or makes the plan for a call, and may launch it. The device must be current. */
latune_status user_plans_run(struct runtime *runtime, struct user_plans *plans,
                             const latune_argument *arguments, size_t count, enum plan_use use,
                             const struct plan **used);

/* Whether a plan is one of these, and so ends with them. */
bool user_plans_own(const struct user_plans *plans, const struct plan *plan);

/* Makes later calls look at the stored winners again: all of them, or as plan_reconsider says. */
void user_plans_reconsider(struct user_plans *plans, bool all);
