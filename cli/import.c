#include "cli/options.h"
#include "cli/table.h"
#include "db/formats/formats.h"

static void warn_about_file(latune_log_level level, const char *message, void *path) {
  (void)level;
  fprintf(stderr, "latune: warning: %s: ", (const char *)path);
  print_plain(stderr, message, false);
  fputc('\n', stderr);
}

static latune_status store(struct db *db, const char *path, const struct run *run) {
  char line[1024];
  size_t timed = 0;
  bool known;
  TRY(db_has_run(db, run->id, &known));
  TRY(db_add_run(db, run));
  for (size_t i = 0; i < run->trial_count; i++) timed += trial_is_timed(&run->trials[i]);
  snprintf(line, sizeof line, "%s: %s %s on %s: %zu configurations, %zu ok", path, run->key.kernel,
           run->key.volume, run->key.device, run->trial_count, timed);
  print_plain(stdout, line, false);
  if (timed) printf(", best %.6g us", run_best_time(run));
  puts(known ? " (already there)" : "");
  return LATUNE_OK;
}

/* Every file is read before any is stored, so one that is bad imports nothing. */
static latune_status run(const struct arguments *arguments) {
  latune_status status = LATUNE_OK;
  const struct words *paths = &arguments->operands;
  struct import_labels labels = {
      option_text(arguments, "device", NULL), option_text(arguments, "arch", NULL),
      option_text(arguments, "kernel", NULL), option_text(arguments, "volume", NULL)};
  char volume[VOLUME_TEXT_BYTES];
  struct lattice lattice;
  struct db *db = NULL;
  struct run *runs;
  if (labels.volume && lattice_parse(labels.volume, &lattice) == LATUNE_OK)
    labels.volume = lattice_format(lattice, volume);
  TRY(NEW(runs, paths->count));
  for (size_t i = 0; i < paths->count; i++)
    CHECK(import_file(paths->items[i], &labels, &(struct logger){warn_about_file, paths->items[i]},
                      &runs[i]));
  CHECK(open_database(arguments, DB_WRITE, &db));
  for (size_t i = 0; i < paths->count; i++) CHECK(store(db, paths->items[i], &runs[i]));
done:
  db_close(db);
  for (size_t i = 0; i < paths->count; i++) run_free(&runs[i]);
  free(runs);
  return status;
}

static const struct option_spec options[] = {
    {"device", "NAME", "the card that was measured (default: as the file says)"},
    {"arch", "NAME", "its architecture, such as sm_86 (default: known for common cards)"},
    {"kernel", "NAME", "the kernel (default: as the file says)"},
    {"volume", "SIZE", "the problem size (default: as the file says)"},
    DB_OPTION,
    {0}};

const struct command import_command = {
    "import", "FILE...", "Read Kernel Tuner caches and T4 results, plain or gzipped", 1, SIZE_MAX,
    options,  run};
