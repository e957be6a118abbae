#include "cli/sweep/options.h"

#include "cli/common/options.h"
#include "core/base/parsing.h"
#include "core/types/objective.h"
#include "tuner/tune/trials.h"

#include <limits.h>

const struct option_spec sweep_options[] = {
    {"kernel", "LIST", "kernels, or blas, reduce, dslash, all (default: all)"},
    {"volume", "LIST", "lattices, as 32x32x32x64, 32^3x64 or 32^4 (default: 16^4)"},
    {"precision", "LIST", "double, single, half (default: all three)"},
    {"spin", "LIST", "wilson, staggered (default: wilson)"},
    {"recon", "LIST", "reals in a link: 18, 12, 8 (default: 12)"},
    {"variant", "LIST",
     "parity=full, y_precision=NAME, dagger, fused, sources=N, scalars=device; repeat a name for "
     "more values"},
    {"keys", "FILE", "tune the keys in a profile, in place of --kernel, --volume and their kin"},
    {"cache", "STATE",
     "hot, cold, or for your own kernel both (default: both if its data fit in L2, else hot)"},
    {"objective", "WHAT",
     "time, energy, edp, or an expression to minimise (default: $LATUNE_OBJECTIVE, else time)"},
    {"within", "PERCENT", "take the least energy among the candidates this close to the fastest"},
    {"block", "LIST", "block sizes (default: 32:1024:32)"},
    {"grid", "LIST", "blocks for each SM, or cover (default: 1,2,4,8,16,32,cover)"},
    {"shared", "LIST", "caps on an SM's resident blocks, or none (default: none,1,2,4)"},
    {"carveout", "LIST", "shared memory's percentage of L1, or auto (default: auto,50)"},
    {"code", "LIST", "code variants, from `latune list codes` (default: all; the first on a CPU)"},
    {"strategy", "NAME",
     "from `latune list strategies` (default: exhaustive; for a problem with a limit, auto)"},
    {"budget", "N", "the most candidates that the strategy may try for a key (default: no limit)"},
    {"seconds", "N", "roughly the most time to spend on a key (default: no limit)"},
    STRATEGY_OPTIONS,
    {"samples", "N", "time and check every candidate N times, with no racing"},
    {"metrics", "LIST", "none, default, full, or CUPTI counter names (default: default)"},
    {"metrics-for", "WHICH", "finalists or all (default: finalists)"},
    {"deadline", "SECONDS", "give up on a trial after this long (default: 10, or more if slow)"},
    {"host-snapshot", NULL, "save the fields on the host, as happens when the GPU is full"},
    {"retune", NULL, "tune finished keys again, and keep the old results too"},
    {"shard", "I/N",
     "take part I, from 0, of the keys or of a problem's points (default: this rank under mpirun "
     "or srun)"},
    {"dry-run", NULL,
     "list the keys, with their memory and a rough time; for a problem, count its points"},
    {"format", "NAME", "of --dry-run: table or json (default: table)"},
    DEVICE_OPTION,
    DB_OPTION,
    {"problem", "FILE", "tune the problem in this T1 file; the options below override it"},
    {"source", "FILE",
     "tune --kernel in this CUDA or C file, on a --volume of 1 to 3 extents, with:"},
    {"arg", "SPEC...",
     "each parameter in turn: TYPE:VALUE, or in|out|inout|append|sum|scratch:TYPE:COUNT"},
    {"knob", "NAME=VALUES...",
     "a macro to tune, its present value first; or BLOCK_X, BLOCK_Y, BLOCK_Z"},
    {"constraint", "EXPR...", "leave out the points where this is 0"},
    {"default-block", "SIZE", "the present block, such as 32x8 (default: 256 threads)"},
    {"block-size", "EXPRS", "the block, if the kernel has its own names for it: WG_X,WG_Y"},
    {"covers", "EXPRS", "how much of each extent a block covers (default: its threads)"},
    {"grid-size", "EXPRS", "the blocks of the grid, in place of --covers"},
    {"cluster", "EXPRS", "the blocks of a thread-block cluster (default: none)"},
    {"shared-bytes", "EXPR", "dynamic shared memory (default: 0)"},
    {"grid-stride", NULL, "the kernel is right for any grid, so tune that too"},
    {"repeatable", NULL, "the kernel is safe to run on its own output, so time it in batches"},
    {"reference", "[FILE:]NAME", "a kernel whose output is right (default: the present launch)"},
    {"reference-block", "EXPRS", "its block, such as 16,16 (default: 256 threads)"},
    {"tolerance", "X", "the relative error allowed in reals (default: measured)"},
    {"domain", "LEAST..MOST",
     "the inputs that a winner has to be right on, or `given` (default: any)"},
    {"same-bits", NULL, "admit only candidates whose bits equal the default's"},
    {"work-knobs", "NAMES",
     "knobs that set how much a launch does, or `none` (default: by the objective)"},
    {"flops", "N", "of one launch, for reports"},
    {"bytes", "N", "the least traffic of one launch, for reports"},
    {"I", "DIR...", "where to look for headers"},
    {"D", "NAME=VALUE...", "a macro that is not tuned"},
    {"compiler-option", "TEXT...", "one more option; {KNOB} in it stands for a knob's value"},
    {"compiler", "NAME", "nvrtc or nvcc (default: nvcc for what NVRTC cannot compile)"},
    {"jobs", "N", "compilers at once (default: the cores that this process may use)"},
    {"batch", "N", "points that the strategy is asked for ahead (default: to suit --jobs)"},
    {"write-problem", "FILE", "save these options as a T1 file, and tune nothing"},
    {0}};

