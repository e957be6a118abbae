/* From timed variants of a kernel's code to the words of the advice, with made-up times. */
#include "advise/shortlist.h"
#include "cli/advise/output.h"
#include "tests/support/support.h"

#include <json.h>

static struct variants variants = {
    {{.name = "restrict"},
     {.name = "maxnreg_128"},
     {.name = "restrict_maxnreg_128"},
     {.name = "maxnreg_32"},
     {.name = "restrict_maxnreg_32"}},
    {{true, 0, 0}, {false, 128, 0}, {true, 128, 0}, {false, 32, 0}, {true, 32, 0}},
    5};

/* At the present block: for each variant, and last for the program's code. 0 is a wrong output. */
static const double *times_us;

/* Of a replay after the race. */
static double slowdown = 1;

/* The other block takes half the time. */
static latune_status measure(struct runner *runner, enum trial_step step, struct trial *trial,
                             double *time_us) {
  const struct space *space = &runner->tunable->space;
  assert_int_equal(step, STEP_SCREEN);
  *time_us = times_us[variants_find_name(&variants, space_value(space, trial->point, 1)->label)];
  trial->time_us = *time_us / (space_value(space, trial->point, 0)->number == 256 ? 1 : 2);
  trial->time_us = 2 + (trial->time_us - 2) * slowdown;
  trial->status = *time_us > 0 ? TRIAL_OK : TRIAL_WRONG;
  return LATUNE_OK;
}

static const struct runner_methods methods = {.measure = measure};
static struct replay replay;
static struct runner runner = {&methods, .tunable = &replay.kernel.tunable};

static size_t add_point(struct space *space, const char *block, const char *code) {
  uint16_t indices[2];
  if (!space->knob_count) {
    assert_ok(space_add_knob(space, "BLOCK_X", KNOB_BLOCK));
    assert_ok(space_add_knob(space, CODE_KNOB, KNOB_USER));
  }
  assert_ok(knob_intern(&space->knobs[0], block, &indices[0]));
  assert_ok(knob_intern(&space->knobs[1], code, &indices[1]));
  assert_ok(space_add_point(space, indices));
  return space->point_count - 1;
}

static void open_replay(const double *times) {
  times_us = times, replay.testbed.runner = &runner;
  space_free(&replay.kernel.tunable.space);
  add_point(&replay.kernel.tunable.space, "256", "\"own\"");
}

static void assert_listed(const double *times, double seconds, size_t right, const char *expected) {
  struct words names = {0};
  struct code_findings findings = {0};
  char *list;
  open_replay(times);
  assert_ok(shortlist_variants(&replay, &variants, seconds, &names, &findings));
  assert_ok(words_join(&names, " ", &list));
  assert_string_equal(list, expected);
  assert_int_equal(findings.tried, right);
  assert_int_equal(!findings.untried, right > 0);
  code_findings_free(&findings);
  free(list);
  words_free(&names);
}

static void the_fastest_right_variants_are_listed(void **state) {
  (void)state;
  assert_listed((double[]){50, 90, 20, 95, 0, 100}, 60, 4,
                "restrict_maxnreg_128 restrict maxnreg_128");
  assert_listed((double[]){50, 100, 49.8, 120, 120, 100}, 60, 5, "restrict restrict_maxnreg_128");
  assert_listed((double[]){100, 99, 99, 120, 120, 100}, 60, 5, "restrict");
  assert_listed((double[]){110, 99, 99, 120, 120, 100}, 60, 5, "");
  assert_listed((double[]){50, 90, 20, 95, 0, 100}, 0, 1, "restrict");
  assert_listed((double[]){0, 0, 0, 0, 0, 100}, 60, 0, "");
}

static struct recorded_kernel kernel;

