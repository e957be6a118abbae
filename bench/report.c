/* The time of a large report, against that of only reading its trials:
 *
 *     bench_report data/hopper.db NEW_DIRECTORY
 *
 * It repeats the sample's runs that have all their trials, under synthetic kernel names. */
#include "reports/report.h"
#include "bench/bench.h"
#include "db/db.h"
#include "db/filter.h"

#include <limits.h>

enum { KEYS = 200 };

static size_t copy_runs(struct db *from, struct db *to) {
  struct tuning_list list;
  size_t trials = 0;
  must(db_require_tunings(from, &(struct filter){0}, &list));
  for (size_t i = 0, copies = 0; copies < KEYS; i++) {
    struct run run;
    must(db_load_run(from, list.items[i % list.count].run_id, &run));
    if (run.trial_count > 2000) {
      free(run.key.kernel);
      must(text_format(&run.key.kernel, "synthetic_%zu", copies));
      snprintf(run.id, sizeof run.id, "%zu", copies++);
      must(db_add_run(to, &run));
      trials += run.trial_count;
    }
    run_free(&run);
    if (i >= list.count && !copies)
      must(FAIL(LATUNE_ERROR_DATABASE, "no run has more than 2000 trials"));
  }
  tuning_list_free(&list);
  return trials;
}

int main(int argc, char **argv) {
  struct db *sample, *db;
  char path[PATH_MAX];
  if (argc != 3) must(FAIL(LATUNE_ERROR_ARGUMENT, "usage: bench_report SAMPLE.db NEW_DIRECTORY"));
  snprintf(path, sizeof path, "%s/synthetic.db", argv[2]);
  must(db_open(argv[1], DB_READ, NULL, &sample));
  must(db_open(path, DB_WRITE, NULL, &db));
  const size_t trials = copy_runs(sample, db);
  const double start = clock_seconds();
  for (int64_t id = 1; id <= KEYS; id++) {
    struct run run;
    must(db_load_run(db, id, &run));
    run_free(&run);
  }
  const struct filter everything = {0};
  const double read = clock_seconds();
  must(report_write(
      db, &(struct report_request){.filter = &everything, .directory = argv[2], .format = "svg"}));
  const double seconds = clock_seconds() - read;
  printf("%d keys, %zu trials: the report takes %.1f s, %.1f times as long as reading them\n", KEYS,
         trials, seconds, seconds / (read - start));
  db_close(sample);
  db_close(db);
}
