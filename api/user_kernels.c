#include "api/user_kernels.h"

#include "core/base/sized.h"
#include "core/problem/knobs.h"
#include "core/types/objective.h"
#include "formats/t1/t1.h"
#include "tuner/check/passes.h"

latune_status problem_from_options(const latune_kernel_options *options,
                                   const struct logger *logger, struct problem *problem) {
  TRY(problem_begin(problem));
  if (options->directory && *options->directory != '/')
    return FAIL(LATUNE_ERROR_ARGUMENT, "the directory %.200s is not absolute", options->directory);
  if (options->directory) TRY(text_set(&problem->directory, options->directory));
  if (options->problem_file) TRY(t1_read(options->problem_file, logger, problem));
  return problem_take_options(problem, options);
}

static bool is_cuda(const struct source *source) {
  return (source->path && text_ends_with(source->path, ".cu")) ||
         (source->text && identifier_find(source->text, "__global__"));
}

/* Reads the source, which is C on the CPU device and CUDA on a GPU unless it is plainly the other.
 */
static latune_status read_for_device(const struct device *device, struct problem *problem) {
  const struct source *source = &problem->code.source;
  if (device_is_gpu(device) || !is_cuda(source)) TRY(problem_read_sources(problem));
  if (problem->code.kind != KERNEL_SOURCE) return LATUNE_OK;
  if (device_is_gpu(device) && problem->code.language == LANGUAGE_C && !is_cuda(source))
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s is C, which is tuned on the CPU device; choose that",
                source->path);
  if (!device_is_gpu(device) && problem->code.language != LANGUAGE_C && is_cuda(source))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "CUDA source needs a GPU, and this is the CPU device");
  problem->code.language = device_is_gpu(device) ? LANGUAGE_CUDA : LANGUAGE_C;
  return LATUNE_OK;
}

static latune_status settle_objective(struct problem *problem, const char *usual) {
  char *given = problem->objective;
  const latune_status status = objective_normalize(given ? given : usual, &problem->objective);
  free(given);
  return status;
}

static latune_status drop_carveouts(const struct device *device, struct problem *problem) {
  struct problem_knob *knob = problem_find_knob(problem, "carveout");
  if (!knob || knob->role != KNOB_CARVEOUT) return LATUNE_OK;
  log_line(&device->logger, LATUNE_LOG_WARNING,
           "the carve-out is not tuned, since that needs a driver for CUDA 12.5 or later");
  words_free(&knob->values);
  return words_add(&knob->values, knob->present);
}

static void kernel_free(latune_kernel *kernel) {
  user_plans_close(&kernel->plans);
  free(kernel);
}

latune_status kernel_from_problem(latune_context *context, struct problem *problem,
                                  struct progress progress, latune_kernel **kernel) {
  *kernel = NULL;
  TRY(problem_require_usable(problem));
  TRY(read_for_device(context->device, problem));
  TRY(settle_objective(problem, context->runtime.objective));
  if (context->device->fixed_carveout) TRY(drop_carveouts(context->device, problem));
  TRY(problem_finish(problem));

  TRY(NEW(*kernel, 1));
  const latune_status status =
      user_plans_open(context->device, problem, progress, &(*kernel)->plans);
  if (status != LATUNE_OK) {
    kernel_free(*kernel);
    *kernel = NULL;
    return status;
  }
  (*kernel)->plans.kernel.compiling.deadline_seconds = context->runtime.deadline_seconds;
  (*kernel)->next = context->kernels;
  context->kernels = *kernel;
  return LATUNE_OK;
}

latune_status latune_kernel_create(latune_context *context, const latune_kernel_options *options,
                                   latune_kernel **kernel) {
  latune_kernel_options chosen = LATUNE_KERNEL_OPTIONS_INIT;
  struct problem problem;
  struct reporter reporter;
  if (!context || !options || !kernel)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "latune_kernel_create needs a context, options and a place for the kernel, not NULL");
  *kernel = NULL;
  TRY(read_sized(options, &chosen, "latune_kernel_options"));
  /* In the headers that have no `domain`, 1e-5 is what a program that states nothing has. */
  if (options->size <= offsetof(latune_kernel_options, domain) && chosen.tolerance == 1e-5)
    chosen.tolerance = NAN;
  latune_status status = problem_from_options(&chosen, &context->device->logger, &problem);
  if (status == LATUNE_OK)
    status = kernel_from_problem(
        context, &problem, reporter_start(chosen.progress, chosen.user_data, &reporter), kernel);
  if (status == LATUNE_OK)
    (*kernel)->plans.progress =
        reporter_start(chosen.progress, chosen.user_data, &(*kernel)->reporter);
  problem_free(&problem);
  return status;
}

