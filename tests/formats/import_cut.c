/* A file may end at any byte, if its writer was killed. */
#include "formats/formats.h"
#include "tests/support/support.h"

static void ignore(latune_log_level level, const char *message, void *data) {
  (void)level, (void)message, (void)data;
}

/* Each of the synthetic rows ends at a `|`, which is taken out. */
static void check_every_length(const char *marked) {
  const struct import_labels labels = {.device = "synthetic A100", .kernel = "k", .volume = "1"};
  char text[1024];
  size_t bytes = 0, whole_rows = 0;
  for (const char *at = marked; *at; at++) {
    struct import import;
    if (*at == '|') continue;
    text[bytes++] = *at;
    whole_rows += at[1] == '|';
    const latune_status status =
        import_text(text, bytes, &labels, &(struct logger){ignore, NULL}, &import);
    require((status == LATUNE_OK) == (whole_rows > 0), "%.*s: %s", (int)bytes, text,
            error_message());
    if (whole_rows) {
      assert_int_equal(import.run.trial_count, whole_rows);
      assert_int_equal(import.run.narrowed, at[1] != '\0');
      assert_true(import.run.trials[import.run.winner].time_us ==
                  1000.0 * (double)(4 - whole_rows));
    }
    import_free(&import);
  }
  assert_int_equal(whole_rows, 3);
}

static void a_cache_keeps_its_whole_entries(void **state) {
  (void)state;
  check_every_length(
      "{\"tune_params_keys\": [\"a\"], \"n\": 12 , \"cache\": {\n\"1\": {\"a\": 1, \"time\": 3}|,\n"
      "\"2\": {\"a\": 2, \"time\": 2.0e+0, \"x\": [NaN, -Infinity, true, null, -1.5e-3]}|,\n"
      "\"}\\\"é\": {\"a\": \"}\\\"é\\u00e9\\\\\", \"time\": 1, \"y\": {\"z\": {}}}|}\n}");
}

#define RESULT(a, time)                                                                            \
  "{\"configuration\": {\"a\": " #a "}, \"invalidity\": \"correct\", "                             \
  "\"measurements\": [{\"name\": \"time\", \"value\": " #time ", \"unit\": \"ms\"}]}|"

static void t4_keeps_its_whole_results(void **state) {
  (void)state;
  check_every_length("{\"results\": [" RESULT(1, 3) ", " RESULT(2, 2) " ," RESULT(
      3, 1) "], \"metadata\": {\"timeunit\": \"ms\"}, \"version\": 1}");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_cache_keeps_its_whole_entries),
                                     cmocka_unit_test(t4_keeps_its_whole_results)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
