/* A kernel whose source is compiled for each point. */
#include "core/problem/knobs.h"
#include "tuner/code/hint_options.h"
#include "tuner/code/kernel.h"
#include "tuner/compile/inputs.h"

/* A compile is overdue after this many times the default's, and no sooner than the given deadline
 * for trials or, with none given, than the usual one here. */
static const double DEADLINE_DEFAULTS = 100, USUAL_DEADLINE_SECONDS = 300;

/* Besides the optional macros that the source is known to need, it gets those in `macros`. The
 * caller frees the recipe, whatever the result. */
static latune_status recipe_at(struct user_kernel *kernel, size_t point, unsigned macros,
                               struct launch *launch, struct recipe *recipe) {
  struct recipe_choices choices = kernel->compiling.choices;
  *recipe = (struct recipe){0};
  TRY(kernel_launch_at(kernel, point, launch));
  choices.optional_macros |=
      point == REFERENCE_POINT ? MACROS_BLOCK | MACROS_OWN_BLOCK | MACROS_LAUNCH : macros;
  TRY(recipe_make(&kernel->shape, launch, point == REFERENCE_POINT, kernel->tunable.device, choices,
                  recipe));
  return hints_add_options(space_hints(&kernel->tunable.space, point), recipe->language,
                           &recipe->settings);
}

/* The flags always have BLOCK_X and its kin if those are knobs, whether or not the source uses
 * them. */
static latune_status usage_at(struct tunable *tunable, size_t point, struct usage *usage) {
  latune_status status;
  struct user_kernel *kernel = kernel_of(tunable);
  struct recipe recipe;
  CHECK(recipe_at(kernel, point,
                  problem_find_knob(&kernel->problem, block_names[0]) ? MACROS_BLOCK : 0,
                  &usage->launch, &recipe));
  CHECK(text_set(&usage->kernel, recipe.name));
  CHECK(recipe_flags(&recipe, &usage->flags));
  usage->is_plain_call = !problem_has_grid(&kernel->problem);
done:
  recipe_free(&recipe);
  return status;
}

static latune_status request(struct user_kernel *kernel, size_t point, struct pool_entry **entry) {
  struct recipe recipe;
  struct launch launch;
  latune_status status = recipe_at(kernel, point, 0, &launch, &recipe);
  if (status == LATUNE_OK) status = pool_request(&kernel->pool, &recipe, entry);
  recipe_free(&recipe);
  return status;
}

/* Gives the point's place, which has no entry if it was the oldest other point's. */
static struct remembered *recall(struct user_kernel *kernel, size_t point) {
  const struct space *space = &kernel->tunable.space;
  const struct hints hints = space_hints(space, point);
  const uint64_t hash =
      hash_bytes(hash_bytes(HASH_START, &hints, sizeof hints), space_point(space, point),
                 space->knob_count * sizeof *space->points);
  struct remembered *first =
                        &kernel->compiling
                             .remembered[(hash >> 32 ^ hash) * REMEMBERED_WAYS % REMEMBERED_POINTS],
                    *place = first;
  for (struct remembered *way = first; way < first + REMEMBERED_WAYS && place->point_hash != hash;
       way++)
    if (way->point_hash == hash || way->age < place->age) place = way;
  if (place->point_hash != hash) *place = (struct remembered){.point_hash = hash};
  place->age = ++kernel->compiling.remembered_count;
  return place;
}

static latune_status anticipate(struct tunable *tunable, size_t point) {
  struct user_kernel *kernel = kernel_of(tunable);
  struct pool_entry *entry;
  bool unused;
  const latune_status status = request(kernel, point, &entry);
  if (status != LATUNE_OK) return status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status;
  struct remembered *remembered = recall(kernel, point);
  if (!remembered->is_final) remembered->entry = entry;
  return device_is_gpu(tunable->device) && kernel->pool.running < pool_jobs(&kernel->pool)
             ? pool_advance(&kernel->pool, 0, -1, &unused)
             : LATUNE_OK;
}

static bool is_ready(struct tunable *tunable, size_t point) {
  const struct pool_entry *entry = recall(kernel_of(tunable), point)->entry;
  return !entry || entry->state >= ENTRY_DONE;
}

