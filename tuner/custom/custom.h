/* A user's kernel, from source or a callback, as a tunable. */
#pragma once

#include "core/expression.h"
#include "core/tunable.h"
#include "tuner/custom/source.h"

enum { MAX_USER_KNOBS = 16, BLOCK_KNOBS = 3 };

/* It points into itself, so it must not move. */
struct custom {
  struct tunable
      tunable; /* knobs: a block knob for each dimension, the user's, and perhaps the grid */
  latune_kernel_options options; /* whose pointers, but for the callback's, are not to be used */
  struct source source;
  char *constraint, *shared_bytes, *covers; /* or NULL */
  size_t dimensions, user_knobs;
  latune_argument arguments[MAX_PARAMETERS];
  size_t argument_count;
  struct compile_failure {
    uint64_t hash;
    char *message;
  } * failures; /* so that points which share a bad program compile it once */
  size_t failure_count;
};

/* Checks the options, and lists the space. Nothing is compiled. Whatever the result, custom_free
 * must follow. */
latune_status custom_describe(struct device *device, const latune_kernel_options *options,
                              bool cold, struct custom *custom);
void custom_free(struct custom *custom);

/* Sets the arguments of the launches that follow; those passed by value must outlive them. */
latune_status custom_bind(struct custom *custom, const latune_argument *arguments, size_t count);

/* Fails unless the arguments match the parameters of a launch from source, in count and size. */
latune_status custom_check_arguments(const struct custom *custom, const struct launch *launch);

/* Compiles, in parallel, the program of every point. */
latune_status custom_precompile(struct custom *custom);

/* The "-DNAME=value" options that a point is compiled with, added to `macros`. */
latune_status custom_macros(const struct custom *custom, size_t point, struct words *macros);

/* From tuner/custom/space.c: the knobs and points; and a point's launch, but for its function. */
latune_status custom_make_space(struct custom *custom, const char *knobs);
latune_status custom_shape(const struct custom *custom, size_t point, struct launch *launch);

/* A point's three block extents, and then its other knobs. */
void custom_variables(const struct custom *custom, const uint16_t *indices,
                      struct variable variables[BLOCK_KNOBS + MAX_USER_KNOBS]);