latune_status kernel_check_own(const latune_context *context, const latune_kernel *kernel) {
  if (context && kernel && kernel->plans.kernel.tunable.device == context->device) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s",
              !context ? "the context is NULL"
              : kernel ? "the kernel belongs to another context"
                       : "the kernel is NULL");
}

latune_status latune_kernel_destroy(latune_context *context, latune_kernel *kernel) {
  if (!kernel) return LATUNE_OK;
  TRY(kernel_check_own(context, kernel));
  for (latune_kernel **link = &context->kernels; *link; link = &(*link)->next)
    if (*link == kernel) {
      *link = kernel->next;
      break;
    }
  if (user_plans_own(&kernel->plans, context->last)) context->last = NULL;
  kernel_free(kernel);
  return LATUNE_OK;
}

latune_status latune_kernel_parameter(latune_context *context, latune_kernel *kernel, size_t index,
                                      const char **type) {
  struct parameter_type found;
  char name[32] = "";
  TRY(kernel_check_own(context, kernel));
  if (!type)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_kernel_parameter needs a place for the type, not NULL");
  struct user_kernel *compiled = &kernel->plans.kernel;
  compiled->progress = kernel->plans.progress;
  const latune_status status = user_kernel_parameter(compiled, index, &found);
  compiled->progress = (struct progress){0};
  TRY(status);
  if (found.is_known) element_spell(found.element, found.lanes, name);
  snprintf(kernel->parameter_type, sizeof kernel->parameter_type, "%s%s", name,
           found.is_known && found.is_pointer ? "*" : "");
  *type = kernel->parameter_type;
  return LATUNE_OK;
}

static latune_status call(latune_context *context, latune_kernel *kernel,
                          const latune_argument *arguments, size_t count, enum plan_use use) {
  bool switched;
  TRY(kernel_check_own(context, kernel));
  TRY(user_plans_check_arguments(&kernel->plans, arguments, count));
  TRY(use == USE_PREPARE ? context_enter(context, context->device, "prepare a kernel", &switched)
                         : context->device->backend->enter(context->device, &switched));
  return context_leave(
      context, switched,
      user_plans_run(&context->runtime, &kernel->plans, arguments, count, use, &context->last));
}

latune_status latune_kernel_launch(latune_context *context, latune_kernel *kernel,
                                   const latune_argument *arguments, size_t count) {
  return call(context, kernel, arguments, count, USE_LAUNCH);
}

latune_status latune_kernel_prepare(latune_context *context, latune_kernel *kernel,
                                    const latune_argument *arguments, size_t count) {
  return call(context, kernel, arguments, count, USE_PREPARE);
}

static latune_status choose(latune_context *context, latune_kernel *kernel,
                            const latune_argument *arguments, size_t count, enum plan_use use,
                            const char **params) {
  if (!params) return FAIL(LATUNE_ERROR_ARGUMENT, "a choice needs a place for the knobs, not NULL");
  TRY(call(context, kernel, arguments, count, use));
  *params = context->last->params;
  return LATUNE_OK;
}

latune_status latune_kernel_choose(latune_context *context, latune_kernel *kernel,
                                   const latune_argument *arguments, size_t count,
                                   const char **params) {
  return choose(context, kernel, arguments, count, USE_CHOOSE, params);
}

latune_status latune_kernel_look_up(latune_context *context, latune_kernel *kernel,
                                    const latune_argument *arguments, size_t count,
                                    const char **params) {
  return choose(context, kernel, arguments, count, USE_LOOK_UP, params);
}

size_t latune_compile_jobs(void) { return pool_jobs(&(struct pool){0}); }

latune_status latune_warm_up(latune_context *context) {
  if (!context) return FAIL(LATUNE_ERROR_ARGUMENT, "cannot warm up: the context is NULL");
  passes_precompile(context->device);
  return LATUNE_OK;
}
