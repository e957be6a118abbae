#include "api/builtin/halos/race.h"

#include "api/ranks.h"

/* The ways take turns, so that a slow spell of the network falls on all of them. */
enum { MOST_ROUNDS = 7, CALLS_IN_A_ROUND = 4 };

/* Halos that fail to arrive must not pass for those of the way before. */
static latune_status wipe(const struct split_call *split) {
  struct device *device = split->context->device;
  const struct halo_state *state = &split->context->halos;
  const struct storage *out = &split->call.fields[STENCIL_OUT]->storage;
  TRY(device->backend->fill(device, out->records.data, 0, out->bytes));
  TRY(device->backend->fill(device, state->on_device.received, 0xff, case_halo_bytes(&split->c)));
  TRY(device->backend->synchronize(device));
  if (state->pinned.received) memset(state->pinned.received, 0xff, case_halo_bytes(&split->c));
  return LATUNE_OK;
}

static latune_status check_ways(const struct split_call *split, const struct way_list *ways,
                                struct way_result *results) {
  const struct storage *out = &split->call.fields[STENCIL_OUT]->storage;
  uint64_t sums[MOST_WAYS] = {0};
  for (size_t i = 0; i < ways->count; i++) {
    latune_status status = split_plan(split, ways->items[i]);
    status = split_run(split, status == LATUNE_OK ? wipe(split) : status, ways->items[i]);
    if (status == LATUNE_OK)
      status = device_checksum(split->context->device, out->records.data, out->bytes, &sums[i]);
    int64_t differing[2] = {0, sums[i] != sums[0]};
    TRY(ranks_add(&split->context->ranks, status, differing, COUNT_OF(differing)));
    results[i] = (struct way_result){.is_right = !differing[1]};
  }
  return LATUNE_OK;
}

/* Sets `*is_late` if any rank has passed its `deadline`. */
static latune_status time_way(const struct split_call *split, struct way way, double deadline,
                              double *time_us, bool *is_late) {
  struct device *device = split->context->device;
  const latune_ranks *ranks = &split->context->ranks;
  latune_status status = LATUNE_OK;
  const double start = clock_seconds();
  for (int call = 0; call < CALLS_IN_A_ROUND; call++) status = split_run(split, status, way);
  if (status == LATUNE_OK) status = device->backend->synchronize(device);
  const double end = clock_seconds();
  int64_t sums[3] = {0, (int64_t)(1e9 * (end - start)), end > deadline};
  TRY(ranks_add(ranks, status, sums, COUNT_OF(sums)));
  *time_us = 1e-3 * (double)sums[1] / CALLS_IN_A_ROUND / ranks->count;
  *is_late = sums[2];
  return LATUNE_OK;
}

static latune_status time_ways(const struct split_call *split, const struct way_list *ways,
                               struct way_result *results) {
  const double deadline = clock_seconds() + split->context->runtime.tuning_seconds;
  double times_us[MOST_WAYS][MOST_ROUNDS];
  bool is_late = false;
  int rounds = 0;
  for (; rounds < (is_late ? SOLID_SAMPLES : MOST_ROUNDS); rounds++)
    for (size_t i = 0; i < ways->count; i++)
      if (results[i].is_right)
        TRY(time_way(split, ways->items[i], deadline, &times_us[i][rounds], &is_late));
  for (size_t i = 0; i < ways->count; i++) {
    if (!results[i].is_right) continue;
    results[i].time_us = summarize(times_us[i], (size_t)rounds);
    results[i].samples = rounds;
  }
  return LATUNE_OK;
}

latune_status race_ways(const struct split_call *split, const struct way_list *ways,
                        struct way_result results[MOST_WAYS]) {
  const struct latune_field *out = split->call.fields[STENCIL_OUT];
  struct split_call trial = *split;
  struct latune_field *scratch;
  latune_status status =
      field_create(split->context->device, &out->shape, out->sources, NULL, &scratch);
  int64_t lacking[2] = {0, status == LATUNE_ERROR_MEMORY};
  CHECK(ranks_add(&split->context->ranks, lacking[1] ? LATUNE_OK : status, lacking,
                  COUNT_OF(lacking)));
  if (lacking[1]) CHECK(FAIL(LATUNE_ERROR_CHECK, "a rank has no room for a copy of the result"));
  trial.call.fields[STENCIL_OUT] = scratch;
  CHECK(check_ways(&trial, ways, results));
  CHECK(time_ways(&trial, ways, results));
done:
  field_destroy(scratch);
  return status;
}
