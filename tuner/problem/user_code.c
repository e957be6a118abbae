/* Getting the code of a user's kernel at each point. */
#include "core/problem/identity.h"
#include "core/problem/knobs.h"
#include "tuner/compile/inputs.h"
#include "tuner/problem/user_kernel.h"

/* A compile is overdue after this many times the default's, and no sooner than the given deadline
 * for trials or, with none given, than the usual one here. */
static const double DEADLINE_DEFAULTS = 100, USUAL_DEADLINE_SECONDS = 300;

/* The reference kernel is compiled with the default's knobs, but with its own block. */
static latune_status move_to_reference(struct shape *shape, struct launch *launch) {
  struct scope *scope = &shape->scope;
  TRY(shape_reference_launch(shape, launch));
  for (size_t k = 0; k < scope->knob_count + 3; k++)
    for (size_t d = 0; d < 3; d++)
      if (strcmp(scope->variables[k].name, block_names[d]) == 0 ||
          strcmp(scope->variables[k].name, kernel_tuner_block_names[d]) == 0)
        scope->variables[k].value = INTEGER_VALUE(launch->block[d]);
  return LATUNE_OK;
}

/* The recipe of a point, and its launch but for the function. The caller frees the recipe, whatever
 * the result. */
static latune_status user_kernel_recipe(struct user_kernel *kernel, size_t point,
                                        struct launch *launch, struct recipe *recipe) {
  const struct tunable *tunable = &kernel->binding.tunable;
  struct shape *shape = &kernel->binding.shape;
  const bool is_reference = point == REFERENCE_POINT;
  struct recipe_choices choices = kernel->choices;
  *recipe = (struct recipe){0};
  TRY(shape_launch(shape,
                   space_point(&tunable->space, is_reference ? tunable->default_point : point),
                   tunable->device->model.processors, launch));
  if (is_reference) TRY(move_to_reference(shape, launch));
  if (is_reference) choices.optional_macros |= MACROS_BLOCK | MACROS_OWN_BLOCK | MACROS_LAUNCH;
  return recipe_make(shape, launch, is_reference, tunable->device, choices, recipe);
}

/* The flags always have BLOCK_X and its kin if those are knobs, whether or not the source uses
 * them. */
latune_status user_kernel_usage(struct user_kernel *kernel, size_t point, struct usage *usage) {
  latune_status status;
  const struct tunable *tunable = &kernel->binding.tunable;
  const struct recipe_choices choices = kernel->choices;
  struct recipe recipe = {0};
  if (problem_find_knob(&kernel->problem, block_names[0]))
    kernel->choices.optional_macros |= MACROS_BLOCK;
  CHECK(!problem_has_source(&kernel->problem)
            ? shape_launch(&kernel->binding.shape, space_point(&tunable->space, point),
                           tunable->device->model.processors, &usage->launch)
            : user_kernel_recipe(kernel, point, &usage->launch, &recipe));
  CHECK(text_set(&usage->kernel, recipe.name ? recipe.name : tunable->key.kernel));
  CHECK(recipe_flags(&recipe, &usage->flags));
done:
  kernel->choices = choices;
  recipe_free(&recipe);
  return status;
}

static latune_status request(struct user_kernel *kernel, size_t point, struct launch *launch,
                             struct pool_entry **entry) {
  struct recipe recipe;
  latune_status status = user_kernel_recipe(kernel, point, launch, &recipe);
  if (status == LATUNE_OK) status = pool_request(&kernel->pool, &recipe, entry);
  recipe_free(&recipe);
  return status;
}

/* Only compiling shows whether a header mentions an optional macro, so it may take a second try. A
 * kernel that the default has and another point lacks costs only that point. */
static latune_status await(struct user_kernel *kernel, size_t point, struct launch *launch,
                           const struct binary **binary) {
  struct pool_entry *entry;
  unsigned given;
  *binary = kernel->problem.binary;
  if (*binary)
    return shape_launch(&kernel->binding.shape, space_point(&kernel->binding.tunable.space, point),
                        kernel->pool.device->model.processors, launch);
  do {
    given = kernel->choices.optional_macros;
    TRY(request(kernel, point, launch, &entry));
    TRY(pool_wait(&kernel->pool, entry, kernel->progress));
    if (point != REFERENCE_POINT) kernel->choices.optional_macros |= entry->binary.mentions;
  } while (entry->state != ENTRY_DONE || given != kernel->choices.optional_macros);
  *binary = &entry->binary;
  if ((*binary)->status == LATUNE_OK) return LATUNE_OK;
  const bool is_candidate =
      point != REFERENCE_POINT && point != kernel->binding.tunable.default_point;
  return FAIL(is_candidate && (*binary)->status == LATUNE_ERROR_ARGUMENT ? LATUNE_ERROR_COMPILE
                                                                         : (*binary)->status,
              "%s", (*binary)->log ? (*binary)->log : "out of host memory");
}

