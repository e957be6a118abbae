/* Filling a problem from latune_kernel_options, which is also where the command's flags go. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/knobs.h"

#include <strings.h>

/* An empty string counts as not given. */
static latune_status override(char **member, const char *given) {
  return given && *given ? text_set(member, given) : LATUNE_OK;
}

static latune_status take_compiler(struct problem_code *code, const char *name) {
  static const char *const compilers[] = {"auto", "nvrtc", "nvcc"};
  size_t row;
  code->prefers_cxx = strcmp(name, "c++") == 0 || text_starts_with(name, "c++:");
  if (code->prefers_cxx) {
    const char *command = name[3] ? name + 4 : "";
    if (strlen(command) >= sizeof code->host_compiler)
      return FAIL(LATUNE_ERROR_ARGUMENT, "the compiler's command is too long");
    snprintf(code->host_compiler, sizeof code->host_compiler, "%s", command);
    return LATUNE_OK;
  }
  TRY(name_find(NAME_TABLE(compilers), "compiler", name, &row));
  code->compiler = (enum cuda_compiler)row;
  return LATUNE_OK;
}

static latune_status take_code(struct problem *problem, const latune_kernel_options *options) {
  if (!!options->source_file + !!options->source_text + !!options->generator > 1)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a kernel needs exactly one of source_file, source_text, generator and launcher");
  if (options->source_file || options->source_text || options->generator || options->launcher) {
    TRY(text_set(&problem->code.bad_source, NULL));
    TRY(text_set(&problem->code.source.path, options->source_file));
    TRY(text_set(&problem->code.source.text, options->generator ? "" : options->source_text));
  }
  TRY(override(&problem->name, options->name));
  TRY(text_set(&problem->code.version, options->version));
  problem->code.launcher = options->launcher;
  problem->code.resetter = options->launcher ? options->resetter : NULL;
  problem->code.collector = options->launcher ? options->collector : NULL;
  problem->code.voucher = options->launcher ? options->voucher : NULL;
  problem->code.builder = options->launcher ? options->builder : NULL;
  if (options->launcher)
    problem->code.kind = KERNEL_CALLBACK, problem->code.language = LANGUAGE_CUDA;
  if (problem->code.source.path && text_ends_with(problem->code.source.path, ".c"))
    problem->code.language = LANGUAGE_C;
  problem->code.generator = options->generator;
  problem->user_data = options->user_data;
  for (const char *const *option = options->compiler_options; option && *option; option++)
    TRY(words_add(&problem->options, *option));
  return options->compiler ? take_compiler(&problem->code, options->compiler) : LATUNE_OK;
}

/* A saved launch has its block as knobs of one value, by which its grid is divided. Beside another
 * block they would keep the grid as it was, and hide that block's extents from expressions. */
static latune_status forget_saved_block(struct problem *problem, const char *block) {
  for (size_t d = 0; d < 3; d++) {
    struct problem_knob *knob = problem_find_knob(problem, block_names[d]);
    if (knob && knob->values.count == 1 && !identifier_find(block, block_names[d]))
      problem_remove_knob(problem, knob);
  }
  const bool covers_block =
      problem->covers && problem->block && strcmp(problem->covers, problem->block) == 0;
  return covers_block ? text_set(&problem->covers, NULL) : LATUNE_OK;
}

