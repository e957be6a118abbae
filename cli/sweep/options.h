/* The options of `latune sweep`, and its two halves. */
#pragma once

#include "cli/common/command.h"
#include "latune/latune.h"
#include "tuner/sweep/shard.h"

extern const struct option_spec sweep_options[];

/* What a sweep of built-in kernels and one of a problem have in common. */
struct sweep_command_line {
  const struct arguments *arguments;
  latune_tune_options tuning;
  double deadline_seconds;
  struct shard shard;
  int device;
  bool dry_run, as_json;
};

/* Also refuses the options that belong to the other half. */
latune_status read_sweep_line(const struct arguments *arguments, struct sweep_command_line *line);

static inline bool sweeps_a_problem(const struct arguments *arguments) {
  return option_given(arguments, "source") || option_given(arguments, "problem");
}

/* Fails if any option in a list that ends with NULL was given; `why` ends the message. */
latune_status forbid_options(const struct arguments *arguments, const char *const *names,
                             const char *why);

latune_status sweep_builtin(const struct sweep_command_line *line);
latune_status sweep_problem(const struct sweep_command_line *line);

/* Reads --objective and --within as one normalised objective. The caller frees it, whatever the
 * result. */
latune_status read_objective(const struct arguments *arguments, char **objective);