static const char *const only_built_in[] = {"precision", "spin", "recon",  "variant", "keys",
                                            "block",     "grid", "shared", "code",    NULL};
static const char *const only_problems[] = {"arg",
                                            "knob",
                                            "constraint",
                                            "default-block",
                                            "block-size",
                                            "covers",
                                            "grid-size",
                                            "cluster",
                                            "shared-bytes",
                                            "grid-stride",
                                            "repeatable",
                                            "reference",
                                            "reference-block",
                                            "tolerance",
                                            "flops",
                                            "bytes",
                                            "I",
                                            "D",
                                            "compiler-option",
                                            "compiler",
                                            "write-problem",
                                            NULL};

latune_status forbid_options(const struct arguments *arguments, const char *const *names,
                             const char *why) {
  for (; *names; names++)
    if (option_given(arguments, *names))
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s%s %s", (*names)[1] ? "--" : "-", *names, why);
  return LATUNE_OK;
}

static latune_status read_search(const struct arguments *arguments, latune_tune_options *tuning) {
  long long budget = 0, seed = 1, jobs = 0, batch = 0;
  TRY(option_integer(arguments, "budget", 1, INT_MAX, &budget));
  TRY(option_integer(arguments, "seed", 0, LLONG_MAX, &seed));
  TRY(option_integer(arguments, "jobs", 1, 1024, &jobs));
  TRY(option_integer(arguments, "batch", 1, 1024, &batch));
  TRY(option_number(arguments, "seconds", &tuning->seconds));
  if (option_given(arguments, "seconds") && tuning->seconds == 0)
    return FAIL(LATUNE_ERROR_ARGUMENT, "seconds must be more than 0");
  tuning->strategy = option_text(arguments, "strategy", NULL);
  tuning->strategy_options = option_text(arguments, "strategy-option", NULL);
  tuning->plugin = option_text(arguments, "plugin", NULL);
  tuning->budget = (size_t)budget, tuning->seed = (uint64_t)seed;
  tuning->jobs = (size_t)jobs, tuning->batch = (size_t)batch;
  return LATUNE_OK;
}

static latune_status read_measuring(const struct arguments *arguments,
                                    latune_tune_options *tuning) {
  static const char *const caches[] = {"hot", "cold", "both"}, *const scopes[] = {"finalists",
                                                                                  "all"};
  long long samples = 0;
  size_t cache = 0, for_all = 0;
  TRY(option_integer(arguments, "samples", 1, MAX_FIXED_SAMPLES, &samples));
  TRY(option_choice(arguments, "cache", NAME_TABLE(caches), &cache));
  if (cache == 2 && !option_given(arguments, "source") && !option_given(arguments, "problem"))
    return FAIL(LATUNE_ERROR_ARGUMENT, "--cache both needs --source or --problem");
  TRY(option_choice(arguments, "metrics-for", NAME_TABLE(scopes), &for_all));
  tuning->samples = (int)samples;
  tuning->metrics = option_text(arguments, "metrics", "default");
  tuning->flags = (cache == 1 ? LATUNE_COLD_CACHE : 0U) | (for_all ? LATUNE_METRICS_FOR_ALL : 0U) |
                  (option_given(arguments, "retune") ? LATUNE_RETUNE : 0U) |
                  (option_given(arguments, "transfer") ? LATUNE_TRANSFER : 0U) |
                  (option_given(arguments, "host-snapshot") ? LATUNE_HOST_SNAPSHOT : 0U);
  return LATUNE_OK;
}

latune_status read_objective(const struct arguments *arguments, char **objective) {
  char bounded[64];
  TRY(objective_normalize(option_text(arguments, "objective", getenv("LATUNE_OBJECTIVE")),
                          objective));
  if (!option_given(arguments, "within")) return LATUNE_OK;
  if (option_given(arguments, "objective") && !(*objective && strcmp(*objective, "energy") == 0))
    return FAIL(LATUNE_ERROR_ARGUMENT, "--within picks by energy, so leave out --objective");
  snprintf(bounded, sizeof bounded, "energy within %s", option_text(arguments, "within", ""));
  free(*objective);
  return objective_normalize(bounded, objective);
}

latune_status read_sweep_line(const struct arguments *arguments, struct sweep_command_line *line) {
  static const char *const formats[] = {"table", "json"};
  size_t format = 0;
  *line = (struct sweep_command_line){.arguments = arguments,
                                      .tuning = LATUNE_TUNE_OPTIONS_INIT,
                                      .device = LATUNE_DEVICE_AUTOMATIC,
                                      .dry_run = option_given(arguments, "dry-run")};
  TRY(sweeps_a_problem(arguments)
          ? forbid_options(arguments, only_built_in,
                           "is for the built-in kernels; leave it out with --source or --problem")
          : forbid_options(arguments, only_problems, "needs --source FILE or --problem FILE"));
  if (!line->dry_run)
    TRY(forbid_options(arguments, (const char *const[]){"format", NULL}, "needs --dry-run"));
  TRY(option_choice(arguments, "format", NAME_TABLE(formats), &format));
  TRY(read_search(arguments, &line->tuning));
  TRY(read_measuring(arguments, &line->tuning));
  TRY(option_number(arguments, "deadline", &line->deadline_seconds));
  TRY(read_device(arguments, &line->device));
  TRY(shard_find(option_text(arguments, "shard", NULL), &line->shard));
  line->tuning.shard = line->shard.index, line->tuning.shards = line->shard.count;
  line->as_json = format == 1;
  return LATUNE_OK;
}
