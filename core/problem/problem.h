/* A user's kernel as plain data: its code, arguments, knobs, constraints, launch shape, reference
 * and objective. Options and problem files fill one, and problem_finish makes it whole. */
#pragma once

#include "core/base/words.h"
#include "core/device/binary.h"
#include "core/problem/argument.h"
#include "core/types/space.h"

struct image;

enum kernel_kind { KERNEL_SOURCE, KERNEL_CALLBACK, KERNEL_CAPTURED };
enum cuda_compiler { COMPILER_ANY, COMPILER_NVRTC, COMPILER_NVCC };

struct problem_knob {
  char *name;
  struct words values; /* each as JSON */
  char *present;       /* the default's value, which need not be among them; NULL for the first */
  enum knob_role role;
};

/* `text` is NULL until it has been read from `path`, which is NULL for source given as text. */
struct source {

  char *path, *text;
};

/* How a problem file would have it searched, unless the user says otherwise. Zero is no wish. */
struct search_wishes {
  char *strategy;
  double budget, fraction, seconds; /* the fraction is of the allowed points */
};

/* A captured kernel may have this knob. Its values are OWN_CODE and the names of other binaries. */
#define CODE_KNOB "code"
#define OWN_CODE "own"

struct named_binary {
  char name[32];
  struct binary binary;
};

/* Where the candidates' code comes from. Only the methods of its kind, in tuner/code, run it. */
struct problem_code {
  enum kernel_kind kind;
  enum language language;
  struct source source;
  enum cuda_compiler compiler;
  bool prefers_cxx;           /* for the host: it is C only if it does not compile as C++ */
  char host_compiler[256];    /* empty for $CC */
  latune_generator generator; /* with one, the source's text is empty */
  latune_launcher launcher;
  latune_resetter resetter;
  latune_collector collector;
  latune_voucher voucher;
  latune_builder builder;
  char *version;
  const struct binary *binary;       /* that was captured */
  const struct named_binary *others; /* of the same kernel */
  size_t other_count;
  char *bad_source; /* why a problem file's source cannot be tuned, unless options replace it */
};

/* A kernel whose output is right. Its name is NULL if the default launch is the reference. */
struct reference_kernel {
  char *name, *block;
  struct source source; /* empty if it is in the problem's own */
};

/* What a problem file tells of a launch that was saved from a program. Zero is none. */
struct saved_launch {
  bool lacks_source;
  double time_us; /* of the program's own code, on that device; 0 if it is not known */
  char device[128];
};

/* A problem owns all that it points to, but for its binaries and the callbacks' `user_data`. Its
 * expressions are NULL where the usual holds. Start one with problem_begin; after problem_finish it
 * is constant. */
struct problem {
  char *name; /* of the kernel or function */
  struct problem_code code;
  char *directory; /* that relative paths start from */
  struct words options;
  bool kernel_tuner; /* the source expects Kernel Tuner's macros */
  void *user_data;

  size_t extents[3]; /* 0 for unused ones */
  struct problem_knob *knobs;
  size_t knob_count;
  unsigned present_block[3]; /* all 0 unless it was given */
  bool default_may_move; /* if the default is not allowed or does not run, a near point stands in */
  bool default_is_assumed; /* its file gave none */
  struct words constraints;
  latune_filter filter;
  latune_sieve sieve;
  char *block, *covers, *grid, *cluster, *shared_bytes;
  unsigned flags;

  struct argument_list arguments; /* as they are described; a program's call has its own list */
  const struct image *image;      /* borrowed: their data, for a worker; NULL to make those anew */
  struct reference_kernel reference;
  latune_comparer comparer;
  double tolerance; /* NaN to measure it */
  struct domain domain;
  char *work_knobs;         /* as in the options; may be NULL */
  latune_expecter expecter; /* may be NULL */
  bool keeps_to_own_data;   /* its domain is the given data, so there are no hard inputs */
  enum cache_state { CACHE_UNSTATED, CACHE_HOT, CACHE_COLD, CACHE_BOTH } cache;

  char *objective; /* as it was given; NULL for the context's. A kernel has it normalised. */
  double flops, bytes;
  struct search_wishes search;
  struct saved_launch saved;
  char *bad_block; /* as `bad_source`, for the block */
};

latune_status problem_begin(struct problem *problem);
void problem_free(struct problem *problem);

/* The knobs after that one move up. */
void problem_remove_knob(struct problem *problem, struct problem_knob *knob);

/* Sets what the options set, over what the problem has already. They are copied. */
latune_status problem_take_options(struct problem *problem, const latune_kernel_options *options);

/* The names of the states from CACHE_HOT on. Setting NULL changes nothing. */
extern const char *const cache_names[3];
latune_status problem_set_cache(struct problem *problem, const char *name);

/* Sets its domain from a text: "given", or as domain_parse reads it. NULL changes nothing. */
latune_status problem_set_domain(struct problem *problem, const char *text);

/* Checks the problem, adds the knobs that it implies, and works out its arguments' sizes and
 * values. It reads no source, and the language must have been set. */
latune_status problem_finish(struct problem *problem);

/* The last step of that: works out the arguments' sizes, values and places from the extents. */
latune_status problem_evaluate_arguments(struct problem *problem);

/* Fails if it has a bad source or block. Its space can be counted all the same. */
latune_status problem_require_usable(const struct problem *problem);

/* Reads whichever of its sources has no text yet. */
latune_status problem_read_sources(struct problem *problem);

/* Whether something other than the default launch says what the right output is. */
bool problem_states_reference(const struct problem *problem, const struct argument_list *list);

/* A C function is simply called, so it has no block and no grid. */
static inline bool problem_has_grid(const struct problem *problem) {
  return problem->code.language != LANGUAGE_C;
}

static inline size_t problem_dimensions(const struct problem *problem) {
  return (size_t) !!problem->extents[0] + !!problem->extents[1] + !!problem->extents[2];
}

/* Gives a path that does not depend on the working directory. The caller frees it. */
latune_status problem_path(const struct problem *problem, const char *path, char **whole);
