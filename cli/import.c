#include "cli/options.h"
#include "cli/table.h"
#include "formats/formats.h"

static void warn_about_file(latune_log_level level, const char *message, void *path) {
  (void)level;
  print_warning("%s: %s", (const char *)path, message);
}

static latune_status describe_file(struct db *db, const char *path, const struct run *runs,
                                   size_t count, struct words *lines) {
  char line[1024];
  size_t timed = 0, known_count = 0;
  for (size_t i = 0; i < count; i++) {
    bool known;
    TRY(db_has_run(db, runs[i].id, &known));
    known_count += known;
  }
  const char *note = !known_count           ? ""
                     : known_count == count ? " (already there)"
                                            : " (some already there)";
  for (size_t i = 0; count && i < runs->trial_count; i++) timed += trial_is_timed(&runs->trials[i]);
  if (count != 1 || strcmp(runs->origin, "quda") == 0)
    snprintf(line, sizeof line, "%s: %zu tunings%s", path, count, note);
  else
    snprintf(line, sizeof line, "%s: %s %s on %s: %zu configurations, %zu ok, best %.6g us%s", path,
             runs->key.kernel, runs->key.volume, runs->key.device, runs->trial_count, timed,
             run_best_time(runs), note);
  return words_add(lines, line);
}

/* Every file is read before any is stored, so one that is bad imports nothing. */
static latune_status run(const struct arguments *arguments) {
  latune_status status;
  const struct words *paths = &arguments->operands;
  struct import_labels labels = {
      option_text(arguments, "device", NULL), option_text(arguments, "arch", NULL),
      option_text(arguments, "kernel", NULL), option_text(arguments, "volume", NULL)};
  char volume[VOLUME_TEXT_BYTES];
  struct lattice lattice;
  struct run_list runs = {0};
  struct words lines = {0};
  struct db *db = NULL;
  size_t *starts; /* of each file's runs, and the end of the last */
  if (labels.volume && lattice_parse(labels.volume, &lattice) == LATUNE_OK)
    labels.volume = lattice_format(lattice, volume);
  CHECK(NEW(starts, paths->count + 1));
  for (size_t i = 0; i < paths->count; starts[++i] = runs.count)
    CHECK(import_file(paths->items[i], &labels, &(struct logger){warn_about_file, paths->items[i]},
                      &runs));
  CHECK(open_database(arguments, DB_WRITE, &db));
  for (size_t i = 0; i < paths->count; i++)
    CHECK(describe_file(db, paths->items[i], runs.count ? runs.items + starts[i] : NULL,
                        runs.count ? starts[i + 1] - starts[i] : 0, &lines));
  CHECK(db_add_runs(db, runs.items, runs.count));
  for (size_t i = 0; i < lines.count; i++)
    print_plain(stdout, lines.items[i], false), putchar('\n');
done:
  if (status == LATUNE_ERROR_FILE && paths->count > 1 && !db)
    error_format("%s; no file was imported", error_message());
  db_close(db);
  words_free(&lines);
  run_list_free(&runs);
  free(starts);
  return status;
}

static const struct option_spec options[] = {
    {"device", "NAME", "the card that was measured (default: as the file says)"},
    {"arch", "NAME", "its architecture, such as sm_86 (default: known for common cards)"},
    {"kernel", "NAME", "the kernel (default: as the file says)"},
    {"volume", "SIZE", "the problem size (default: as the file says)"},
    DB_OPTION,
    {0}};

const struct command import_command = {"latune import",
                                       "FILE...",
                                       "Read Kernel Tuner caches, T4 results and QUDA tune caches",
                                       1,
                                       SIZE_MAX,
                                       options,
                                       run};
