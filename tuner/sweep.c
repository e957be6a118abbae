#include "tuner/sweep.h"

#include "kernels/workload.h"
#include "tuner/measure/bandwidth.h"

#include <math.h>

/* A trial costs a few launches (restoring, warming up, poor candidates), or else its batch. */
static double estimate_seconds(const struct sweep *sweep, const struct tunable *tunable) {
  const bool gpu = device_is_gpu(sweep->device);
  const double bytes_per_s =
      gpu ? 1e9 * sweep->copy_gbytes_per_s : 3e8 * sweep->device->model.processors;
  const struct tune_settings *settings = &sweep->request->tuning;
  double points = gpu ? 0.45 : 1; /* the share that pruning leaves */
  for (size_t i = 0; i < tunable->space.knob_count; i++)
    points *= (double)tunable->space.knobs[i].searched;
  if (settings->budget) points = fmin(points, (double)settings->budget);
  const double ranges = !sweep->counters.profiler ? 0
                        : sweep->counters.for_all ? points
                                                  : fmin(points, 40);
  const double trials = settings->samples ? points * (2 + settings->samples)
                                          : points + 6 * fmin(points, (double)settings->leaders);
  return trials * fmax(3e-4, 3 * tunable->bytes / bytes_per_s) + 0.025 * ranges;
}

static latune_status plan_job(const struct sweep *sweep, const struct kernel_case *c,
                              struct sweep_job *job) {
  latune_status status;
  struct builtin builtin;
  const struct case_cost cost = case_cost(c);
  CHECK(
      builtin_describe(sweep->device, c, &sweep->request->choices, sweep->request->cold, &builtin));
  *job = (struct sweep_job){.c = *c,
                            .memory_bytes = cost.footprint_bytes + cost.written_bytes,
                            .seconds = estimate_seconds(sweep, &builtin.tunable)};
  CHECK(key_copy(&builtin.tunable.key, &job->key));
done:
  builtin_free(&builtin);
  return status;
}

latune_status sweep_open(struct device *device, const struct sweep_request *request,
                         struct sweep *sweep) {
  *sweep = (struct sweep){.device = device, .request = request};
  TRY(counters_open(device, &request->metrics, request->metrics_for_all, &sweep->counters));
  TRY(copy_bandwidth(device, &sweep->copy_gbytes_per_s));
  TRY(timer_open(device, request->cold, &sweep->timer));
  TRY(NEW(sweep->jobs, request->cases.count));
  for (; sweep->job_count < request->cases.count; sweep->job_count++)
    TRY(plan_job(sweep, &request->cases.items[sweep->job_count], &sweep->jobs[sweep->job_count]));
  return LATUNE_OK;
}

void sweep_close(struct sweep *sweep) {
  for (size_t i = 0; i < sweep->job_count; i++) key_free(&sweep->jobs[i].key);
  free(sweep->jobs);
  timer_close(&sweep->timer);
  counters_close(&sweep->counters);
}

latune_status sweep_check_memory(const struct sweep *sweep) {
  struct device *device = sweep->device;
  const size_t available = device->backend->free_bytes(device);
  for (const struct sweep_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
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

struct coverage {
  const struct sweep *sweep;
  const struct space *wanted;
  bool covered;
};

static latune_status compare_coverage(void *context, const struct run *run) {
  struct coverage *coverage = context;
  const struct counters *counters = &coverage->sweep->counters;
  const size_t budget = coverage->sweep->request->tuning.budget;
  /* A budget spent on a wider space is spread thinner, so it counts only for the same space. */
  const bool enough = run_is_complete(run) || (budget && run->evaluated >= budget &&
                                               space_includes(coverage->wanted, &run->space));
  bool counted = !counters->for_all || run->metrics_for_all;
  for (size_t i = 0; counters->profiler && i < counters->names->count; i++)
    counted &= words_contain(&run->metric_names, counters->names->items[i]);
  coverage->covered |= enough && run->samples >= coverage->sweep->request->tuning.samples &&
                       counted && space_includes(&run->space, coverage->wanted);
  return LATUNE_OK;
}

latune_status sweep_is_finished(const struct sweep *sweep, const struct tunable *tunable,
                                struct db *db, bool *finished) {
  struct coverage coverage = {sweep, &tunable->space, false};
  if (!sweep->request->retune)
    TRY(db_each_search(db, &tunable->key, tunable->source_hash, compare_coverage, &coverage));
  *finished = coverage.covered;
  return LATUNE_OK;
}

latune_status sweep_find_finished(struct sweep *sweep, struct db *db) {
  for (struct sweep_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
    struct builtin builtin;
    latune_status status = builtin_describe(sweep->device, &job->c, &sweep->request->choices,
                                            sweep->request->cold, &builtin);
    if (status == LATUNE_OK)
      status = sweep_is_finished(sweep, &builtin.tunable, db, &job->finished);
    builtin_free(&builtin);
    TRY(status);
  }
  return LATUNE_OK;
}

latune_status sweep_compile(struct sweep *sweep) {
  struct kernel_case *cases;
  size_t count = 0;
  TRY(NEW(cases, sweep->job_count));
  for (size_t i = 0; i < sweep->job_count; i++)
    if (!sweep->jobs[i].finished) cases[count++] = sweep->jobs[i].c;
  const latune_status status =
      cases_precompile(sweep->device, cases, count, &sweep->request->choices.codes);
  free(cases);
  return status;
}

struct fault_store {
  const struct sweep *sweep;
  struct db *db;
};

static latune_status store_fault(void *context, const struct run *fault) {
  const struct fault_store *store = context;
  const struct fault_handler *after = &store->sweep->after_fault;
  TRY(db_add_run(store->db, fault));
  return after->call ? after->call(after->context, fault) : LATUNE_OK;
}

latune_status sweep_tune_tunable(struct sweep *sweep, struct tunable *tunable, struct db *db,
                                 struct progress progress, struct run *run) {
  latune_status status;
  struct words known = {0}, faults = {0};
  struct fault_store store = {sweep, db};
  struct sources sources = {0};
  struct tune_settings settings = sweep->request->tuning;
  settings.known = &known;
  settings.faults = &faults;
  settings.on_fault = (struct fault_handler){store_fault, &store};
  settings.sources = &sources;
  settings.counters = &sweep->counters;
  settings.progress = progress;
  *run = (struct run){0};
  CHECK(db_faults(db, &tunable->key, tunable->source_hash, &faults));
  CHECK(db_known_winners(db, &tunable->key, &known));
  if (sweep->request->transfer) CHECK(sources_load(db, &tunable->key, &sources));
  CHECK(tune(tunable, &sweep->timer, &settings, run));
  run->copy_gbytes_per_s = sweep->copy_gbytes_per_s;
  CHECK(db_add_run(db, run));
done:
  sources_free(&sources);
  words_free(&faults);
  words_free(&known);
  return status;
}

latune_status sweep_tune(struct sweep *sweep, const struct sweep_job *job, struct db *db,
                         struct progress progress, struct run *run) {
  latune_status status;
  struct builtin builtin;
  struct workload workload = {0};
  *run = (struct run){0};
  CHECK(builtin_describe(sweep->device, &job->c, &sweep->request->choices, sweep->request->cold,
                         &builtin));
  CHECK(workload_create(sweep->device, &job->c, LAYOUT_PLAIN, &workload));
  CHECK(builtin_bind(&builtin, &workload.call));
  CHECK(sweep_tune_tunable(sweep, &builtin.tunable, db, progress, run));
done:
  workload_destroy(&workload);
  builtin_free(&builtin);
  return status;
}
