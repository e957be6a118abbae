#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "core/base/words.h"
#include "formats/formats.h"
#include "formats/kernel_tuner/objective.h"

static void warn_about_file(latune_log_level level, const char *message, void *path) {
  (void)level;
  print_warning("%s: %s", (const char *)path, message);
}

struct importing {
  const struct words *paths;
  struct import *files;
  struct db *db;
  struct words lines; /* to print once all is stored */
};

static latune_status describe_run(const char *path, const struct run *run, const char *note,
                                  struct words *lines) {
  const struct key *key = &run->key;
  char *best;
  size_t working = 0;
  for (size_t i = 0; i < run->trial_count; i++) working += run->trials[i].status == TRIAL_OK;
  if (run->winner == NO_INDEX)
    TRY(text_format(&best, "no winner"));
  else
    TRY(text_format(&best, "best %.6g %s",
                    objective_signed(run, objective_of(run, &run->trials[run->winner])),
                    run->objective ? objective_name(run) : "us"));
  const latune_status status =
      words_format(lines, "%s: %s %s on %s: %zu configurations, %zu ok, %s%s", path, key->kernel,
                   key->volume, key->device, run->trial_count, working, best, note);
  free(best);
  return status;
}

static latune_status describe_file(struct importing *importing, size_t index) {
  const struct import *file = &importing->files[index];
  const char *path = importing->paths->items[index];
  size_t known_count = 0;
  for (size_t i = 0; i < file->ids.count; i++) {
    bool known;
    TRY(db_has_run(importing->db, file->ids.items[i], &known));
    known_count += known;
  }
  const char *note = !known_count                     ? ""
                     : known_count == file->ids.count ? " (already there)"
                                                      : " (some already there)";
  return file->tunecache
             ? words_format(&importing->lines, "%s: %zu tunings%s", path, file->ids.count, note)
             : describe_run(path, &file->run, note, &importing->lines);
}

static latune_status offer_runs(void *context, run_visitor *store, void *store_context) {
  struct importing *importing = context;
  for (size_t i = 0; i < importing->paths->count; i++) {
    TRY(import_each_run(&importing->files[i], store, store_context));
    import_free(&importing->files[i]);
  }
  return LATUNE_OK;
}

/* Every file is read before any is stored, so one that is bad imports nothing. */
static latune_status run(const struct arguments *arguments) {
  latune_status status;
  const struct words *paths = &arguments->operands;
  const bool maximize = option_given(arguments, "maximize");
  struct import_labels labels = {option_text(arguments, "device", NULL),
                                 option_text(arguments, "arch", NULL),
                                 option_text(arguments, "kernel", NULL),
                                 option_text(arguments, "volume", NULL),
                                 option_text(arguments, maximize ? "maximize" : "minimize", NULL),
                                 maximize};
  char volume[VOLUME_TEXT_BYTES];
  struct lattice lattice;
  struct importing importing = {.paths = paths};
  if (maximize && option_given(arguments, "minimize"))
    return FAIL(LATUNE_ERROR_ARGUMENT, "give --minimize or --maximize, not both");
  if (labels.volume && lattice_parse(labels.volume, &lattice) == LATUNE_OK)
    labels.volume = lattice_format(lattice, volume);
  TRY(NEW(importing.files, paths->count));
  for (size_t i = 0; i < paths->count; i++)
    CHECK(import_file(paths->items[i], &labels, &(struct logger){warn_about_file, paths->items[i]},
                      &importing.files[i]));
  CHECK(open_database(arguments, DB_WRITE, &importing.db));
  for (size_t i = 0; i < paths->count; i++) CHECK(describe_file(&importing, i));
  CHECK(db_add_from(importing.db, offer_runs, &importing));
  for (size_t i = 0; i < importing.lines.count; i++)
    print_plain(stdout, importing.lines.items[i], false), putchar('\n');
done:
  if (status == LATUNE_ERROR_FILE && paths->count > 1 && !importing.db)
    error_format("%s; no file was imported", error_message());
  db_close(importing.db);
  words_free(&importing.lines);
  for (size_t i = 0; i < paths->count; i++) import_free(&importing.files[i]);
  free(importing.files);
  return status;
}

static const struct option_spec options[] = {
    {"device", "NAME", "the card that was measured (default: as the file says)"},
    {"arch", "NAME", "its architecture, such as sm_86 (default: known for common cards)"},
    {"kernel", "NAME", "the kernel (default: as the file says)"},
    {"volume", "SIZE", "the problem size (default: as the file says)"},
    {"minimize", "NAME", "the measurement whose least value wins (default: the file's objective)"},
    {"maximize", "NAME", "the measurement whose greatest value wins"},
    DB_OPTION,
    HELP_TEXT("Files are recognised by content, and must be UTF-8. A refusal names the line."),
    HELP_TEXT(
        "Kernel Tuner, T4 and KTT (JSON, not XML), plain or gzipped:\n"
        "  Each configuration becomes a trial, and failures keep their status. Of repeats, the "
        "first counts.\n"
        "  The time is `time`, or KTT's TotalDuration; `times` gives only the count and the "
        "relative spread.\n"
        "  The problem size is the volume. A KTT file holds one kernel, and its origin is t4.\n"
        "  A file that ends early is a partial space, and a cut row is left out with a warning.\n"
        "  A cut gzip file is refused, and so is a cut T4 file that has lost its time unit.\n"
        "  An objective other than time becomes the variant, as in maximize=GFLOP/s, and its "
        "values are\n"
        "  in trials.extra. KTT's counters and energy can be objectives. As in Kernel Tuner:\n"
        "    less is better of time, energy, cost, loss\n"
        "    more is better of fitness, GFLOP/s, TFLOP/s, GB/s, TB/s, GFLOPS/W, TFLOPS/W, GFLOP/J, "
        "TFLOP/J\n"
        "  Any other objective, or several, need --minimize or --maximize.\n"
        "  Limits: 512 MiB unpacked, 32 levels of nesting in a row, 128 knobs of 4,096 values "
        "each,\n"
        "  and 127 bytes for a card's name."),
    HELP_TEXT(
        "QUDA's tunecache.tsv, which needs --device:\n"
        "  The kernel is the name, demangled if possible. The variant is `aux`, and the precision "
        "is the\n"
        "  first that `aux` states, else unknown. The volume is the whole lattice: x is doubled in "
        "a row\n"
        "  for one parity. time_us is NULL in old files and for entries that were never timed.\n"
        "  trials.extra has the original volume, name, `aux` and comment.\n"
        "  Titles and lines that start with # are passed over, cells may be quoted, and files may "
        "be joined.\n"
        "  A cut last line is left out with a warning. Limits: 200,000 rows a file, and 40 "
        "columns."),
    {0}};

const struct command import_command = {
    "latune import", "FILE...", "Read the files of Kernel Tuner, T4, KTT and QUDA", 1, SIZE_MAX,
    options,         run};
