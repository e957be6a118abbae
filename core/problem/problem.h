/* A user's kernel as plain data: its code, arguments, knobs, constraints, launch shape, reference
 * and objective. Options and problem files fill one, and problem_finish makes it whole. */
#pragma once

#include "core/base/packet.h"
#include "core/base/words.h"
#include "core/device/binary.h"
#include "core/problem/argument.h"
#include "core/types/space.h"

enum language { LANGUAGE_CUDA, LANGUAGE_C, LANGUAGE_CALLBACK, LANGUAGE_BINARY };
enum cuda_compiler { COMPILER_ANY, COMPILER_NVRTC, COMPILER_NVCC };

struct problem_knob {
  char *name;
  struct words values; /* each as JSON */
  char *present;       /* the default's value, which need not be among them; NULL for the first */
  enum knob_role role;
};

/* `text` is NULL until it has been read from `path`, which is NULL for source given as text. */
struct source {
  char *name; /* of the kernel or function */
  char *path, *text;
};

/* How a problem file would have it searched, unless the user says otherwise. Zero is no wish. */
struct search_wishes {
  char *strategy;
  double budget, fraction, seconds; /* the fraction is of the allowed points */
};

/* A pointer within a value: its 8 bytes from `at` on get the address of a place in a buffer. */
struct address {
  size_t value, at, buffer, offset; /* `value` and `buffer` are indices of arguments */
};

/* A problem owns all that it points to, but for its binary and the callbacks' `user_data`. Its
 * expressions are NULL where the usual holds. Start one with problem_begin. */
struct problem {
  enum language language;
  struct source source;
  char *directory; /* that relative paths start from */
  struct words options;
  enum cuda_compiler compiler;
  bool kernel_tuner; /* the source expects Kernel Tuner's macros */
  latune_launcher launcher;
  latune_generator generator; /* with one, the source's text is empty */
  void *user_data;
  char *version;
  const struct binary *binary; /* for LANGUAGE_BINARY, the code of every point */

  size_t extents[3]; /* 0 for unused ones */
  struct problem_knob *knobs;
  size_t knob_count;
  unsigned present_block[3]; /* all 0 unless it was given */
  bool default_may_move; /* if the default is not allowed or does not run, a near point stands in */
  bool default_is_assumed; /* its file gave none */
  struct words constraints;
  latune_filter filter;
  char *block, *covers, *grid, *cluster, *shared_bytes;
  unsigned flags;

  struct argument *arguments;
  size_t argument_count;
  struct address *addresses;
  size_t address_count;

  struct source reference; /* its name is NULL if the default launch is the reference */
  char *reference_block;
  latune_comparer comparer;
  double tolerance;

  char *objective; /* as it was given; NULL for the context's. A kernel has it normalised. */
  double flops, bytes;
  struct search_wishes search;
  /* Why a problem file's source or block cannot be tuned, unless options replace it; or NULL. */
  char *bad_source, *bad_block;
};

#define USUAL_TOLERANCE 1e-5

latune_status problem_begin(struct problem *problem);
void problem_free(struct problem *problem);

/* Sets what the options set, over what the problem has already. They are copied. */
latune_status problem_take_options(struct problem *problem, const latune_kernel_options *options);

/* Checks the problem, adds the knobs that it implies, and works out its arguments' sizes and
 * values. It reads no source, and `language` must have been set. */
latune_status problem_finish(struct problem *problem);

/* Fails if it has a bad source or block. Its space can be counted all the same. */
latune_status problem_require_usable(const struct problem *problem);

/* Reads whichever of its sources has no text yet. */
latune_status problem_read_sources(struct problem *problem);

/* Writes a problem, or reads one into a zeroed struct, which must then be freed. */
void problem_pack(struct packet *packet, struct problem *problem);

/* The failure that a callback's LATUNE_STOP becomes. */
#define FAIL_STOPPED() FAIL(LATUNE_ERROR_INTERRUPTED, "a callback asked to stop")

static inline bool problem_has_source(const struct problem *problem) {
  return problem->language == LANGUAGE_CUDA || problem->language == LANGUAGE_C;
}

static inline size_t problem_dimensions(const struct problem *problem) {
  return (size_t) !!problem->extents[0] + !!problem->extents[1] + !!problem->extents[2];
}

/* Gives a path that does not depend on the working directory. The caller frees it. */
latune_status problem_path(const struct problem *problem, const char *path, char **whole);

/* Sets one tolerance, in place of any that the arguments have. */
void problem_set_tolerance(struct problem *problem, double tolerance);
