/* Seeded mutations of each format. Each must be refused with a message, or give a run that can be
 * stored, and exported and read back. An argument sets how many; run it under the sanitizers. */
#include "core/portable/random.h"
#include "db/db.h"
#include "formats/formats.h"
#include "formats/quda/quda.h"
#include "tests/support/support.h"

static const char *const synthetic_files[] = {
    "{\"device_name\":\"synthetic "
    "A100\",\"kernel_name\":\"k\",\"problem_size\":[4,2],\"tune_params_keys\":["
    "\"a\",\"b\"],"
    "\"tune_params\":{\"a\":[1,2],\"b\":[\"x\",0.5]},\"latune\":{\"roles\":{\"a\":\"grid\"},"
    "\"default_row\":1,\"bytes\":8},"
    "\"cache\":{\"1,x\":{\"a\":1,\"b\":\"x\",\"time\":1.5,\"times\":[1,2,3],\"timestamp\":\"2020-"
    "01-02 03:04:05\"},"
    "\"2,x\":{\"a\":2,\"b\":0.5,\"time\":\"InvalidConfig\",\"status\":\"wrong\",\"detail\":\"d\","
    "\"samples\":2,\"compile_time\":9}}}",
    "{\"metadata\":{\"timeunit\":\"seconds\",\"problem_size\":7},\"results\":[{\"configuration\":{"
    "\"a\":1,\"b\":true},"
    "\"invalidity\":\"correct\",\"times\":{\"compilation\":2,\"runtimes\":[1,2]},\"measurements\":["
    "{\"name\":\"time\","
    "\"value\":2,\"unit\":\"us\"},{\"name\":\"w\",\"value\":1}]},{\"configuration\":{\"a\":2,\"b\":"
    "null},\"invalidity\":\"compile\"}]}",
    "tunecache\t1\n\nvolume\tname\taux\tblock.x\tgrid.x\ttime\tcomment\n "
    "2x4x4x4\tN1a1bIiEE\tparity=1,prec=4\t32\t7\t1e-6\t# 1 Gflop/s, 2 GB/s, Mon Apr 14 13:48:54 "
    "2014\n"};

static const char *const tokens[] = {"null",
                                     "NaN",
                                     "-Infinity",
                                     "1e999",
                                     "-1",
                                     "0",
                                     "18446744073709551616",
                                     "[]",
                                     "{}",
                                     "[[1],{\"a\":{}}]",
                                     "\"\"",
                                     "\"time\"",
                                     "\"a\"",
                                     "\"times\"",
                                     "\"\\u0000\"",
                                     "\"\\ud800\"",
                                     "true",
                                     "\"ErrorConfig\"",
                                     "\"ok\"",
                                     "\xff",
                                     ",",
                                     "}"};

static long rounds = 20000;

/* Mostly swaps one JSON token for another, which keeps the syntax and so reaches the readers. */
static void mutate(char *text, size_t room, uint64_t *random) {
  const size_t length = strlen(text);
  size_t start = length ? random_next(random) % length : 0, end = start;
  const char *token = tokens[random_next(random) % COUNT_OF(tokens)];
  const uint64_t kind = random_next(random) % 16;
  while (kind > 1 && start && !strchr(":,[{\t", text[start - 1])) start--;
  end += strcspn(text + end, kind ? ":,]}\t" : "");
  if (kind == 2 && (text[start] == '[' || text[start] == '{'))
    end = start + strcspn(text + start, "]}") + 1;
  end = MIN(end, length);
  if (length + strlen(token) >= room) return;
  memmove(text + start + strlen(token), text + end, length - end + 1);
  for (size_t i = 0; token[i]; i++) text[start + i] = token[i];
}

static void ignore(latune_log_level level, const char *message, void *data) {
  (void)level, (void)message, (void)data;
}

static latune_status keep_last(void *kept, const struct run *run) {
  run_free(kept);
  return run_extract(run, 0, run->trial_count, kept);
}

static latune_status read_text(const char *text, struct run *run) {
  char *exact = test_array(strlen(text), 1); /* with no terminator, so that an overrun shows */
  for (size_t i = 0; text[i]; i++) exact[i] = text[i];
  error_format("%s", "");
  struct import import;
  *run = (struct run){0};
  const struct import_labels labels = {.device = "d",
                                       .kernel = is_tunecache(exact, strlen(text)) ? NULL : "k"};
  latune_status status =
      import_text(exact, strlen(text), &labels, &(struct logger){ignore, NULL}, &import);
  if (status == LATUNE_OK && !import.ids.count) status = FAIL(LATUNE_ERROR_FILE, "no rows");
  if (status == LATUNE_OK) assert_ok(import_each_run(&import, keep_last, run));
  import_free(&import);
  free(exact);
  return status;
}

/* Returns whether the format could hold the run. */
static bool export_and_read(const struct run *run, run_writer *write) {
  struct text_builder builder;
  struct run again;
  char *text;
  assert_ok(builder_open(&builder));
  const latune_status status = write(run, true, builder.file);
  assert_ok(builder_finish(&builder, &text));
  if (status == LATUNE_OK) {
    require(read_text(text, &again) == LATUNE_OK && again.trial_count == run->trial_count,
            "%s in %s", error_message(), text);
    run_free(&again);
  }
  free(text);
  return status == LATUNE_OK;
}

static void a_mutated_file_is_refused_or_read_soundly(void **state) {
  (void)state;
  uint64_t random = 1;
  long accepted = 0, caches = 0, t4_files = 0;
  for (long round = 0; round < rounds; round++) {
    char text[2048];
    struct run run;
    snprintf(text, sizeof text, "%s", synthetic_files[round % 3]);
    for (uint64_t changes = random_next(&random) % 4; changes < 4; changes++)
      mutate(text, sizeof text, &random);
    if (read_text(text, &run) == LATUNE_OK) {
      struct db *db;
      caches += export_and_read(&run, write_kernel_tuner);
      t4_files += export_and_read(&run, write_t4);
      if (accepted++ % 16 == 0) {
        assert_ok(db_open(NULL, DB_WRITE, NULL, &db));
        assert_ok(db_add_run(db, &run));
        db_close(db);
      }
    } else {
      assert_true(*error_message() != '\0');
    }
    run_free(&run);
  }
  assert_in_range(accepted, rounds / 50, rounds * 9 / 10);
  assert_true(caches > accepted / 2 && t4_files > accepted / 2);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_mutated_file_is_refused_or_read_soundly)};
  if (argc > 1) rounds = strtol(argv[1], NULL, 10);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
