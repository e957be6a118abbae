#include "tuner/custom/custom.h"

#include <inttypes.h>
#include <math.h>

latune_status custom_macros(const struct custom *custom, size_t point, struct words *macros) {
  struct variable variables[BLOCK_KNOBS + MAX_USER_KNOBS];
  custom_variables(custom, space_point(&custom->tunable.space, point), variables);
  for (size_t i = custom->source.wants_block ? 0 : BLOCK_KNOBS;
       i < BLOCK_KNOBS + custom->user_knobs; i++) {
    char macro[96];
    snprintf(macro, sizeof macro, "-D%s=%" PRId64, variables[i].name, variables[i].value);
    TRY(words_add(macros, macro));
  }
  return LATUNE_OK;
}

static struct program program_with(const struct custom *custom, const struct words *macros) {
  const struct source *source = &custom->source;
  return (struct program){
      .entry = custom->tunable.key.kernel,
      .user = {source->path, source->text, source->hash, &source->options, macros}};
}

static latune_status load(struct custom *custom, const struct program *program,
                          const struct function **function) {
  const uint64_t hash = program_hash(HASH_START, program);
  for (size_t i = 0; i < custom->failure_count; i++)
    if (custom->failures[i].hash == hash)
      return FAIL(LATUNE_ERROR_COMPILE, "%s", custom->failures[i].message);
  const latune_status status = device_function(custom->tunable.device, program, function);
  if (status != LATUNE_ERROR_COMPILE) return status;
  TRY(GROW(custom->failures, custom->failure_count));
  custom->failures[custom->failure_count].hash = hash;
  TRY(ALLOCATED(custom->failures[custom->failure_count].message = strdup(error_message())));
  custom->failure_count++;
  return status;
}

static latune_status resolve(const struct tunable *tunable, size_t point, struct launch *launch) {
  latune_status status;
  struct custom *custom = tunable->state;
  struct words macros = {0};
  const struct program program = program_with(custom, &macros);
  CHECK(custom_shape(custom, point, launch));
  if (custom->options.launcher) goto done;
  CHECK(custom_macros(custom, point, &macros));
  CHECK(load(custom, &program, &launch->function));
  if (launch->block[0] * launch->block[1] * launch->block[2] >
      (unsigned)launch->function->max_block)
    CHECK(FAIL(LATUNE_ERROR_LAUNCH, "the kernel can have at most %d threads in a block",
               launch->function->max_block));
done:
  words_free(&macros);
  return status;
}

static latune_status call_back(const struct custom *custom, size_t point,
                               const struct launch *launch) {
  struct variable variables[BLOCK_KNOBS + MAX_USER_KNOBS];
  int knobs[MAX_USER_KNOBS];
  latune_launch request = {.size = sizeof request,
                           .stream = custom->tunable.device->stream,
                           .shared_bytes = launch->shared_bytes,
                           .knobs = knobs,
                           .arguments = custom->arguments,
                           .user_data = custom->options.user_data};
  memcpy(request.block, launch->block, sizeof request.block);
  memcpy(request.grid, launch->grid, sizeof request.grid);
  custom_variables(custom, space_point(&custom->tunable.space, point), variables);
  for (size_t k = 0; k < custom->user_knobs; k++) knobs[k] = (int)variables[BLOCK_KNOBS + k].value;
  const int code = custom->options.launcher(&request);
  return code ? FAIL(LATUNE_ERROR_LAUNCH, "the launch callback of %s returned %d",
                     custom->tunable.key.kernel, code)
              : LATUNE_OK;
}

static latune_status enqueue(const struct tunable *tunable, size_t point,
                             const struct launch *launch) {
  const struct custom *custom = tunable->state;
  const void *parameters[MAX_PARAMETERS];
  if (custom->options.launcher) return call_back(custom, point, launch);
  TRY(custom_check_arguments(custom, launch));
  for (size_t i = 0; i < custom->argument_count; i++) {
    const latune_argument *argument = &custom->arguments[i];
    parameters[i] = argument->kind == LATUNE_VALUE ? argument->data : &argument->data;
  }
  return tunable->device->backend->launch(tunable->device, launch, parameters);
}

