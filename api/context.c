#include "api/context.h"

#include "api/grid.h"
#include "api/options.h"
#include "api/ranks.h"
#include "core/base/files.h"
#include "core/types/objective.h"
#include "kernels/profile.h"

const char *latune_version(void) { return LATUNE_VERSION_TEXT; }

const char *latune_error_message(void) { return error_message(); }

static void warn_of_profile(const latune_context *context) {
  log_line(&context->device->logger, LATUNE_LOG_WARNING, "LATUNE_PROFILE: %s", error_message());
}

static latune_status start(latune_context *context, latune_options *options,
                           const latune_ranks *ranks) {
  const char *profile = setting("LATUNE_PROFILE");
  TRY(complete_options(options));
  context->ranks = *ranks;
  TRY(grid_find_place(ranks, &context->place));
  TRY(device_open(options->device, &(struct logger){options->log, options->log_data},
                  &context->device));
  context->runtime = (struct runtime){.device = context->device,
                                      .policy = options->policy,
                                      .tuning_seconds = options->tuning_seconds,
                                      .deadline_seconds = options->deadline_seconds};
  TRY(objective_normalize(options->objective, &context->runtime.objective));
  runtime_use_database(&context->runtime, options->database, !context->only_sweeps && !ranks->rank);
  if (profile && absolute_path(profile, &context->profile) != LATUNE_OK) warn_of_profile(context);
  return LATUNE_OK;
}

static latune_status distribute_winners(latune_context *context) {
  struct winner_list read = context->runtime.winners;
  context->runtime.winners = (struct winner_list){0};
  const latune_status status =
      ranks_broadcast_winners(&context->ranks, 0, &read, &context->runtime.winners);
  winner_list_free(&read);
  return status;
}

static latune_status open_context(const latune_options *options, bool only_sweeps,
                                  latune_context **context) {
  latune_ranks ranks = LATUNE_RANKS_INIT;
  latune_options chosen = LATUNE_OPTIONS_INIT;
  if (!context)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_open needs a place for the context, not NULL");
  *context = NULL;
  TRY(read_sized(options, &chosen, "latune_options"));
  TRY(read_ranks(chosen.ranks, &ranks));
  *context = calloc(1, sizeof **context);
  if (*context) (*context)->only_sweeps = only_sweeps;
  latune_status status = *context ? start(*context, &chosen, &ranks) : FAIL_MEMORY();
  bool must_stage = status == LATUNE_OK && ranks.count > 1 && device_is_gpu((*context)->device) &&
                    !ranks.takes_device_memory;
  status = grid_compare(&ranks, status, &must_stage);
  if (*context) (*context)->halos.must_stage = must_stage;
  if (status == LATUNE_OK && *context && ranks.count > 1) status = distribute_winners(*context);
  if (status != LATUNE_OK) latune_close(*context), *context = NULL;
  return status;
}

latune_status latune_open(const latune_options *options, latune_context **context) {
  return open_context(options, false, context);
}

latune_status context_open_for_sweeps(const latune_options *options, latune_context **context) {
  return open_context(options, true, context);
}

static latune_status write_profile(const latune_context *context) {
  latune_status status = LATUNE_OK;
  struct profile profile = {0};
  for (size_t i = 0; i < context->plans.capacity; i++) {
    const struct case_plan *plan = context->plans.slots[i];
    if (plan && plan->fork_depth == fork_depth) CHECK(profile_add(&profile, &plan->c, plan->calls));
  }
  if (profile.count) CHECK(profile_append(&profile, context->profile));
done:
  free(profile.entries);
  return status;
}

