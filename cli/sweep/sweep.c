#include "cli/sweep/options.h"

static latune_status run(const struct arguments *arguments) {
  struct sweep_command_line line;
  TRY(read_sweep_line(arguments, &line));
  if (line.shard.count > 1)
    fprintf(stderr, "shard %d/%d%s%s: this process takes only its part; --shard 0/1 takes all\n",
            line.shard.index, line.shard.count, line.shard.variable ? ", by $" : "",
            line.shard.variable ? line.shard.variable : "");
  else if (line.shard.has_peers && !line.shard.variable && !option_given(arguments, "shard"))
    fputs("this process takes all of the work, whatever other ranks there are; --shard I/N splits "
          "it\n",
          stderr);
  return sweeps_a_problem(arguments) ? sweep_problem(&line) : sweep_builtin(&line);
}

const struct command sweep_command = {
    "latune sweep", "", "Tune kernels and store the results", 0, 0, sweep_options, run};
