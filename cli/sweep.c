#include "cli/sweep_options.h"

static latune_status run(const struct arguments *arguments) {
  struct sweep_command_line line;
  TRY(read_sweep_line(arguments, &line));
  return sweeps_a_problem(arguments) ? sweep_problem(&line) : sweep_builtin(&line);
}

const struct command sweep_command = {
    "latune sweep", "", "Tune kernels and store the results", 0, 0, sweep_options, run};