void latune_close(latune_context *context) {
  if (!context) return;
  struct device *device = context->device;
  while (context->kernels) latune_kernel_destroy(context, context->kernels);
  runtime_close(&context->runtime);
  if (context->profile && write_profile(context) != LATUNE_OK) warn_of_profile(context);
  if (device && device_is_in_use(device)) {
    bool switched = false;
    /* The caller may have destroyed its stream already, so this waits for the whole device. */
    device->stream = NULL;
    if (device->backend->enter(device, &switched) == LATUNE_OK) device->backend->drain(device);
    for (size_t i = 0; i < context->owned_count; i++) {
      field_destroy(context->owned[i].field);
      gauge_destroy(context->owned[i].gauge);
    }
    sum_buffers_destroy(device, &context->sums);
    halos_free(device, &context->halos);
    context_leave(context, switched, LATUNE_OK);
  }
  nvml_close(&context->nvml);
  device_close(device);
  plan_table_free(&context->plans);
  free(context->owned);
  free(context->profile);
  free(context);
}

latune_status latune_trim(latune_context *context) {
  if (!context) return FAIL(LATUNE_ERROR_ARGUMENT, "cannot trim: the context is NULL");
  runtime_trim(&context->runtime);
  return LATUNE_OK;
}

latune_status context_enter(latune_context *context, const struct device *owner, const char *action,
                            bool *switched) {
  if (!context) return FAIL(LATUNE_ERROR_ARGUMENT, "cannot %s: the context is NULL", action);
  if (owner != context->device)
    return FAIL(LATUNE_ERROR_ARGUMENT, "cannot %s: it %s", action,
                owner ? "belongs to another context" : "is NULL");
  TRY(context->device->backend->enter(context->device, switched));
  if (!device_is_capturing(context->device)) return LATUNE_OK;
  return context_leave(context, *switched,
                       FAIL(LATUNE_ERROR_CAPTURE,
                            "cannot %s while a graph is being captured; do that before or after",
                            action));
}

latune_status context_leave(latune_context *context, bool switched, latune_status status) {
  if (switched) context->device->backend->leave(context->device);
  return status;
}

latune_status latune_set_stream(latune_context *context, void *stream) {
  if (!context) return FAIL(LATUNE_ERROR_ARGUMENT, "cannot set the stream: the context is NULL");
  context->device->stream = stream;
  return LATUNE_OK;
}

latune_status latune_synchronize(latune_context *context) {
  bool switched;
  TRY(context_enter(context, context ? context->device : NULL, "synchronise", &switched));
  return context_leave(context, switched, context->device->backend->synchronize(context->device));
}

latune_status latune_get_info(latune_context *context, latune_info *info) {
  latune_info ours = LATUNE_INFO_INIT;
  if (!context || !info)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_get_info needs a context and an info, not NULL");
  TRY(read_sized(info, &ours, "latune_info"));
  const struct plan *plan = context->last ? context->last : &(const struct plan){.params = "{}"};
  ours = (latune_info){info->size,
                       context->device->model.name,
                       plan->origin,
                       plan->launch.block[0],
                       plan->launch.grid[0],
                       plan->launch.shared_bytes,
                       plan->params,
                       context->runtime.trials,
                       context->device->compile_count,
                       context->runtime.preparing_seconds,
                       context->runtime.rejection,
                       plan->settled && !plan->watches_data,
                       plan->settled && !plan->watches_data && !plan->watches_values};
  memcpy(info, &ours, info->size);
  return LATUNE_OK;
}

latune_status latune_read_card(latune_context *context, latune_card *card) {
  latune_card ours = LATUNE_CARD_INIT;
  if (!context || !card)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_read_card needs a context and a card, not NULL");
  TRY(read_sized(card, &ours, "latune_card"));
  struct nvml *nvml = &context->nvml;
  if (!nvml->card) TRY(nvml_open(context->device, nvml));
  const struct card_state state = nvml_state(nvml);
  ours = (latune_card){card->size, nvml_joules(nvml), state.clock_mhz, nvml_memory_mhz(nvml),
                       state.celsius};
  memcpy(card, &ours, card->size);
  return LATUNE_OK;
}