/* The events cost 2 us. */
static void make_advice_at(double later_slowdown, const double *times, const char *block,
                           const char *code, struct advice *advice) {
  struct trial *trial;
  double unused;
  *advice =
      (struct advice){&kernel, .code.read_only = {{{1, 0, 1, false}, {2, 8, 2, false}}, 2, false}};
  signature_free(&kernel.signature);
  assert_ok(signature_read("_Z4sumsPfPKf5views", &kernel.signature));
  open_replay(times);
  add_point(&replay.kernel.tunable.space, block, code);
  add_point(&advice->run.space, "256", "\"own\"");
  add_point(&advice->run.space, block, code);
  for (size_t point = 0; point < 2; point++) {
    assert_ok(run_add_trial(&advice->run, point, &trial));
    measure(&runner, STEP_SCREEN, trial, &unused);
    trial->samples = 9, trial->spread_us = 0, trial->code.registers = point ? 56 : 32;
    trial->block = (unsigned)space_value(&advice->run.space, point, 0)->number, trial->grid = 100;
  }
  advice->run.winner = 1;
  advice->gain = gain_between(&advice->run.trials[0], &advice->run.trials[1], 2);
  advice->program_gain = 1;
  parts_find(&advice->run, &variants, &advice->parts);
  slowdown = later_slowdown;
  assert_ok(parts_weigh(&replay, &variants, 1, &advice->gain, &advice->parts));
  slowdown = 1;
}

static void make_advice(const double *times, const char *block, const char *code,
                        struct advice *advice) {
  make_advice_at(1, times, block, code, advice);
}

static char *printed(latune_status (*print)(FILE *, const struct advice_list *),
                     const struct advice *advice) {
  const struct recording recording = {.kernels = &kernel, .kernel_count = 1};
  struct text_builder builder;
  char *text;
  assert_ok(builder_open(&builder));
  assert_ok(print(builder.file, &(struct advice_list){&recording, advice, .count = 1}));
  assert_ok(builder_finish(&builder, &text));
  return text;
}

static void assert_says(const struct advice *advice, const char *part) {
  char *text = printed(print_advice, advice);
  require(strstr(text, part), "'%s' is not in:\n%s", part, text);
  free(text);
}

static void assert_member(const struct advice *advice, const char *name, const char *expected) {
  char *text = printed(print_advice_json, advice);
  json_object *whole = json_tokener_parse(text),
              *own = json_object_array_get_idx(json_object_object_get(whole, "kernels"), 0);
  assert_string_equal(
      json_object_to_json_string_ext(json_object_object_get(own, name), JSON_C_TO_STRING_PLAIN),
      expected);
  json_object_put(whole);
  free(text);
}

static void each_part_is_told_with_its_gain(void **state) {
  struct advice advice;
  (void)state;
  make_advice((double[]){44, 0, 14, 0, 0, 204}, "128", "\"restrict_maxnreg_128\"", &advice);
  assert_says(&advice, "Other code with another launch is 40.40 ");
  assert_says(&advice,
              " 2.02x  Use the better launch.\n     5.00x  Make these read-only, provided");
  assert_says(&advice, "parameter 2, float const*: mark it const __restrict__\n");
  assert_says(&advice, "parameter 3, the pointer at its byte 8: read through it with __ldg\n");
  assert_says(&advice, " 4.00x  Put __maxnreg__(128) before the kernel's name. It then has 56 ");
  assert_member(&advice, "gains", "{\"launch\":2.02,\"read_only\":5,\"registers\":4}");
  assert_member(&advice, "read_only", "[{\"parameter\":2},{\"parameter\":3,\"byte\":8}]");
  assert_member(&advice, "attribute", "\"__maxnreg__(128)\"");
  advice.parts.edit = (struct ptx_edit){.blocks = 2}, advice.code.bounded_threads = 256;
  assert_says(&advice, "Put __launch_bounds__(256, 2) in place of its launch bounds.");
  advice_free(&advice);
}

static void a_part_that_fails_alone_shares_the_next_ones_gain(void **state) {
  struct advice advice;
  (void)state;
  make_advice((double[]){0, 0, 52, 0, 0, 102}, "256", "\"restrict_maxnreg_128\"", &advice);
  assert_says(&advice, "Other code is 2.00 ");
  assert_member(&advice, "gains", "{\"read_only\":null,\"registers\":2}");
  advice_free(&advice);
}