latune_status user_kernel_binary(struct user_kernel *kernel, size_t point,
                                 const struct binary **binary) {
  struct launch launch;
  return await(kernel, point, &launch, binary);
}

static latune_status compile_with(struct user_kernel *kernel, bool by_nvcc,
                                  const struct binary **binary) {
  const size_t point = kernel->binding.tunable.default_point;
  struct recipe recipe;
  struct inputs inputs = {0};
  struct launch launch;
  *binary = NULL;
  kernel->choices = (struct recipe_choices){.by_nvcc = by_nvcc};
  latune_status status = user_kernel_recipe(kernel, point, &launch, &recipe);
  if (status == LATUNE_OK) inputs_begin(&recipe, &inputs);
  recipe_free(&recipe);
  TRY(status);
  kernel->choices.optional_macros = inputs.mentions;
  struct pool_entry *entry;
  bool unused;
  TRY(request(kernel, point, &launch, &entry));
  if (kernel->beside_default && entry->state != ENTRY_DONE && !by_nvcc) {
    TRY(pool_advance(&kernel->pool, 0, -1, &unused));
    TRY(kernel->beside_default(kernel->beside_context));
  }
  return user_kernel_binary(kernel, point, binary);
}

/* What NVRTC says of host code, and of the headers that only a host compiler has. */
static bool needs_a_host_compiler(const char *log) {
  return strstr(log, "JIT mode") || strstr(log, "open source file");
}

static latune_status compile_with_either(struct user_kernel *kernel, const struct binary **binary) {
  const struct problem *problem = &kernel->problem;
  char first[ERROR_MESSAGE_BYTES];
  latune_status status = compile_with(kernel, problem->compiler == COMPILER_NVCC, binary);
  if (status != LATUNE_ERROR_COMPILE || problem->language != LANGUAGE_CUDA ||
      problem->compiler != COMPILER_ANY)
    return status;
  snprintf(first, sizeof first, "%s", error_message());
  status = compile_with(kernel, true, binary);
  if (status == LATUNE_OK)
    log_line(&kernel->pool.device->logger, LATUNE_LOG_INFO,
             "compiling with nvcc, which is slower, since NVRTC %.*s", (int)strcspn(first, "\n"),
             first);
  if (status == LATUNE_ERROR_UNAVAILABLE ||
      (status == LATUNE_ERROR_COMPILE && !needs_a_host_compiler(first)))
    return FAIL(LATUNE_ERROR_COMPILE, "%s%s", first,
                needs_a_host_compiler(first)
                    ? "\nIf the file holds host code, put nvcc on the PATH. CUDA's own headers are "
                      "looked for beside NVRTC, and by -I."
                    : "");
  return status;
}

static uint64_t hash_source(uint64_t hash, const struct source *source,
                            const struct binary *binary) {
  hash = hash_lines(hash, source->text ? source->text : "");
  hash = hash_bytes(hash, &binary->facts.source_hash, sizeof binary->facts.source_hash);
  return hash_bytes(hash, &binary->compiler_major, sizeof binary->compiler_major);
}

latune_status user_kernel_compile_default(struct user_kernel *kernel) {
  const struct problem *problem = &kernel->problem;
  struct tunable *tunable = &kernel->binding.tunable;
  const struct binary *binary;
  uint64_t hash = hash_text(HASH_START, problem->launcher ? problem->version : "");
  if (kernel->compiled) return LATUNE_OK;
  if (problem->binary) {
    hash = hash_source(hash, &problem->source, problem->binary);
    memcpy(tunable->compiler, problem->binary->compiler, sizeof tunable->compiler);
  } else if (!problem->launcher) {
    kernel->pool.deadline_seconds = 0; /* the default sets the pace */
    TRY(compile_with_either(kernel, &binary));
    hash = hash_source(hash, &problem->source, binary);
    memcpy(tunable->compiler, binary->compiler, sizeof tunable->compiler);
    kernel->pool.deadline_seconds =
        fmax(DEADLINE_DEFAULTS * binary->compile_seconds,
             kernel->deadline_seconds > 0 ? kernel->deadline_seconds : USUAL_DEADLINE_SECONDS);
  }
  if (problem->reference.name) {
    TRY(user_kernel_binary(kernel, REFERENCE_POINT, &binary));
    hash = hash_source(hash, &problem->reference, binary);
  }
  TRY(problem_hash_settings(problem, &hash));
  tunable->source_hash = hash;
  kernel->compiled = true;
  return LATUNE_OK;
}

latune_status user_kernel_reads_same(struct user_kernel *kernel, size_t point, uint64_t source_hash,
                                     bool *same) {
  const struct binary *binary = NULL;
  const latune_status status =
      kernel->problem.launcher ? LATUNE_OK : user_kernel_binary(kernel, point, &binary);
  *same = binary ? binary->facts.source_hash == source_hash : status == LATUNE_OK;
  return status == LATUNE_ERROR_COMPILE || status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
}