static latune_status compile_on(struct tunable *tunable) {
  return pool_wait_a_little(&kernel_of(tunable)->pool, kernel_of(tunable)->progress);
}

static void abandon(struct tunable *tunable) { pool_abandon(&kernel_of(tunable)->pool); }

/* Only compiling shows whether a header mentions an optional macro, so it may take a second try. */
static latune_status await(struct user_kernel *kernel, size_t point, struct pool_entry **entry) {
  unsigned *macros = &kernel->compiling.choices.optional_macros, given;
  do {
    given = *macros;
    TRY(request(kernel, point, entry));
    TRY(pool_wait(&kernel->pool, *entry, kernel->progress));
    if (point != REFERENCE_POINT) *macros |= (*entry)->binary.mentions;
  } while ((*entry)->state != ENTRY_DONE || given != *macros);
  return LATUNE_OK;
}

static latune_status find_entry(struct user_kernel *kernel, size_t point,
                                struct pool_entry **entry) {
  if (point == REFERENCE_POINT) return await(kernel, point, entry);
  struct remembered *remembered = recall(kernel, point);
  *entry = remembered->entry;
  if (remembered->is_final && (*entry)->state == ENTRY_DONE) return LATUNE_OK;
  TRY(await(kernel, point, entry));
  remembered->entry = *entry, remembered->is_final = true;
  return LATUNE_OK;
}

/* A kernel that the default has and another point lacks costs only that point. On the CPU the
 * compilers would take the cores that are about to be timed. */
static latune_status compile(struct user_kernel *kernel, size_t point,
                             const struct binary **binary) {
  struct pool_entry *entry;
  TRY(find_entry(kernel, point, &entry));
  if (!device_is_gpu(kernel->tunable.device)) pool_pause(&kernel->pool);
  *binary = &entry->binary;
  const latune_status status = entry->binary.status;
  if (status == LATUNE_OK) return LATUNE_OK;
  const bool is_candidate = point != REFERENCE_POINT && point != kernel->tunable.default_point;
  return FAIL(is_candidate && status == LATUNE_ERROR_ARGUMENT ? LATUNE_ERROR_COMPILE : status, "%s",
              entry->binary.log ? entry->binary.log : "out of host memory");
}

static latune_status make(struct tunable *tunable, size_t point, struct candidate *candidate) {
  struct user_kernel *kernel = kernel_of(tunable);
  if (!hints_are_allowed(space_hints(&tunable->space, point), tunable->allowed_hints))
    return FAIL(LATUNE_ERROR_LAUNCH, "its hints for the compiler do not suit these arguments");
  TRY(kernel_launch_at(kernel, point, &candidate->launch));
  TRY(tiles_evaluate(&kernel->shape.tiles, &kernel->shape.scope, candidate->tiles));
  TRY(compile(kernel, point, &candidate->binary));
  return kernel_complete(kernel, candidate);
}

static latune_status trace(struct tunable *tunable, size_t point, struct provenance *provenance) {
  struct user_kernel *kernel = kernel_of(tunable);
  const struct source *source = &kernel->problem.code.source;
  const struct binary *binary;
  TRY(compile(kernel, point, &binary));
  TRY(provenance_begin(kernel->problem.directory, provenance));
  if (source->path) TRY(provenance_add(provenance, source->path, source_text_hash(source->text)));
  for (size_t i = 0; i < binary->headers.count; i++)
    TRY(provenance_add(provenance, binary->headers.items[i].path, binary->headers.items[i].hash));
  return LATUNE_OK;
}

static latune_status compile_default_with(struct user_kernel *kernel, struct recipe_choices choices,
                                          const struct binary **binary) {
  struct compiling *compiling = &kernel->compiling;
  const size_t point = kernel->tunable.default_point;
  struct recipe recipe;
  struct inputs inputs = {0};
  struct launch launch;
  struct pool_entry *entry;
  bool unused;
  compiling->choices = choices;
  memset(compiling->remembered, 0, sizeof compiling->remembered);
  const latune_status status = recipe_at(kernel, point, 0, &launch, &recipe);
  if (status == LATUNE_OK) inputs_begin(&recipe, &inputs);
  recipe_free(&recipe);
  TRY(status);
  compiling->choices.optional_macros = inputs.mentions;
  TRY(request(kernel, point, &entry));
  if (compiling->beside_default && entry->state != ENTRY_DONE && !choices.by_nvcc) {
    TRY(pool_advance(&kernel->pool, 0, -1, &unused));
    TRY(compiling->beside_default(compiling->beside_context));
  }
  return compile(kernel, point, binary);
}

