#include "tests/support/summing.h"

#include "api/context.h"

extern const struct embedded_file test_files[];

static const char *source_name(void) { return device_is_gpu(device) ? "sum.cu" : "sum.c"; }

void plant(int u, const char *fault, const char *when) {
  char path[32];
  snprintf(path, sizeof path, "planted_%d.h", u);
  write_file(path, "#define FAULT %s\n#define WHEN (%s)\n", fault, when);
}

void write_sum_source(void) {
  write_file(source_name(), "%s", embedded_text(test_files, "tests/support/synthetic_sum.cuh"));
  for (int u = 1; u <= 8; u *= 2) plant(u, "NONE", "0");
}

latune_kernel_options sum_options(size_t volume) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "sum", options.source_file = source_name(), options.problem[0] = volume;
  options.knobs = "U=1,2,4,8", options.block_size = "32";
  return options;
}

void summing_fill(struct summing *summing, int value) {
  struct sum_memory host = {{11, 12, 13, 14}, 0, {15, 16, 17}, {0}};
  for (int i = 0; i < SUM_VALUES; i++) host.values[i] = value;
  assert_ok(device_copy_now(device, summing->memory, &host, sizeof host));
}

void summing_open(struct summing *summing, latune_policy policy, latune_kernel_options options) {
  *summing = (struct summing){.context = open_context(policy)};
  summing->context->runtime.tuning_seconds = 60;
  summing->context->runtime.deadline_seconds = 0.25;
  assert_ok(device->backend->allocate(device, sizeof *summing->memory, (void **)&summing->memory));
  summing->arguments[0] = (latune_argument){&summing->memory->total, sizeof(int), LATUNE_OUT};
  summing->arguments[1] =
      (latune_argument){summing->memory->values, SUM_VALUES * sizeof(int), LATUNE_IN};
  summing->arguments[2] = (latune_argument){&summing->count, sizeof(int), LATUNE_VALUE};
  summing->arguments[3] = (latune_argument){&summing->step, sizeof(int), LATUNE_VALUE};
  summing_fill(summing, 1);
  assert_ok(latune_kernel_create(summing->context, &options, &summing->kernel));
}

void summing_close(struct summing *summing) {
  latune_close(summing->context);
  device->backend->release(device, summing->memory);
}

static int u_of(const char *params) { return (int)strtol(strstr(params, "\"U\":") + 4, NULL, 10); }

int summing_launch(struct summing *summing, int count) {
  struct sum_memory expected, got;
  assert_ok(device_copy_now(device, &expected, summing->memory, sizeof expected));
  expected.total = count * expected.values[0];
  summing->count = count;
  assert_ok(latune_kernel_launch(summing->context, summing->kernel, summing->arguments, 4));
  assert_ok(device_copy_now(device, &got, summing->memory, sizeof got));
  require(memcmp(&got, &expected, sizeof got) == 0,
          "with %s, %d values gave %d, or other memory changed", info_of(summing->context).params,
          count, got.total);
  return u_of(info_of(summing->context).params);
}

int sum_once(latune_policy policy, size_t volume, int count, latune_info *info) {
  struct summing summing;
  summing_open(&summing, policy, sum_options(volume));
  const int u = summing_launch(&summing, count);
  if (info) *info = info_of(summing.context);
  summing_close(&summing);
  return u;
}

int sweep_sum(size_t volume, int count, const char *knobs, unsigned flags) {
  latune_kernel_options options = sum_options(volume);
  latune_tune_options tuning = LATUNE_TUNE_OPTIONS_INIT;
  latune_summary summary = LATUNE_SUMMARY_INIT;
  latune_trial winner = LATUNE_TRIAL_INIT;
  latune_result *result;
  struct summing summing;
  char scalar[32];
  snprintf(scalar, sizeof scalar, "int:%d", count);
  options.arguments = (const char *[]){"out:int:1", "in:int:512:fill=i+1", scalar, "int:0", NULL};
  if (knobs) options.knobs = knobs;
  tuning.flags = flags;
  summing_open(&summing, LATUNE_POLICY_ERROR, options);
  assert_ok(latune_tune(summing.context, summing.kernel, &tuning, &result));
  summing_close(&summing);
  assert_ok(latune_result_summary(result, &summary));
  assert_ok(latune_result_trial(result, summary.winner, &winner));
  const int u = u_of(winner.params);
  latune_result_destroy(result);
  return u;
}
