/* What a tuning is for. */
#pragma once

#include "core/base/basics.h"

/* A key owns its strings. Zero is a valid key to free. */
struct key {
  char *device, *kernel, *volume, *precision, *variant;
};

struct variant_pair {
  const char *name, *value;
};

latune_status key_make(const char *device, const char *kernel, const char *volume,
                       const char *precision, const char *variant, struct key *key);
latune_status key_copy(const struct key *from, struct key *to);
void key_free(struct key *key);
int key_compare(const struct key *a, const struct key *b);
static inline bool key_equal(const struct key *a, const struct key *b) {
  return key_compare(a, b) == 0;
}
bool key_equal_but_device(const struct key *a, const struct key *b);

/* The length of a kernel's name without its template arguments. */
size_t kernel_stem_length(const char *kernel);

/* Orders two kernels' names as strcmp would if neither had template arguments. */
int kernels_compare_stems(const char *a, const char *b);

/* The variant of a user's kernel names its problem, by a hash of the problem's description. */
#define PROBLEM_PAIR "problem"
enum { PROBLEM_ID_BYTES = 13 };
const char *problem_id(const char *description, char id[PROBLEM_ID_BYTES]);

/* The length of the start of a variant that leaves out its problem. */
size_t variant_length_without_problem(const char *variant);

/* Orders two variants as strcmp would if neither named a problem. */
int variants_compare_but_problem(const char *a, const char *b);

/* Whether two variants differ in nothing but their problem. */
static inline bool variants_are_kin(const char *a, const char *b) {
  return variants_compare_but_problem(a, b) == 0;
}

/* Whether two keys differ in nothing but device, volume and problem. */
bool key_is_kin(const struct key *a, const struct key *b);

/* The product of the numbers in a volume such as 32x32x32x64; 1 if there are none. */
double volume_size(const char *volume);

/* How many doublings apart two keys' volumes are. */
double key_volume_distance(const struct key *a, const struct key *b);

/* Writes "kernel volume precision variant" for messages, and returns `text`. */
const char *key_format(const struct key *key, char *text, size_t bytes);

/* A variant leaves out the pairs that are among its kernel's `defaults`, which are written like
 * one. These are every kernel's. */
#define COMMON_DEFAULTS "cache=hot,objective=time"

/* The one way to make a variant: "name=value,name=value", sorted by name, without the pairs that
 * have their default value or none. Reorders `pairs`. The caller frees `*variant`. */
latune_status variant_make(struct variant_pair *pairs, size_t count, const char *defaults,
                           char **variant);

/* Takes the pair of that name out of a variant, if it has one. */
void variant_remove(char *variant, const char *name);

/* Whether a variant has `value` for `name`, in any letter case, if only by default. */
bool variant_has(const char *variant, const char *defaults, const char *name, const char *value);