static latune_status compile_default_as_cxx(struct user_kernel *kernel,
                                            const struct binary **binary) {
  char first[ERROR_MESSAGE_BYTES];
  latune_status status =
      compile_default_with(kernel, (struct recipe_choices){.as_cxx = true}, binary);
  if (status != LATUNE_ERROR_COMPILE) return status;
  snprintf(first, sizeof first, "%s", error_message());
  status = compile_default_with(kernel, (struct recipe_choices){0}, binary);
  return status == LATUNE_ERROR_COMPILE ? FAIL(status, "%s", first) : status;
}

/* Each compiler refuses some things that the other takes, so where both fail, both are heard. */
static latune_status compile_default(struct user_kernel *kernel, const struct binary **binary) {
  const struct problem_code *code = &kernel->problem.code;
  char first[ERROR_MESSAGE_BYTES];
  if (code->prefers_cxx && code->language == LANGUAGE_C)
    return compile_default_as_cxx(kernel, binary);
  latune_status status = compile_default_with(
      kernel, (struct recipe_choices){.by_nvcc = code->compiler == COMPILER_NVCC}, binary);
  if (status != LATUNE_ERROR_COMPILE || code->language != LANGUAGE_CUDA ||
      code->compiler != COMPILER_ANY)
    return status;
  snprintf(first, sizeof first, "%s", error_message());
  status = compile_default_with(kernel, (struct recipe_choices){.by_nvcc = true}, binary);
  if (status == LATUNE_OK)
    log_line(&kernel->tunable.device->logger, LATUNE_LOG_INFO,
             "compiling with nvcc, which is slower, since NVRTC %.*s", (int)strcspn(first, "\n"),
             first);
  if (status == LATUNE_ERROR_UNAVAILABLE)
    return FAIL(LATUNE_ERROR_COMPILE,
                "%s\nIf the file holds host code, put nvcc on the PATH. CUDA's own headers are "
                "looked for beside NVRTC, and by -I.",
                first);
  if (status != LATUNE_ERROR_COMPILE || strcmp(first, error_message()) == 0) return status;
  return FAIL(status, "%s\nThat is from nvcc, which was tried since NVRTC %s", error_message(),
              first);
}

static latune_status find_default(struct tunable *tunable) {
  struct user_kernel *kernel = kernel_of(tunable);
  const struct problem *problem = &kernel->problem;
  struct compiling *compiling = &kernel->compiling;
  const struct binary *binary;
  if (compiling->has_default) return LATUNE_OK;
  kernel->pool.deadline_seconds = 0; /* the default sets the pace */
  TRY(compile_default(kernel, &binary));
  uint64_t hash = hash_source(hash_text(HASH_START, ""), problem->code.source.text, binary);
  memcpy(tunable->compiler, binary->compiler, sizeof tunable->compiler);
  kernel->pool.deadline_seconds =
      fmax(DEADLINE_DEFAULTS * binary->compile_seconds,
           compiling->deadline_seconds > 0 ? compiling->deadline_seconds : USUAL_DEADLINE_SECONDS);
  if (tunable->has_reference_kernel) {
    TRY(compile(kernel, REFERENCE_POINT, &binary));
    hash = hash_source(hash, problem->reference.source.text, binary);
  }
  TRY(kernel_set_source_hash(kernel, hash));
  compiling->has_default = true;
  return LATUNE_OK;
}

const struct code_methods source_methods = {find_default,
                                            kernel_list_points,
                                            anticipate,
                                            make,
                                            usage_at,
                                            trace,
                                            .is_portable = true,
                                            .is_ready = is_ready,
                                            .compile_on = compile_on,
                                            .abandon = abandon};
