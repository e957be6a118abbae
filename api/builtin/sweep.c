#include "api/builtin/sweep.h"

#include "api/builtin/tunable.h"
#include "core/base/words.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tuner/measure/bandwidth.h"
#include "tuner/measure/local_runner.h"
#include "tuner/sweep/finished.h"

/* What a trial costs whatever its size, as the traffic that a GPU moves in that time. */
static const double TRIAL_OVERHEAD_BYTES = 1e8;

latune_status builtin_request_shard(struct builtin_request *request, const struct shard *shard) {
  latune_status status;
  struct case_list *cases = &request->cases;
  double *costs = NULL;
  bool *own = NULL;
  size_t kept = 0;
  CHECK(NEW(costs, cases->count));
  CHECK(NEW(own, cases->count));
  for (size_t i = 0; i < cases->count; i++)
    costs[i] = TRIAL_OVERHEAD_BYTES + case_cost(&cases->items[i]).bytes;
  CHECK(shard_by_cost(shard, costs, cases->count, own));
  for (size_t i = 0; i < cases->count; i++)
    if (own[i]) cases->items[kept++] = cases->items[i];
  cases->count = kept;
done:
  free(own);
  free(costs);
  return status;
}

void builtin_request_free(struct builtin_request *request) {
  free(request->cases.items);
  free(request->objective);
  words_free(&request->choices.codes);
  words_free(&request->settings.metrics);
}

static size_t count_combinations(const struct space *space) {
  size_t points = 1;
  for (size_t i = 0; i < space->knob_count; i++) points *= space->knobs[i].searched;
  return points;
}

/* A trial costs a few launches (restoring, warming up, poor candidates), or else its batch. */
static double estimate_seconds(const struct builtin_sweep *sweep, const struct tunable *tunable) {
  const bool gpu = device_is_gpu(sweep->device);
  const double bytes_per_s =
      gpu ? 1e9 * sweep->copy_gbytes_per_s : 3e8 * sweep->device->model.processors;
  const struct tune_settings *settings = &sweep->request->settings.tuning;
  double points = (gpu ? 0.45 : 1) * (double)count_combinations(&tunable->space); /* pruned */
  if (settings->limits.budget) points = fmin(points, (double)settings->limits.budget);
  const double ranges = !sweep->counters.profiler          ? 0
                        : settings->counted == COUNTED_ALL ? points
                                                           : fmin(points, 40);
  const double trials = settings->trials.samples
                            ? points * (2 + settings->trials.samples)
                            : points + 6 * fmin(points, (double)settings->leaders);
  return trials * fmax(3e-4, 3 * tunable->bytes / bytes_per_s) + 0.025 * ranges;
}

static latune_status outline(const struct builtin_sweep *sweep, const struct operation_case *c,
                             struct builtin *builtin) {
  const struct builtin_request *request = sweep->request;
  return builtin_outline(sweep->device, c, &request->choices, request->settings.cold,
                         request->objective, builtin);
}

static latune_status plan_job(const struct builtin_sweep *sweep, const struct operation_case *c,
                              struct case_job *job) {
  latune_status status;
  struct builtin builtin;
  const struct case_cost cost = case_cost(c);
  CHECK(outline(sweep, c, &builtin));
  *job = (struct case_job){.c = *c,
                           .points = count_combinations(&builtin.tunable.space),
                           .memory_bytes = cost.footprint_bytes + cost.written_bytes,
                           .seconds = estimate_seconds(sweep, &builtin.tunable)};
  CHECK(key_copy(&builtin.tunable.key, &job->key));
done:
  builtin_free(&builtin);
  return status;
}

latune_status builtin_sweep_open(struct device *device, const struct builtin_request *request,
                                 struct builtin_sweep *sweep) {
  *sweep = (struct builtin_sweep){.device = device, .request = request};
  TRY(counters_open(device, &request->settings.metrics, &sweep->counters));
  TRY(copy_bandwidth(device, &sweep->copy_gbytes_per_s));
  TRY(timer_open(device, request->settings.cold, &sweep->timer));
  TRY(NEW(sweep->jobs, request->cases.count));
  for (; sweep->job_count < request->cases.count; sweep->job_count++)
    TRY(plan_job(sweep, &request->cases.items[sweep->job_count], &sweep->jobs[sweep->job_count]));
  return LATUNE_OK;
}

void builtin_sweep_close(struct builtin_sweep *sweep) {
  for (size_t i = 0; i < sweep->job_count; i++) key_free(&sweep->jobs[i].key);
  free(sweep->jobs);
  timer_close(&sweep->timer);
  counters_close(&sweep->counters);
}

