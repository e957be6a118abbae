#include "cli/sweep/options.h"

#include "cli/common/options.h"
#include "core/base/parsing.h"
#include "core/types/objective.h"
#include "tuner/tune/trials.h"

#include <limits.h>

const struct option_spec sweep_options[] = {
    HELP_TEXT("A first sweep:"),
    {"source", "FILE", "your CUDA or C file; without it or --problem, built-in kernels are tuned"},
    {"kernel", "LIST",
     "your kernel's name; or built-in ones, blas, reduce, dslash, all (default: all)"},
    {"volume", "LIST",
     "your kernel's 1 to 3 extents, as 4096x4096; or lattices, as 32^3x64 (default: 16^4)"},
    {"arg", "SPEC...", "each parameter in turn: TYPE:VALUE or in|out|inout:TYPE:COUNT; more below"},
    {"knob", "NAME=VALUES...",
     "a macro to tune, its present value first; or BLOCK_X, BLOCK_Y, BLOCK_Z"},
    {"covers", "EXPRS", "how much of each extent a block covers (default: its threads)"},
    {"seconds", "N", "roughly the most time to spend on a key (default: no limit)"},
    {"problem", "FILE", "tune the problem in this T1 file; other options override it"},
    HELP_TEXT("Your kernel's launch:"),
    {"default-block", "SIZE", "the present block, such as 32x8 (default: 256, 16x16 or 8x8x4)"},
    {"constraint", "EXPR...", "leave out the points where this is 0"},
    {"block-size", "EXPRS", "the block, if the kernel has its own names for it: WG_X,WG_Y"},
    {"grid-size", "EXPRS", "the blocks of the grid, in place of --covers"},
    {"grid-stride", NULL, "the kernel is right for any grid, so tune that too"},
    {"shared-bytes", "EXPR", "dynamic shared memory (default: 0)"},
    {"carveout", "LIST",
     "shared memory's percentages of L1, or auto (default: auto; built-in: auto,50)"},
    {"cluster", "EXPRS", "the blocks of a thread-block cluster (default: none)"},
    {"repeatable", NULL,
     "the kernel is safe to run on its own output, so time several launches at once"},
    HELP_TEXT("Compiling it:"),
    {"I", "DIR...", "where to look for headers"},
    {"D", "NAME=VALUE...", "a macro that is not tuned"},
    {"compiler-option", "TEXT...", "one more option; {KNOB} in it stands for a knob's value"},
    {"compiler", "NAME", "nvrtc or nvcc (default: nvcc for what NVRTC cannot compile)"},
    {"jobs", "N", "compilers at once (default: the cores that this process may use)"},
    HELP_TEXT("Checking it:"),
    {"tolerance", "X", "the relative error allowed in reals (default: measured)"},
    {"domain", "LEAST..MOST",
     "the inputs that a winner has to be right on, or `given` (default: any)"},
    {"same-bits", NULL, "admit only candidates whose bits equal the default's"},
    {"reference", "[FILE:]NAME", "a kernel whose output is right (default: the present launch)"},
    {"reference-block", "EXPRS", "its block, such as 16,16 (default: 256 threads)"},
    {"work-knobs", "NAMES",
     "knobs that set how much a launch does, or `none` (default: by the objective)"},
    HELP_TEXT("Searching:"),
    {"budget", "N", "the most candidates that the strategy may try for a key (default: no limit)"},
    {"strategy", "NAME",
     "from `latune list strategies` (default: exhaustive; for a problem with a limit, auto)"},
    STRATEGY_OPTIONS,
    {"batch", "N", "points that the strategy is asked for ahead (default: to suit --jobs)"},
    HELP_TEXT("Measuring:"),
    {"objective", "WHAT",
     "time, energy, edp, or an expression to minimise (default: $LATUNE_OBJECTIVE, else time)"},
    {"within", "PERCENT", "take the least energy among the candidates this close to the fastest"},
    {"cache", "STATE",
     "hot, cold, or for your own kernel both (default: both if its data fit in L2, else hot)"},
    {"samples", "N", "time and check every candidate N times, with no racing"},
    {"metrics", "LIST", "none, default, full, or CUPTI counter names (default: default)"},
    {"metrics-for", "WHICH", "finalists or all (default: finalists)"},
    {"flops", "N", "of one launch, for reports"},
    {"bytes", "N", "the least traffic of one launch, for reports"},
    {"deadline", "SECONDS", "give up on a trial after this long (default: 10, or more if slow)"},
    {"host-snapshot", NULL, "save the fields on the host, as happens when the GPU is full"},
    HELP_TEXT("Running and storing:"),
    DEVICE_OPTION,
    DB_OPTION,
    {"retune", NULL, "tune finished keys again, and keep the old results too"},
    {"shard", "I/N",
     "take part I, from 0, of the keys or of a problem's points (default: this rank under mpirun "
     "or srun)"},
    {"dry-run", NULL,
     "list the keys, with their memory and a rough time; for a problem, count its points"},
    {"format", "NAME", "of --dry-run: table or json (default: table)"},
    {"write-problem", "FILE", "save these options as a T1 file, and tune nothing"},
    HELP_TEXT("Built-in kernels:"),
    {"precision", "LIST", "double, single, half (default: all three)"},
    {"spin", "LIST", "wilson, staggered (default: wilson)"},
    {"recon", "LIST", "reals in a link: 18, 12, 8 (default: 12)"},
    {"variant", "LIST",
     "parity=full, y_precision=NAME, dagger, fused, sources=N, scalars=device, split=zt, "
     "part=pack; repeat a name for "
     "more values"},
    {"keys", "FILE", "tune the keys in a profile, in place of --kernel, --volume and their kin"},
    {"block", "LIST", "block sizes (default: 32:1024:32)"},
    {"grid", "LIST", "blocks for each SM, or cover (default: 1,2,4,8,16,32,cover)"},
    {"shared", "LIST", "caps on an SM's resident blocks, or none (default: none,1,2,4)"},
    {"code", "LIST", "code variants, from `latune list codes` (default: all; the first on a CPU)"},
    HELP_TEXT(
        "Forms of --arg:\n"
        "  TYPE:VALUE                a value: int:SIZE_X, float4:0,0,0,1, or a struct as "
        "{int:1;float:2}\n"
        "  in:TYPE:COUNT             only read; --seed gives reals in [0, 1) or integers below "
        "256\n"
        "  out:TYPE:COUNT            written; it starts as zeros\n"
        "  inout:TYPE:COUNT          written; it starts random\n"
        "  append:TYPE:COUNT         as out, compared in any order\n"
        "  sum:TYPE:COUNT            as out, compared by its total: for a partial sum from each "
        "block\n"
        "  scratch:TYPE:COUNT        as out, not compared\n"
        "  in-or-out:TYPE:COUNT      as in, unless the default writes it; likewise in-or-scratch\n"
        "  symbol:NAME:TYPE:COUNT    no parameter, but the content of a __constant__ or __device__ "
        "variable"),
    HELP_TEXT("Types: float, double, longdouble, half, bfloat16, float8_e4m3, float8_e5m2, bool; "
              "char, short,\n"
              "int and long, also with u in front; names such as int32; vectors such as float4."),
    HELP_TEXT(
        "Settings after a buffer, as in in:int:100:below=SIZE_X:\n"
        "  :below=EXPR               the bound on its random values\n"
        "  :fill=EXPR                each element, from its index i; as in C, i/2 is an integer\n"
        "  :FILE, :file=FILE         a raw or .npy file; complex64 fills float2, and complex128 "
        "double2\n"
        "  :expect=FILE              the right output, in place of the default's; or "
        ":expect-fill=EXPR\n"
        "  :atol=X, :rtol=X          the error allowed in an element, as atol + rtol * "
        "abs(expected)\n"
        "  :total-atol=X             the error allowed in the sum over all elements\n"
        "  :domain=LEAST..MOST       the values that hard inputs may give it\n"
        "  :symbol=NAME              a variable that gets a copy of the buffer\n"
        "  :box=EXPRS                pass a tensor map, with this tile: up to 256 along each axis, "
        "and\n"
        "                            rows that are multiples of 16 bytes\n"
        "  :shape=EXPRS              the map's 1 to 5 extents, from the outermost (default: one "
        "axis)\n"
        "  :strides=EXPRS            in elements: the last 1, others multiples of 16 bytes "
        "(default: dense)\n"
        "  :swizzle=EXPR             0, 32, 64 or 128 bytes, which a row must not exceed (default: "
        "0)"),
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