latune_status user_kernel_require_constants(struct user_kernel *kernel) {
  const struct binary *binary;
  if (kernel->problem.launcher) return LATUNE_OK;
  TRY(user_kernel_binary(kernel, kernel->binding.tunable.default_point, &binary));
  if (!binary->unfilled) return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_CHECK,
      "the reference proves nothing: the kernel reads the __constant__ variable %s, which "
      "nothing fills; add the argument symbol:NAME:TYPE:COUNT for it, with :fill=0 if zeros "
      "are meant",
      binary->unfilled);
}

static latune_status anticipate(void *context, size_t point) {
  struct user_kernel *kernel = context;
  struct pool_entry *entry;
  struct launch launch;
  bool unused;
  const latune_status status = request(kernel, point, &launch, &entry);
  if (status != LATUNE_OK) return status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
  return device_is_gpu(kernel->pool.device) && kernel->pool.running < pool_jobs(&kernel->pool)
             ? pool_advance(&kernel->pool, 0, -1, &unused)
             : LATUNE_OK;
}

static latune_status check_limits(const struct device *device, const struct binary *binary,
                                  const struct launch *launch) {
  const size_t shared_bytes = (size_t)binary->facts.static_shared_bytes + launch->shared_bytes;
  if (binary->max_block &&
      launch->block[0] * launch->block[1] * launch->block[2] > (unsigned)binary->max_block)
    return FAIL(
        LATUNE_ERROR_LAUNCH,
        "with %d registers and its launch bounds, it can have at most %d threads in a block",
        binary->facts.registers, binary->max_block);
  if (device_is_gpu(device) && shared_bytes > device->shared_bytes_per_block)
    return FAIL(LATUNE_ERROR_LAUNCH, "it needs %zu bytes of shared memory, and a block can have %u",
                shared_bytes, device->shared_bytes_per_block);
  return LATUNE_OK;
}

/* On the CPU the compilers would take the cores that are being timed, so the two take turns: when a
 * candidate's code is missing, all that is queued is compiled. */
static latune_status prepare(void *context, struct trial *trial, uint64_t *launch_hash) {
  struct user_kernel *kernel = context;
  const struct device *device = kernel->pool.device;
  const struct binary *binary;
  struct pool_entry *entry;
  struct launch launch;
  if (kernel->problem.language == LANGUAGE_C) {
    TRY(request(kernel, trial->point, &launch, &entry));
    if (entry->state != ENTRY_DONE || kernel->pool.running)
      TRY(pool_drain(&kernel->pool, kernel->progress));
  }
  const latune_status status = await(kernel, trial->point, &launch, &binary);
  if (!binary) return status;
  trial->code = binary->facts;
  trial->compile_us = 1e6 * binary->compile_seconds;
  TRY(status);
  trial_set_launch(trial, &launch);
  if (kernel->problem.language == LANGUAGE_C)
    memset(launch.block, 0, sizeof launch.block); /* C has no block */
  const unsigned numbers[] = {launch.shared_bytes, (unsigned)launch.carveout_percent};
  *launch_hash = hash_text(binary->facts.code_hash, binary->entry);
  *launch_hash = hash_bytes(*launch_hash, launch.block, sizeof launch.block);
  *launch_hash = hash_bytes(*launch_hash, launch.grid, sizeof launch.grid);
  *launch_hash = hash_bytes(*launch_hash, launch.cluster, sizeof launch.cluster);
  *launch_hash = hash_bytes(*launch_hash, numbers, sizeof numbers);
  return check_limits(device, binary, &launch);
}

static latune_status describe(void *context, size_t point, char **json) {
  struct user_kernel *kernel = context;
  struct usage usage = {0};
  latune_status status = user_kernel_usage(kernel, point, &usage);
  if (kernel->problem.language == LANGUAGE_C) usage.launch = (struct launch){0};
  if (status == LATUNE_OK) status = usage_json(&usage, json);
  usage_free(&usage);
  return status;
}

struct preparer user_kernel_preparer(struct user_kernel *kernel) {
  return kernel->problem.launcher ? (struct preparer){0}
                                  : (struct preparer){kernel->problem.binary ? NULL : anticipate,
                                                      prepare, kernel, describe};
}

/* Outcomes are told in order, so one slow compile holds up a short queue. A strategy that learns
 * pays for each point that it has to choose blindly, and so gets the shortest that keeps the pool
 * full. */
size_t user_kernel_batch(struct user_kernel *kernel, const struct strategy *strategy) {
  enum { BLIND_QUEUES = 16 };
  const size_t jobs = pool_jobs(&kernel->pool);
  if (!problem_has_source(&kernel->problem)) return 1;
  return strategy_is_blind(strategy) ? BLIND_QUEUES * jobs : jobs + 1;
}

static latune_status load(void *context, size_t point, const struct function **function) {
  struct user_kernel *kernel = context;
  const struct binary *binary;
  TRY(user_kernel_binary(kernel, point, &binary));
  return device_binary_function(kernel->pool.device, binary, function);
}

struct code_supply user_kernel_supply(struct user_kernel *kernel) {
  return (struct code_supply){load, kernel};
}