latune_status builtin_sweep_check_memory(const struct builtin_sweep *sweep) {
  struct device *device = sweep->device;
  const size_t available = device->backend->free_bytes(device);
  for (const struct case_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
    char name[256];
    /* A GPU's snapshot can go to the host; the CPU's has nowhere else to go. */
    const size_t needed =
        device_is_gpu(device) ? case_cost(&job->c).footprint_bytes : job->memory_bytes;
    if (needed > available)
      return FAIL(LATUNE_ERROR_MEMORY,
                  "%s needs %zu MiB of memory and %s has %zu MiB free; use a smaller volume or a "
                  "lower precision",
                  key_format(&job->key, name, sizeof name), needed >> 20, device->model.name,
                  available >> 20);
  }
  return LATUNE_OK;
}

/* The source hashes so far. Cases that differ only in their lattice have the same. */
struct source_hashes {
  struct {
    struct operation_case c;
    uint64_t hash;
  } * items;
  size_t count;
};

static latune_status source_hashes_find(struct source_hashes *hashes, const struct device *device,
                                        const struct operation_case *c, uint64_t *hash) {
  struct operation_case any_volume = *c;
  size_t i = 0;
  any_volume.lattice = (struct lattice){0};
  while (i < hashes->count && memcmp(&hashes->items[i].c, &any_volume, sizeof *c) != 0) i++;
  if (i == hashes->count) {
    TRY(GROW(hashes->items, hashes->count));
    hashes->items[i].c = any_volume, hashes->items[i].hash = case_source_hash(device, c);
    hashes->count++;
  }
  *hash = hashes->items[i].hash;
  return LATUNE_OK;
}

static latune_status find_finished(struct builtin_sweep *sweep, struct db *db, struct case_job *job,
                                   struct source_hashes *hashes) {
  latune_status status;
  struct builtin builtin;
  CHECK(outline(sweep, &job->c, &builtin));
  CHECK(source_hashes_find(hashes, sweep->device, &job->c, &builtin.tunable.source_hash));
  CHECK(sweep_find_finished(&sweep->request->settings, &builtin.tunable, db,
                            sweep->counters.profiler, &job->finished, NULL));
done:
  builtin_free(&builtin);
  return status;
}

latune_status builtin_sweep_find_finished(struct builtin_sweep *sweep, struct db *db) {
  latune_status status = LATUNE_OK;
  struct source_hashes hashes = {0};
  for (size_t i = 0; i < sweep->job_count && status == LATUNE_OK; i++)
    status = find_finished(sweep, db, &sweep->jobs[i], &hashes);
  free(hashes.items);
  return status;
}

latune_status builtin_sweep_compile(struct builtin_sweep *sweep) {
  struct operation_case *cases;
  size_t count = 0;
  TRY(NEW(cases, sweep->job_count));
  for (size_t i = 0; i < sweep->job_count; i++)
    if (!sweep->jobs[i].finished) cases[count++] = sweep->jobs[i].c;
  const latune_status status =
      cases_precompile(sweep->device, cases, count, &sweep->request->choices.codes);
  free(cases);
  return status;
}

latune_status builtin_sweep_tune(struct builtin_sweep *sweep, const struct case_job *job,
                                 struct db *db, struct progress progress,
                                 struct sweep_result *result) {
  latune_status status;
  struct sweep_settings settings = sweep->request->settings;
  struct builtin builtin;
  struct tunable *tunable = &builtin.tunable;
  struct workload workload = {0};
  struct run_list checkpoints = {0};
  struct local_runner local;
  settings.tuning.progress = progress;
  *result = (struct sweep_result){0};
  CHECK(outline(sweep, &job->c, &builtin));
  tunable->source_hash = case_source_hash(sweep->device, &job->c);
  CHECK(workload_create(sweep->device, &job->c, LAYOUT_PLAIN, &workload));
  builtin_bind(&builtin, &workload.call);
  CHECK(tunable->methods->list_points(tunable));
  CHECK(sweep_list_checkpoints(tunable, db, &checkpoints));
  local_runner_make(tunable, &builtin.rig, &sweep->timer, &sweep->counters, settings.host_snapshot,
                    &local);
  CHECK(sweep_key(&settings,
                  (struct sweep_job){&local.runner, sweep->copy_gbytes_per_s, &checkpoints, NULL},
                  db, result));
done:
  run_list_free(&checkpoints);
  workload_destroy(&workload);
  builtin_free(&builtin);
  return status;
}