static void the_parts_hold_if_all_launches_have_become_faster(void **state) {
  struct advice advice;
  (void)state;
  make_advice_at(0.5, (double[]){104, 0, 0, 0, 0, 204}, "128", "\"restrict\"", &advice);
  assert_member(&advice, "gains", "{\"launch\":2.02,\"read_only\":2}");
  advice_free(&advice);
}

static void code_that_adds_next_to_nothing_to_a_launch_is_left_out(void **state) {
  struct advice advice;
  (void)state;
  make_advice((double[]){200, 0, 0, 0, 0, 204}, "128", "\"restrict\"", &advice);
  assert_says(&advice, "Another launch is 2.02 ");
  assert_member(&advice, "gains", "{\"launch\":2.02}");
  assert_member(&advice, "read_only", "null");
  advice_free(&advice);
}

static void an_advised_limit_lets_the_advised_block_launch(void **state) {
  struct advice advice;
  (void)state;
  make_advice((double[]){0, 50, 0, 0, 0, 100}, "1024", "\"maxnreg_128\"", &advice);
  assert_member(&advice, "attribute", "\"__maxnreg__(64)\"");
  assert_member(&advice, "read_only", "null");
  advice_free(&advice);
}

static void set_counters(struct advice *advice, const double percents[5]) {
  struct run *run = &advice->run;
  free(run->metrics), run->metrics = NULL, run->metric_count = 0;
  words_free(&run->metric_names);
  assert_ok(words_split(&run->metric_names,
                        BOTTLENECK_METRICS ",sm__throughput.avg.pct_of_peak_sustained_elapsed,"
                                           "sm__warps_active.avg.pct_of_peak_sustained_active",
                        ","));
  for (size_t i = 0; i < 5; i++) assert_ok(run_add_metric(run, 0, i, percents[i]));
  advice->bottleneck = bottleneck_of(run, advice->gain.present_us);
}

static void with_nothing_to_gain_the_limit_is_told(void **state) {
  struct advice advice;
  (void)state;
  make_advice((double[]){100, 0, 0, 0, 0, 100}, "256", "\"restrict\"", &advice);
  advice.code.tried = 5;
  set_counters(&advice, (double[]){91, 70, 20, 10, 80});
  assert_says(&advice, "and 5 variants of its code");
  assert_says(&advice, "limited by DRAM throughput, and runs at 91% of that peak.");
  assert_member(&advice, "limited_by",
                "{\"kind\":\"throughput\",\"unit\":\"DRAM\",\"percent\":91}");
  set_counters(&advice, (double[]){10, 20, 30, 25, 12});
  assert_says(&advice,
              "latency: its busiest unit, L1, runs at 30% of its peak, with 12% occupancy");
  advice.run.model.processors = 132;
  set_counters(&advice, (double[]){10, 20, 30, 35, 12});
  assert_says(&advice, "fewer blocks than the GPU has SMs: its busiest unit, SM,");
  assert_int_equal(bottleneck_of(&advice.run, 2).kind, BOTTLENECK_START);
  set_counters(&advice, (double[]){NAN, 20, 30, 35, 12});
  assert_member(&advice, "limited_by", "null");
  assert_ok(text_set(&advice.code.untried, "it has no PTX"));
  assert_says(&advice, "  No other code was tried: it has no PTX.\n");
  advice_free(&advice);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fastest_right_variants_are_listed),
      cmocka_unit_test(each_part_is_told_with_its_gain),
      cmocka_unit_test(a_part_that_fails_alone_shares_the_next_ones_gain),
      cmocka_unit_test(the_parts_hold_if_all_launches_have_become_faster),
      cmocka_unit_test(code_that_adds_next_to_nothing_to_a_launch_is_left_out),
      cmocka_unit_test(an_advised_limit_lets_the_advised_block_launch),
      cmocka_unit_test(with_nothing_to_gain_the_limit_is_told)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
