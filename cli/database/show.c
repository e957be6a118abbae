#include "cli/common/options.h"
#include "cli/common/winners.h"
#include "core/base/csv.h"
#include "core/base/parsing.h"
#include "core/types/space_json.h"
#include "db/filter.h"

#include <json.h>
#include <math.h>

/* A column of the CSV and JSON forms, named as in the `tunings` view. */
struct column {
  const char *name, *text;
  double number;
};

enum { COLUMN_COUNT = 15 };

static void list_columns(const struct tuning *t, struct column columns[COLUMN_COUNT]) {
  const struct column all[COLUMN_COUNT] = {{"device", t->key.device, 0},
                                           {"arch", t->arch, 0},
                                           {"kernel", t->key.kernel, 0},
                                           {"volume", t->key.volume, 0},
                                           {"precision", t->key.precision, 0},
                                           {"variant", t->key.variant, 0},
                                           {"params", t->params, 0},
                                           {"time_us", NULL, t->time_us},
                                           {"spread_us", NULL, t->spread_us},
                                           {"default_time_us", NULL, t->default_time_us},
                                           {"gbytes_per_s", NULL, t->gbytes_per_s},
                                           {"gflops", NULL, t->gflops},
                                           {"copy_gbytes_per_s", NULL, t->copy_gbytes_per_s},
                                           {"origin", t->origin, 0},
                                           {"measured_at", t->measured_at, 0}};
  memcpy(columns, all, sizeof all);
}

static latune_status print_csv(const struct tuning_list *list) {
  struct column columns[COLUMN_COUNT];
  for (size_t i = 0; i < list->count; i++) {
    list_columns(&list->items[i], columns);
    for (size_t c = 0; i == 0 && c < COLUMN_COUNT; c++)
      csv_text(stdout, columns[c].name, c + 1 < COLUMN_COUNT ? ',' : '\n');
    for (size_t c = 0; c < COLUMN_COUNT; c++) {
      const char end = c + 1 < COLUMN_COUNT ? ',' : '\n';
      if (columns[c].text)
        csv_text(stdout, columns[c].text, end);
      else
        csv_number(stdout, columns[c].number, end);
    }
  }
  return LATUNE_OK;
}

static json_object *json_of(const struct column *column) {
  if (!column->text)
    return isfinite(column->number) ? json_object_new_double(column->number) : NULL;
  return strcmp(column->name, "params") == 0 ? json_tokener_parse(column->text)
                                             : json_object_new_string(column->text);
}

static void add_columns(json_object *row, const struct column *columns, size_t count) {
  for (size_t c = 0; c < count; c++)
    json_object_object_add(row, columns[c].name, json_of(&columns[c]));
}

/* Only JSON has these: scripts may rely on the number of columns in CSV. */
static void add_objective(json_object *row, const struct tuning *tuning) {
  const struct column columns[] = {{"objective_value", NULL, tuning->objective},
                                   {"objective_gain", NULL, tuning->objective_gain}};
  add_columns(row, columns, COUNT_OF(columns));
}

static void add_timing(json_object *row, const struct tuning *tuning) {
  const struct column columns[] = {{"cold_us", NULL, tuning->cold_us},
                                   {"default_cold_us", NULL, tuning->default_cold_us}};
  if (tuning->cold_us > 0) add_columns(row, columns, COUNT_OF(columns));
  if (tuning->with_host) json_object_object_add(row, "with_host", json_object_new_boolean(true));
  if (tuning->sustained) json_object_object_add(row, "sustained", json_object_new_boolean(true));
}

static latune_status print_json(const struct tuning_list *list) {
  struct column columns[COLUMN_COUNT];
  for (size_t i = 0; i < list->count; i++) {
    json_object *row = json_object_new_object();
    TRY(ALLOCATED(row));
    list_columns(&list->items[i], columns);
    add_columns(row, columns, COLUMN_COUNT);
    if (list->items[i].objective_gain > 0) add_objective(row, &list->items[i]);
    add_timing(row, &list->items[i]);
    printf("%s\n%s", i ? "," : "[", json_text(row));
    json_object_put(row);
  }
  puts("\n]");
  return LATUNE_OK;
}

static const struct {
  const char *name;
  latune_status (*print)(const struct tuning_list *);
} formats[] = {{"table", print_winners}, {"csv", print_csv}, {"json", print_json}};

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct tuning_list list = {0};
  struct db *db = NULL;
  size_t format = 0;
  CHECK(read_filter(arguments, &filter));
  CHECK(option_choice(arguments, "format", NAME_TABLE(formats), &format));
  CHECK(open_database(arguments, DB_READ, &db));
  CHECK(db_require_tunings(db, &filter, &list));
  CHECK(formats[format].print(&list));
done:
  tuning_list_free(&list);
  db_close(db);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    FILTER_OPTIONS,
    {"format", "NAME", "table, csv or json (default: table)"},
    DB_OPTION,
    HELP_TEXT(
        "Columns:\n"
        "  precision   a built-in kernel's; unknown for your own, whose arguments may have any "
        "types\n"
        "  variant     for your own kernel, a hash that tells its problems apart\n"
        "  cold        the time on an emptied cache, if the winner raced on both\n"
        "  spread      how much the time varied: 1.4826 median absolute deviations, in us\n"
        "  GB/s        the least traffic over the time; your own kernel needs sweep's --bytes\n"
        "  of copy     that as a share of a device-to-device copy's bandwidth\n"
        "  gain        the default's time over the winner's; with a cold time, the geometric mean "
        "of both\n"
        "  note        in L2: the data fit in that cache, and so may outrun a copy\n"
        "              with the host: launches wait for the GPU, so the time includes the host's "
        "part\n"
        "              sustained clock: the finalists raced at the clock that the card held under "
        "load\n"
        "              disturbed: the default's time drifted during the run"),
    HELP_TEXT("JSON has cold_us, default_cold_us, with_host and sustained where they apply, and "
              "CSV never.\n"
              "For another objective than time, JSON has objective_value and objective_gain."),
    {0}};

const struct command show_command = {"latune show", "", "Print the current winners", 0, 0,
                                     options,       run};
