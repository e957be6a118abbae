/* Counters' names on chips that are not there, from CUPTI's own tables. */
#include "core/base/words.h"
#include "core/device/cuda/library.h"
#include "core/device/metrics.h"
#include "tests/support/support.h"
#include "tuner/measure/cupti/selection.h"

#include <cuda.h>

static struct cupti_host host;

static latune_status select_for(const char *chip, const char *list,
                                struct counter_selection *selection) {
  struct words wanted = {0};
  size_t bytes = 0;
  host.chip = chip;
  assert_int_equal(cupti_host_open(&host), CUPTI_SUCCESS);
  assert_ok(metrics_parse(list, &wanted));
  const latune_status status = counters_select(&host, &wanted, selection);
  if (status == LATUNE_OK) assert_int_equal(cupti_host_config(&host, NULL, &bytes), CUPTI_SUCCESS);
  cupti_host_close(&host);
  words_free(&wanted);
  return status;
}

static void every_generation_has_all_the_default_counters(void **state) {
  (void)state;
  const char *const chips[][2] = {{"GA100", "dram__bytes_read.sum"},
                                  {"GH100", "dram__bytes_read.sum"},
                                  {"GB202", "dram__bytes_op_read.sum"}};
  for (size_t i = 0; i < COUNT_OF(chips); i++) {
    struct counter_selection selection = {0};
    assert_ok(select_for(chips[i][0], "default", &selection));
    assert_int_equal(selection.missing.count, 0);
    assert_int_equal(selection.spellings.count, 8);
    assert_string_equal(selection.spellings.items[0], chips[i][1]);
    counter_selection_free(&selection);
  }
}

/* This chip shares the processor's memory, and so has no DRAM counters. */
static void a_missing_counter_costs_only_itself(void **state) {
  (void)state;
  struct counter_selection selection = {0};
  assert_ok(select_for("GA10B", "lts__t_bytes.sum,dram__bytes_read.sum,smsp__inst_executed.sum",
                       &selection));
  assert_int_equal(selection.missing.count, 1);
  assert_true(selection.spellings.count == 2 && selection.places[0] == 0 &&
              selection.places[1] == 2);
  counter_selection_free(&selection);
  REFUSED(select_for("GH100", "dram__bytes_raed.sum", &selection), "did you mean");
  counter_selection_free(&selection);
}

int main(void) {
  static const struct library_symbol symbols[] = {
#define X(name) {"cuptiProfilerHost" #name, offsetof(struct cupti_host, name)},
    CUPTI_HOST_FUNCTIONS(X)
#undef X
  };
  char path[512];
  snprintf(path, sizeof path, "%s/libcupti.so.%d", LATUNE_CUPTI_DIRECTORY, CUDA_VERSION / 1000);
  if (library_load_path(path, symbols, COUNT_OF(symbols), &host) != LATUNE_OK) {
    printf("skipped: %s\n", error_message());
    return EXIT_SKIPPED;
  }
  host.chip = "GH100";
  if (cupti_host_open(&host) != CUPTI_SUCCESS) {
    puts("skipped: CUPTI does not open here");
    return EXIT_SKIPPED;
  }
  cupti_host_close(&host);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_generation_has_all_the_default_counters),
      cmocka_unit_test(a_missing_counter_costs_only_itself)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