static latune_status take_shape(struct problem *problem, const latune_kernel_options *options) {
  if (problem->saved.lacks_source && options->block_size && *options->block_size)
    TRY(forget_saved_block(problem, options->block_size));
  if (options->problem[0] || options->problem[1] || options->problem[2])
    memcpy(problem->extents, options->problem, sizeof problem->extents);
  if (options->block[0]) memcpy(problem->present_block, options->block, sizeof options->block);
  if ((options->covers && *options->covers) || (options->grid_size && *options->grid_size)) {
    TRY(text_set(&problem->covers, NULL));
    TRY(text_set(&problem->grid, NULL));
  }
  TRY(override(&problem->covers, options->covers));
  TRY(override(&problem->grid, options->grid_size));
  TRY(override(&problem->block, options->block_size));
  if (options->block_size && *options->block_size) TRY(text_set(&problem->bad_block, NULL));
  TRY(override(&problem->cluster, options->cluster));
  TRY(override(&problem->shared_bytes, options->shared_bytes));
  problem->flags |= options->flags;
  if (options->flags & LATUNE_KERNEL_TUNER)
    problem->kernel_tuner = problem->default_may_move = true;
  if (options->sieve && !options->filter)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a sieve needs the filter that it stands for");
  problem->filter = options->filter, problem->sieve = options->sieve;
  TRY(words_split(&problem->constraints, options->constraint ? options->constraint : "", ";"));
  TRY(problem_parse_knobs(problem, options->knobs ? options->knobs : ""));
  return options->carveout ? problem_set_carveouts(problem, options->carveout) : LATUNE_OK;
}

/* The file ends at the last colon that is not part of a `::`. */
static latune_status take_reference(struct problem *problem, const char *text) {
  const char *name = text;
  for (const char *at = text; *at; at++)
    if (*at == ':' && at[1] != ':' && at > text && at[-1] != ':') name = at + 1;
  TRY(text_set(&problem->reference.name, name));
  TRY(text_set(&problem->reference.source.path, NULL));
  return name == text
             ? LATUNE_OK
             : text_format(&problem->reference.source.path, "%.*s", (int)(name - 1 - text), text);
}

static latune_status take_arguments(struct problem *problem, const char *const *descriptions) {
  if (descriptions && *descriptions) arguments_free(&problem->arguments);
  for (; descriptions && *descriptions; descriptions++) {
    struct argument *argument;
    TRY(arguments_add(&problem->arguments, &argument));
    const latune_status status = argument_parse(*descriptions, argument);
    if (status != LATUNE_OK)
      return FAIL(status, "argument %zu, %.200s: %s", problem->arguments.count, *descriptions,
                  error_message());
  }
  return LATUNE_OK;
}

const char *const cache_names[] = {"hot", "cold", "both"};

latune_status problem_set_cache(struct problem *problem, const char *name) {
  size_t place;
  if (!name) return LATUNE_OK;
  TRY(name_find(NAME_TABLE(cache_names), "state of the cache", name, &place));
  problem->cache = (enum cache_state)(CACHE_HOT + place);
  return LATUNE_OK;
}

static void problem_set_tolerance(struct problem *problem, double tolerance) {
  problem->tolerance = tolerance;
  for (size_t i = 0; i < problem->arguments.count; i++) {
    struct argument *argument = &problem->arguments.items[i];
    argument->absolute_tolerance = argument->relative_tolerance = NAN;
    argument->bounds_total = false;
  }
}

latune_status problem_set_domain(struct problem *problem, const char *text) {
  if (!text || !*text) return LATUNE_OK;
  problem->domain = (struct domain){0};
  problem->keeps_to_own_data = strcasecmp(text, "given") == 0;
  return problem->keeps_to_own_data ? LATUNE_OK : domain_parse(text, &problem->domain);
}

latune_status problem_take_options(struct problem *problem, const latune_kernel_options *options) {
  TRY(take_code(problem, options));
  TRY(take_shape(problem, options));
  if (!isnan(options->tolerance)) problem_set_tolerance(problem, options->tolerance);
  TRY(take_arguments(problem, options->arguments));
  if (options->reference) TRY(take_reference(problem, options->reference));
  TRY(problem_set_cache(problem, options->cache));
  problem->comparer = options->comparer;
  TRY(problem_set_domain(problem, options->domain));
  problem->expecter = options->expecter;
  TRY(override(&problem->work_knobs, options->work_knobs));
  if (options->flops > 0) problem->flops = options->flops;
  if (options->bytes > 0) problem->bytes = options->bytes;
  TRY(override(&problem->objective, options->objective));
  return override(&problem->reference.block, options->reference_block);
}
