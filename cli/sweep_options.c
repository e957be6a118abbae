#include "cli/sweep_options.h"

#include "cli/options.h"
#include "core/metrics.h"
#include "kernels/family.h"
#include "kernels/profile.h"

#include <limits.h>

const struct option_spec sweep_options[] = {
    {"kernel", "LIST", "kernels, or blas, reduce, dslash, all (default: all)"},
    {"volume", "LIST", "lattices, as 32x32x32x64, 32^3x64 or 32^4 (default: 16^4)"},
    {"precision", "LIST", "double, single, half (default: all three)"},
    {"spin", "LIST", "wilson, staggered (default: wilson)"},
    {"recon", "LIST", "reals in a link: 18, 12, 8 (default: 12)"},
    {"variant", "LIST",
     "parity=full, y_precision=NAME, dagger, fused; repeat a name for more values"},
    {"keys", "FILE", "tune the keys in a profile, in place of the six options above"},
    {"cache", "hot|cold", "the state of the cache at each launch (default: hot)"},
    {"block", "LIST", "block sizes (default: 32:1024:32)"},
    {"grid", "LIST", "blocks for each SM, or cover (default: 1,2,4,8,16,32,cover)"},
    {"shared", "LIST", "caps on an SM's resident blocks, or none (default: none,1,2,4)"},
    {"carveout", "LIST", "shared memory's percentage of L1, or auto (default: auto,50)"},
    {"code", "LIST", "code variants, from `latune list codes` (default: all; the first on a CPU)"},
    {"strategy", "NAME", "from `latune list strategies` (default: exhaustive)"},
    {"budget", "N", "the most candidates that the strategy may try for a key (default: no limit)"},
    STRATEGY_OPTIONS,
    {"samples", "N", "time and check every candidate N times, with no racing"},
    {"metrics", "LIST", "none, default, full, or CUPTI counter names (default: default)"},
    {"metrics-for", "WHICH", "finalists or all (default: finalists)"},
    {"deadline", "SECONDS",
     "give up on a GPU trial after this long (default: 10, or more if slow)"},
    {"host-snapshot", NULL, "save the fields on the host, as happens when the GPU is full"},
    {"retune", NULL, "tune finished keys again, and keep the old results too"},
    {"shard", "I/N", "take part I, from 0, of the keys (default: this rank under mpirun or srun)"},
    {"dry-run", NULL, "list the keys, with their memory and a rough time"},
    DEVICE_OPTION,
    DB_OPTION,
    {"source", "FILE", "tune --kernel in this CUDA file, on a --volume of 1 to 3 extents, with:"},
    {"arg", "SPEC", "each parameter in turn: TYPE:VALUE, or in|out|inout|append:TYPE:COUNT[:FILE]"},
    {"knob", "NAME=VALUES",
     "a macro to tune, its present value first; or BLOCK_X, BLOCK_Y, BLOCK_Z"},
    {"default-block", "SIZE", "the present block, such as 32x8 (default: 256 threads)"},
    {"constraint", "EXPR", "leave out the points where this is 0"},
    {"covers", "EXPR,...", "how much of each extent a block covers (default: its threads)"},
    {"shared-bytes", "EXPR", "dynamic shared memory (default: 0)"},
    {"grid-stride", NULL, "the kernel is right for any grid, so tune that too"},
    {"repeatable", NULL, "the kernel is safe to run on its own output, so time it in batches"},
    {"tolerance", "X", "the relative error allowed in reals (default: 1e-5)"},
    {"flops", "N", "of one launch, for reports"},
    {"bytes", "N", "the least traffic of one launch, for reports"},
    {"I", "DIR", "where to look for headers"},
    {"D", "NAME=VALUE", "a macro that is not tuned"},
    {0}};

static latune_status read_keys(const struct arguments *arguments, struct case_list *cases) {
  latune_status status;
  struct profile profile = {0};
  for (const struct option_spec *option = sweep_options; strcmp(option->name, "keys") != 0;
       option++)
    if (option_given(arguments, option->name))
      return FAIL(LATUNE_ERROR_ARGUMENT, "--keys says exactly what to tune; leave out --%s",
                  option->name);
  CHECK(profile_read(option_text(arguments, "keys", ""), &profile));
  CHECK(NEW(cases->items, profile.count));
  for (; cases->count < profile.count; cases->count++)
    cases->items[cases->count] = profile.entries[cases->count].c;
done:
  free(profile.entries);
  return status;
}