static latune_status check_options(const struct device *device,
                                   const latune_kernel_options *options) {
  const size_t *problem = options->problem;
  if (!options->name || !*options->name)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a kernel needs a name");
  if (!!options->source_file + !!options->source_text + !!options->launcher != 1)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs exactly one of source_file, source_text and launcher", options->name);
  if (options->launcher && !options->version)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s needs a version, which says when its tunings are stale",
                options->name);
  if (!problem[0] || (problem[2] && !problem[1]) || (problem[0] | problem[1] | problem[2]) >> 48)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s needs a problem of one to three extents, each from 1 to 2^48", options->name);
  if (!(options->tolerance >= 0))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the tolerance must be 0 or more");
  if (!options->launcher && !device_is_gpu(device))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "CUDA source needs a GPU, and the device is the CPU; "
                                          "`latune list devices` shows what there is");
  return LATUNE_OK;
}

/* The expressions are part of the hash, since they say what a stored point means. */
static latune_status keep_expression(struct custom *custom, const char *text, char **copy) {
  custom->tunable.source_hash = hash_text(custom->tunable.source_hash, text ? text : "");
  return text && *text ? text_format(copy, "%s", text) : LATUNE_OK;
}

latune_status custom_describe(struct device *device, const latune_kernel_options *options,
                              bool cold, struct custom *custom) {
  struct tunable *tunable = &custom->tunable;
  char volume[64] = "";
  *custom = (struct custom){.options = *options};
  TRY(check_options(device, options));
  for (; custom->dimensions < BLOCK_KNOBS && options->problem[custom->dimensions];
       custom->dimensions++)
    snprintf(volume + strlen(volume), sizeof volume - strlen(volume), "%s%zu", *volume ? "x" : "",
             options->problem[custom->dimensions]);
  if (!options->launcher) TRY(source_load(options, &custom->source));
  *tunable = (struct tunable){
      .device = device,
      .source_hash = options->launcher ? hash_text(HASH_START, options->version)
                                       : hash_bytes(custom->source.hash, &device->compiler_major,
                                                    sizeof device->compiler_major),
      .flops = options->flops > 0 ? options->flops : NAN,
      .bytes = options->bytes > 0 ? options->bytes : NAN,
      .one_at_a_time = !(options->flags & LATUNE_REPEATABLE),
      .check_all = true,
      .tolerance = options->tolerance,
      .resolve = resolve,
      .enqueue = enqueue,
      .state = custom};
  TRY(key_make(device->model.name, options->name, volume, "unknown", cold ? "cache=cold" : "",
               &tunable->key));
  TRY(keep_expression(custom, options->constraint, &custom->constraint));
  TRY(keep_expression(custom, options->shared_bytes, &custom->shared_bytes));
  TRY(keep_expression(custom, options->covers, &custom->covers));
  return custom_make_space(custom, options->knobs);
}

void custom_free(struct custom *custom) {
  while (custom->failure_count) free(custom->failures[--custom->failure_count].message);
  free(custom->failures);
  free(custom->constraint);
  free(custom->shared_bytes);
  free(custom->covers);
  source_free(&custom->source);
  key_free(&custom->tunable.key);
  space_free(&custom->tunable.space);
}

latune_status custom_precompile(struct custom *custom) {
  latune_status status;
  const size_t points = custom->tunable.space.point_count;
  struct program_set set = {0};
  struct words *macros;
  TRY(NEW(macros, points));
  for (size_t point = 0; point < points; point++) {
    CHECK(custom_macros(custom, point, &macros[point]));
    CHECK(program_set_add(&set, program_with(custom, &macros[point])));
  }
  custom->tunable.device->backend->precompile(custom->tunable.device, set.programs, set.count);
  status = LATUNE_OK;
done:
  for (size_t point = 0; point < points; point++) words_free(&macros[point]);
  free(macros);
  program_set_free(&set);
  return status;
}
