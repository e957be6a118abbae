#include "cli/common/winners.h"

#include "cli/common/messages.h"
#include "cli/common/table.h"
#include "core/types/space_json.h"

static void add_note(struct table *table, const struct tuning *tuning) {
  char text[64];
  const int length = snprintf(
      text, sizeof text, "%s%s%s%s", tuning_fits_in_l2(tuning) ? ", in L2" : "",
      tuning->with_host ? ", with the host" : "", tuning->sustained ? ", sustained clock" : "",
      tuning->disturbed ? ", disturbed" : "");
  table_cell(table, "%s", length ? text + strlen(", ") : "");
}

static void add_row(struct table *table, const struct tuning *tuning) {
  char *launch = NULL;
  table->failed |= params_describe(tuning->params, &launch) != LATUNE_OK;
  table_cell(table, "%s", tuning->key.kernel);
  table_cell(table, "%s", tuning->key.volume);
  table_cell(table, "%s", tuning->key.precision);
  table_cell(table, "%s", tuning->key.variant);
  table_cell(table, "%s", launch ? launch : "");
  table_number(table, 2, tuning->time_us, "");
  if (tuning->cold_us > 0)
    table_number(table, 2, tuning->cold_us, "");
  else
    table_cell(table, "%s", "");
  table_number(table, 2, tuning->spread_us, "");
  table_number(table, tuning->gbytes_per_s < 100 ? 2 : 0, tuning->gbytes_per_s, "");
  table_number(table, 0, tuning_copy_percent(tuning), "%");
  table_number(table, 2, tuning_gain(tuning), "x");
  add_note(table, tuning);
  free(launch);
}

static latune_status print_device(const struct tuning_list *list, const char *device) {
  struct table table = {.alignment = "lllllrrrrrrl"};
  print_plain(stdout, device, false);
  putchar('\n');
  table_headings(
      &table,
      "kernel,volume,precision,variant,winner,time (us),cold,spread,GB/s,of copy,gain,note");
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->items[i].key.device, device) == 0) add_row(&table, &list->items[i]);
  return table_print(&table);
}

latune_status print_winners(const struct tuning_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    size_t first = 0;
    while (strcmp(list->items[first].key.device, list->items[i].key.device) != 0) first++;
    if (first < i) continue;
    if (i) putchar('\n');
    TRY(print_device(list, list->items[i].key.device));
  }
  return LATUNE_OK;
}
