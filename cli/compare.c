#include "cli/options.h"
#include "cli/table.h"

#include <math.h>

struct tally {
  size_t common, slower, faster;
  struct table table;
};

static latune_status read_tunings(const char *path, const struct filter *filter,
                                  struct tuning_list *list) {
  struct db *db;
  TRY(db_open(path, DB_READ, DB_PATIENCE_MS, &db));
  const latune_status status = db_tunings(db, filter, list);
  db_close(db);
  return status;
}

static void compare_key(const struct tuning *old, const struct tuning *new,
                        double threshold_percent, struct tally *tally) {
  if (!(old->time_us > 0 && new->time_us > 0)) return;
  const double change = new->time_us - old->time_us,
               noise = 2 * hypot(fmax(old->spread_us, 0), fmax(new->spread_us, 0));
  tally->common++;
  if (fabs(change) <= fmax(noise, threshold_percent / 100 * old->time_us)) return;
  ++*(change > 0 ? &tally->slower : &tally->faster);
  const char *const texts[] = {change > 0 ? "slower" : "faster",
                               new->key.device,
                               new->key.kernel,
                               new->key.volume,
                               new->key.precision,
                               new->key.variant};
  for (size_t i = 0; i < COUNT_OF(texts); i++) table_cell(&tally->table, "%s", texts[i]);
  table_number(&tally->table, 2, old->time_us, "");
  table_number(&tally->table, 2, new->time_us, "");
  table_cell(&tally->table, "%+.1f%%", 100 * change / old->time_us);
  table_cell(&tally->table, "%s", old->disturbed || new->disturbed ? "disturbed" : "");
}

static int by_key(const void *a, const void *b) {
  return key_compare(&((const struct tuning *)a)->key, &((const struct tuning *)b)->key);
}

static latune_status compare_lists(struct tuning_list *old, const struct tuning_list *new,
                                   double threshold_percent) {
  struct tally tally = {.table = {.alignment = "llllllrrrl"}};
  if (old->count) qsort(old->items, old->count, sizeof *old->items, by_key);
  table_headings(&tally.table,
                 "verdict,device,kernel,volume,precision,variant,old (us),new (us),change,note");
  for (size_t i = 0; old->count && i < new->count; i++) {
    const struct tuning *match =
        bsearch(&new->items[i], old->items, old->count, sizeof *old->items, by_key);
    if (match) compare_key(match, &new->items[i], threshold_percent, &tally);
  }
  if (!tally.slower && !tally.faster) words_free(&tally.table.cells);
  TRY(table_print(&tally.table));
  if (!tally.common)
    return FAIL(LATUNE_ERROR_DATABASE,
                "no timed key is in both databases (%zu and %zu keys); a key includes its device",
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
    {0}};

const struct command compare_command = {
    "latune compare",
    "OLD.db NEW.db",
    "List keys that got slower or faster; fail if any got slower",
    2,
    2,
    options,
    run};
