/* The public face of users' own kernels. */
#include "tuner/custom/custom.h"
#include "tuner/runtime/choose.h"

struct latune_kernel {
  struct custom custom;
  struct plan plan;
  size_t point;
  struct latune_kernel *next;
};

static void kernel_free(latune_kernel *kernel) {
  custom_free(&kernel->custom);
  free(kernel->plan.params);
  free(kernel);
}

latune_status latune_kernel_create(latune_context *context, const latune_kernel_options *options,
                                   latune_kernel **kernel) {
  latune_kernel_options chosen = LATUNE_KERNEL_OPTIONS_INIT;
  if (!context || !options || !kernel)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "latune_kernel_create needs a context, options and a place for the kernel, not NULL");
  *kernel = NULL;
  TRY(read_sized(options, &chosen, "latune_kernel_options"));
  TRY(NEW(*kernel, 1));
  const latune_status status = custom_describe(context->device, &chosen, false, &(*kernel)->custom);
  if (status != LATUNE_OK) {
    kernel_free(*kernel);
    *kernel = NULL;
    return status;
  }
  (*kernel)->next = context->kernels;
  context->kernels = *kernel;
  return LATUNE_OK;
}

static latune_status check_own(const latune_context *context, const latune_kernel *kernel) {
  if (context && kernel && kernel->custom.tunable.device == context->device) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s",
              !context ? "the context is NULL"
              : kernel ? "the kernel belongs to another context"
                       : "the kernel is NULL");
}

latune_status latune_kernel_destroy(latune_context *context, latune_kernel *kernel) {
  if (!kernel) return LATUNE_OK;
  TRY(check_own(context, kernel));
  for (latune_kernel **link = &context->kernels; *link; link = &(*link)->next)
    if (*link == kernel) {
      *link = kernel->next;
      break;
    }
  if (context->last == &kernel->plan) context->last = NULL;
  kernel_free(kernel);
  return LATUNE_OK;
}

void context_reconsider_kernels(latune_context *context) {
  for (latune_kernel *kernel = context->kernels; kernel; kernel = kernel->next)
    plan_reconsider(&kernel->plan);
}

static latune_status settle(latune_context *context, latune_kernel *kernel) {
  struct tunable *tunable = &kernel->custom.tunable;
  const bool capturing = device_is_capturing(context->device);
  struct choice choice;
  if (capturing && kernel->plan.origin != LATUNE_ORIGIN_NONE) return LATUNE_OK;
  TRY(choose_known(context, tunable, capturing, &choice));
  if (choice.origin == LATUNE_ORIGIN_DEFAULT) TRY(choose_default(tunable, &choice));
  if (choice.origin == LATUNE_ORIGIN_NONE) TRY(choose_by_tuning(context, tunable, 0, &choice));
  TRY(choice_adopt(&choice, &tunable->space, &kernel->plan));
  kernel->point = choice.point;
  return LATUNE_OK;
}

static latune_status plan_and_launch(latune_context *context, latune_kernel *kernel,
                                     bool launching) {
  const struct tunable *tunable = &kernel->custom.tunable;
  if (!kernel->plan.settled) {
    const double start = clock_seconds();
    TRY(settle(context, kernel));
    context->preparing_seconds += clock_seconds() - start;
  }
  context->last = &kernel->plan;
  return launching ? tunable->enqueue(tunable, kernel->point, &kernel->plan.launch) : LATUNE_OK;
}

latune_status latune_kernel_launch(latune_context *context, latune_kernel *kernel,
                                   const latune_argument *arguments, size_t count) {
  bool switched;
  TRY(check_own(context, kernel));
  TRY(custom_bind(&kernel->custom, arguments, count));
  TRY(context->device->backend->enter(context->device, &switched));
  return context_leave(context, switched, plan_and_launch(context, kernel, true));
}

latune_status latune_kernel_prepare(latune_context *context, latune_kernel *kernel,
                                    const latune_argument *arguments, size_t count) {
  bool switched;
  TRY(check_own(context, kernel));
  TRY(custom_bind(&kernel->custom, arguments, count));
  TRY(context_enter(context, context->device, "prepare a kernel", &switched));
  return context_leave(context, switched, plan_and_launch(context, kernel, false));
}