static latune_status read_cases(const struct arguments *arguments, struct case_list *cases) {
  latune_status status;
  struct selection selection;
  CHECK(read_selection(arguments, "all", "16^4", &selection));
  CHECK(selection_expand(&selection, cases));
  if (!cases->count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT,
               "those kernels do not offer that mix of precisions; y must be the more precise"));
done:
  selection_free(&selection);
  return status;
}

static latune_status read_choices(const struct arguments *arguments,
                                  struct launch_choices *choices) {
  static const char *const names[RULE_COUNT] = {"block", "grid", "shared", "carveout", "code"};
  for (enum knob_role role = KNOB_BLOCK; role <= KNOB_CODE; role++)
    if (option_given(arguments, names[role]))
      TRY(launch_choices_parse(choices, role, option_text(arguments, names[role], "")));
  for (size_t i = 0; i < choices->codes.count; i++) TRY(code_name_check(choices->codes.items[i]));
  return LATUNE_OK;
}

static latune_status read_subject(const struct arguments *arguments,
                                  struct sweep_request *request) {
  static const char *const only_built_in[] = {"precision", "spin",   "recon",    "variant", "keys",
                                              "grid",      "shared", "carveout", "code"};
  const bool from_source = option_given(arguments, "source");
  bool after_source = false;
  for (size_t i = 0; from_source && i < COUNT_OF(only_built_in); i++)
    if (option_given(arguments, only_built_in[i]))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "--%s is for the built-in kernels; leave it out with --source", only_built_in[i]);
  if (from_source) return LATUNE_OK;
  for (const struct option_spec *option = sweep_options; option->name; option++) {
    if (after_source && option_given(arguments, option->name))
      return FAIL(LATUNE_ERROR_ARGUMENT, "the option %s needs --source FILE", option->name);
    after_source |= strcmp(option->name, "source") == 0;
  }
  TRY(option_given(arguments, "keys") ? read_keys(arguments, &request->cases)
                                      : read_cases(arguments, &request->cases));
  return read_choices(arguments, &request->choices);
}

latune_status read_sweep_request(const struct arguments *arguments, struct sweep_request *request) {
  static const char *const caches[] = {"hot", "cold"}, *const scopes[] = {"finalists", "all"};
  long long budget = 0, samples = 0, seed = 1;
  size_t cache = 0, scope = 0;
  *request = (struct sweep_request){.tuning = {.leaders = THOROUGH_LEADERS},
                                    .retune = option_given(arguments, "retune")};
  TRY(read_subject(arguments, request));
  TRY(read_strategy(arguments, "exhaustive", &request->tuning.strategy));
  TRY(option_integer(arguments, "samples", 1, MAX_FIXED_SAMPLES, &samples));
  TRY(option_integer(arguments, "budget", 1, INT_MAX, &budget));
  TRY(option_integer(arguments, "seed", 0, LLONG_MAX, &seed));
  TRY(option_choice(arguments, "cache", NAME_TABLE(caches), &cache));
  TRY(option_choice(arguments, "metrics-for", NAME_TABLE(scopes), &scope));
  request->tuning.budget = (size_t)budget;
  request->tuning.seed = (uint64_t)seed;
  request->tuning.samples = (int)samples;
  request->transfer = option_given(arguments, "transfer");
  request->cold = cache == 1;
  request->tuning.host_snapshot = option_given(arguments, "host-snapshot");
  TRY(option_number(arguments, "deadline", &request->tuning.deadline_seconds));
  request->metrics_for_all = scope == 1;
  return metrics_parse(option_text(arguments, "metrics", "default"), &request->metrics);
}

void sweep_request_free(struct sweep_request *request) {
  free(request->cases.items);
  words_free(&request->choices.codes);
  words_free(&request->metrics);
}
