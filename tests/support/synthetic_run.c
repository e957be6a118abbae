#include "tests/support/synthetic_run.h"

#include "core/base/words.h"
#include "core/types/space_json.h"
#include "tests/support/support.h"

struct run synthetic_run(const char *kernel, const char *measured_at, double time_us) {
  static const char *const points[] = {"{\"block\":32}", "{\"block\":64}", "{\"block\":96}"};
  struct run run;
  assert_ok(run_begin(&run));
  snprintf(run.measured_at, sizeof run.measured_at, "%s", measured_at);
  run.model =
      (struct device_model){.name = "synthetic device", .arch = "synthetic", .processors = 7};
  assert_ok(key_make(run.model.name, kernel, "4x4x4x4", "single", "", &run.key));
  assert_ok(space_add_knob(&run.space, "block", KNOB_BLOCK));
  for (size_t i = 0; i < COUNT_OF(points); i++) {
    struct trial *trial;
    size_t point;
    assert_ok(space_adopt(&run.space, points[i], &point));
    assert_ok(run_add_trial(&run, point, &trial));
    trial->status = i == 2 ? TRIAL_LAUNCH_FAILED : TRIAL_OK;
    if (i < 2) trial->time_us = time_us * (double)(2 - i), trial->samples = 9;
  }
  run.evaluated = run.space.searched = run.space.knobs[0].searched = COUNT_OF(points);
  run.default_trial = 0;
  run.winner = 1;
  run.bytes = 6000;
  run.source_hash = UINT64_MAX - 1;
  assert_ok(words_add(&run.metric_names, "synthetic__counter"));
  assert_ok(run_add_metric(&run, 1, 0, 12.5));
  return run;
}
