#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "core/base/parsing.h"
#include "core/base/replacement.h"
#include "db/each_run.h"
#include "db/filter.h"
#include "formats/formats.h"
#include "formats/header/header.h"

static const struct format {
  const char *name;
  run_writer *write; /* NULL for the header, which has winners and not trials */
  bool one_key;
  struct file_kind kind;
} formats[] = {
    {"kernel-tuner",
     write_kernel_tuner,
     true,
     {"a Kernel Tuner cache that latune exported", "{\n\"device_name\": *\n\"latune\": *"}},
    {"t4",
     write_t4,
     true,
     {"a T4 file that latune exported", "{\n\"schema_version\": *\n\"metadata\": *\"latune\":*"}},
    {"csv",
     write_csv,
     false,
     {"a CSV file that latune exported",
      "device,arch,kernel,volume,precision,variant,params,status,*"}},
    {"header",
     NULL,
     false,
     {"a header that latune exported", "/\\* Tuned knobs, written by `latune export *"}}};

enum { MOST_WARNINGS = 10 };

struct writing {
  const struct format *format;
  FILE *file;
  size_t written, poor;
};

static latune_status write_run(void *context, const struct run *run) {
  struct writing *writing = context;
  if (!is_research_quality(run) && ++writing->poor <= MOST_WARNINGS)
    warn_unless_research_quality(run);
  return writing->format->write(run, writing->written++ == 0, writing->file);
}

static latune_status write_runs(struct db *db, const struct tuning_list *list,
                                const struct format *format, FILE *file) {
  struct writing writing = {format, .file = file};
  TRY(db_each_run(db, list, write_run, &writing));
  if (writing.poor > MOST_WARNINGS)
    print_warning("%zu more keys are partial spaces or were raced", writing.poor - MOST_WARNINGS);
  return LATUNE_OK;
}

/* QUDA's launches are for its own kernels, and are here only for comparison. */
static latune_status write_winners(struct db *db, const struct tuning_list *list, FILE *file) {
  latune_status status = LATUNE_OK;
  struct header header = {0};
  for (size_t i = 0; i < list->count && status == LATUNE_OK; i++) {
    struct run run;
    if (strcmp(list->items[i].origin, ORIGIN_QUDA) == 0) continue;
    status = db_load_run(db, list->items[i].run_id, &run);
    if (status == LATUNE_OK) status = header_add(&header, &run, &warning_printer);
    run_free(&run);
  }
  if (status == LATUNE_OK) status = header_finish(&header);
  if (status == LATUNE_OK)
    status = header.count ? header_write(&header, file)
                          : FAIL(LATUNE_ERROR_ARGUMENT,
                                 "a header leaves out QUDA's tunings, and no others match");
  header_free(&header);
  return status;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct tuning_list list = {0};
  struct replacement output = {0};
  struct db *db = NULL;
  size_t row = 0;
  CHECK(read_filter(arguments, &filter));
  if (!option_given(arguments, "format"))
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "give --format kernel-tuner, t4, csv or header"));
  CHECK(option_choice(arguments, "format", NAME_TABLE(formats), &row));
  CHECK(open_database(arguments, DB_READ, &db));
  CHECK(db_require_tunings(db, &filter, &list));
  if (formats[row].one_key && list.count > 1) {
    error_format("a %s file holds one key, and %zu match; choose with the filters among",
                 formats[row].name, list.count);
    CHECK((tuning_list_explain(&list), LATUNE_ERROR_ARGUMENT));
  }
  CHECK(output_open(arguments, "out", formats[row].kind, &output));
  FILE *file = output.file ? output.file : stdout;
  CHECK(formats[row].write ? write_runs(db, &list, &formats[row], file)
                           : write_winners(db, &list, file));
done:
  status = replacement_close(&output, status);
  tuning_list_free(&list);
  db_close(db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    {"format", "NAME", "kernel-tuner, t4 or csv for trials, or header for winners in C (required)"},
    {"out", "FILE", "where to write (default: standard output)"},
    FILTER_OPTIONS,
    DB_OPTION,
    HELP_TEXT("kernel-tuner and t4 hold one key, without counters or resolved launch sizes. csv "
              "holds any number."),
    HELP_TEXT(
        "In a header:\n"
        "  NAME is the kernel's with any precision and variant; equal names get _2, _3 and so on.\n"
        "  A knob is a member knob_NAME: an integer, a double, or a string if any of its values is "
        "a word.\n"
        "  A winner serves only its own size if it was not tried at an awkward size, if it has "
        "failed at\n"
        "  any size, or if a constraint names an extent.\n"
        "  An imported space has no default, so its first winner stands in. QUDA's tunings are "
        "left out.\n"
        "  If two problems have different winners on one device and size, choose one with "
        "--variant.\n"
        "  Source files are looked for from the working directory, and then from the sweep's. If "
        "one is\n"
        "  in neither, its winners are exported with a warning, provided that all are for one "
        "version."),
    {0}};

const struct command export_command = {
    "latune export", "", "Write trials for other tools, or winners as a C header", 0, 0,
    options,         run};
