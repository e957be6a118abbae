#include "db/compare.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/table.h"
#include "db/filter.h"

static latune_status read_tunings(const char *path, const struct filter *filter,
                                  struct tuning_list *list) {
  struct db *db;
  TRY(db_open(path, DB_READ, command_patience(), &db));
  db_warn(db, &warning_printer);
  const latune_status status = db_tunings(db, filter, list);
  db_close(db);
  return status;
}

static void add_row(struct table *table, const struct tuning *old, const struct tuning *new) {
  const char *const texts[] = {tuning_cost(new) > tuning_cost(old) ? "slower" : "faster",
                               new->key.device,
                               new->key.kernel,
                               new->key.volume,
                               new->key.precision,
                               new->key.variant};
  for (size_t i = 0; i < COUNT_OF(texts); i++) table_cell(table, "%s", texts[i]);
  table_number(table, 2, old->time_us, "");
  table_number(table, 2, new->time_us, "");
  table_cell(table, "%+.1f%%", 100 * (tuning_cost(new) / tuning_cost(old) - 1));
  table_cell(table, "%s",
             old->disturbed || new->disturbed ? "disturbed"
             : new->objective_gain > 0        ? "by its objective"
                                              : "");
}

static latune_status compare_lists(struct tuning_list *old, const struct tuning_list *new,
                                   double threshold_percent) {
  struct table table = {.alignment = "llllllrrrl"};
  struct comparison_of_tunings tally;
  TRY(tunings_compare(old, new, threshold_percent, &tally));
  if (tally.slower || tally.faster)
    table_headings(&table,
                   "verdict,device,kernel,volume,precision,variant,old (us),new (us),change,note");
  for (size_t i = 0; i < tally.slower + tally.faster; i++)
    add_row(&table, tally.changes[i].old, tally.changes[i].new);
  free(tally.changes);
  TRY(table_print(&table));
  if (!tally.common)
    return FAIL(LATUNE_ERROR_DATABASE,
                "no timed key is in both databases (%zu and %zu keys); a key includes its device, "
                "and in its variant the problem and the objective, which `latune show` lists",
                old->count, new->count);
  printf("%zu keys in common: %zu slower, %zu faster; %zu only in the old, %zu only in the new\n",
         tally.common, tally.slower, tally.faster, old->count - tally.common,
         new->count - tally.common);
  return tally.slower
             ? FAIL(LATUNE_ERROR_DEVICE, "%zu of %zu keys got slower", tally.slower, tally.common)
             : LATUNE_OK;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct filter filter;
  struct tuning_list lists[2] = {0};
  double threshold_percent = 3;
  CHECK(read_filter(arguments, &filter));
  CHECK(option_number(arguments, "threshold", &threshold_percent));
  for (size_t i = 0; i < 2; i++)
    CHECK(read_tunings(arguments->operands.items[i], &filter, &lists[i]));
  CHECK(compare_lists(&lists[0], &lists[1], threshold_percent));
done:
  tuning_list_free(&lists[0]);
  tuning_list_free(&lists[1]);
  filter_free(&filter);
  return status;
}

static const struct option_spec options[] = {
    {"threshold", "PERCENT",
     "the least change to list, if it is also beyond the noise (default: 3)"},
    FILTER_OPTIONS,
    HELP_TEXT("Keys are compared by their objective. The noise is twice the two spreads, added in "
              "quadrature.\n"
              "It also fails if the databases share no key."),
    {0}};

const struct command compare_command = {
    "latune compare",
    "OLD.db NEW.db",
    "List keys that got slower or faster; fail if any got slower",
    2,
    2,
    options,
    run};
