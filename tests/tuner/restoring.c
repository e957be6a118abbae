/* Tuning a built-in kernel leaves its fields as they were. */
#include "api/builtin/tunable.h"
#include "core/base/words.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tests/support/support.h"
#include "tuner/measure/local_runner.h"
#include "tuner/tune/tune.h"

struct trial_run {
  bool cold, host_snapshot, restoring_off;
};

static const struct device_backend *real_backend;
static const struct workload *protected;

/* Restoring is switched off by dropping every copy into a field. */
static latune_status copy_unless_restoring(struct device *on, void *to, const void *from,
                                           size_t bytes) {
  for (int f = 0; f < MAX_FIELDS; f++)
    if (protected->fields[f] && to == protected->fields[f]->storage.records.data) return LATUNE_OK;
  return real_backend->copy(on, to, from, bytes);
}

static uint64_t all_bits(const struct workload *workload) {
  uint64_t hash = 0;
  for (int f = 0; f < MAX_FIELDS; f++)
    if (workload->fields[f]) hash = 31 * hash + field_checksum(workload->fields[f]);
  return hash;
}

static bool tuning_keeps_the_bits(const struct operation_case *c, struct trial_run how) {
  struct tune_settings settings = {.limits = {.budget = 12, .seed = 1}, .leaders = 4};
  struct device_backend broken = *(real_backend = device->backend);
  struct workload workload;
  struct builtin builtin;
  struct timer timer;
  struct local_runner local;
  struct run run;
  broken.copy = copy_unless_restoring;
  assert_ok(strategy_find("random", NULL, &settings.strategy));
  assert_ok(workload_create(device, c, LAYOUT_AWKWARD, &workload));
  assert_ok(builtin_describe(device, c, &(struct launch_choices){0}, how.cold, NULL, &builtin));
  builtin_bind(&builtin, &workload.call);
  assert_ok(builtin.tunable.methods->list_points(&builtin.tunable));
  assert_ok(timer_open(device, how.cold, &timer));
  const uint64_t before = all_bits(&workload);
  if (how.restoring_off) protected = &workload, device->backend = &broken;
  local_runner_make(&builtin.tunable, &builtin.rig, &timer, NULL, how.host_snapshot, &local);
  const latune_status status = tune(&local.runner, &settings, &run);
  device->backend = real_backend;
  protected = NULL;
  assert_ok(status);
  for (size_t i = 0; i < run.trial_count && !how.restoring_off; i++)
    assert_int_equal(run.trials[i].status, TRIAL_OK);
  const bool kept = all_bits(&workload) == before;
  run_free(&run);
  timer_close(&timer);
  builtin_free(&builtin);
  workload_destroy(&workload);
  return kept;
}

static void check_cases(const char *kernel_list, struct trial_run how) {
  struct case_list cases = test_cases(kernel_list, "6x2x4x2",
                                      "spin=wilson,parity=one,y_precision=same,recon=12,dagger=0");
  assert_ok(cases_precompile(device, cases.items, cases.count, &(struct words){0}));
  for (size_t i = 0; i < (how.cold ? 1 : cases.count); i++)
    assert_int_equal(tuning_keeps_the_bits(&cases.items[i], how), !how.restoring_off);
  free(cases.items);
}

static void every_field_keeps_its_bits(void **state) {
  (void)state;
  check_cases("copy,axpy_zpbx,axpy_norm,wilson_dslash", (struct trial_run){0});
}

static void so_it_does_with_a_host_snapshot_or_a_cold_cache(void **state) {
  (void)state;
  check_cases("axpy_zpbx", (struct trial_run){.host_snapshot = true});
  check_cases("axpy_norm", (struct trial_run){.cold = true});
}

static void and_none_does_with_restoring_switched_off(void **state) {
  (void)state;
  check_cases("copy,axpy_zpbx,axpy_norm,wilson_dslash", (struct trial_run){.restoring_off = true});
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_field_keeps_its_bits),
      cmocka_unit_test(so_it_does_with_a_host_snapshot_or_a_cold_cache),
      cmocka_unit_test(and_none_does_with_restoring_switched_off)};
  return RUN_ON_DEVICE(tests);
}
