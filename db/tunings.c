#include "db/tunings.h"

#include "core/types/space_json.h"
#include "db/connection.h"

struct listing {
  const struct filter *filter;
  struct tuning_list *list;
};

static latune_status read_tuning(void *context, struct db_row *row) {
  const struct filter *filter = ((struct listing *)context)->filter;
  struct tuning_list *list = ((struct listing *)context)->list;
  const struct key key = {(char *)column_text(row, "device"), (char *)column_text(row, "kernel"),
                          (char *)column_text(row, "volume"), (char *)column_text(row, "precision"),
                          (char *)column_text(row, "variant")};
  if (!filter_allows(filter, &key)) return LATUNE_OK;
  TRY(GROW(list->items, list->count));
  struct tuning *tuning = &list->items[list->count++];
  *tuning = (struct tuning){.run_id = column_integer(row, "run_id"),
                            .params = strdup(column_text(row, "params")),
                            .time_us = column_real(row, "time_us"),
                            .spread_us = column_real(row, "spread_us"),
                            .default_time_us = column_real(row, "default_time_us"),
                            .cold_us = column_real(row, "cold_us"),
                            .default_cold_us = column_real(row, "default_cold_us"),
                            .objective = column_real(row, "winner_objective"),
                            .objective_gain = column_real(row, "objective_gain"),
                            .gbytes_per_s = column_real(row, "gbytes_per_s"),
                            .gflops = column_real(row, "gflops"),
                            .copy_gbytes_per_s = column_real(row, "copy_gbytes_per_s"),
                            .footprint_bytes = column_real(row, "footprint_bytes"),
                            .l2_bytes = column_real(row, "l2_bytes"),
                            .processors = column_real(row, "processors"),
                            .clock_khz = column_real(row, "clock_khz"),
                            .ties = (int)column_integer(row, "ties"),
                            .disturbed = column_integer(row, "disturbed"),
                            .with_host = column_integer(row, "with_host"),
                            .sustained = column_integer(row, "sustained"),
                            .partial = column_integer(row, "partial")};
  COLUMN_COPY(tuning->arch, row, "arch");
  COLUMN_COPY(tuning->origin, row, "origin");
  COLUMN_COPY(tuning->measured_at, row, "measured_at");
  COLUMN_COPY(tuning->driver, row, "driver");
  COLUMN_COPY(tuning->compiler, row, "compiler");
  TRY(ALLOCATED(tuning->params));
  return column_key(row, &tuning->key);
}

latune_status tuning_of_run(const struct run *run, struct tuning *tuning) {
  const struct trial *winner = &run->trials[run->winner];
  const struct trial standard =
      run->default_trial == NO_INDEX ? trial_at(0) : run->trials[run->default_trial];
  *tuning = (struct tuning){.key = run->key,
                            .time_us = winner->time_us,
                            .spread_us = winner->spread_us,
                            .default_time_us = standard.time_us,
                            .cold_us = trial_cold_us(winner),
                            .default_cold_us = trial_cold_us(&standard),
                            .objective = winner->objective,
                            .objective_gain = standard.objective / winner->objective,
                            .gbytes_per_s = run->bytes / winner->time_us / 1e3,
                            .gflops = run->flops / winner->time_us / 1e3,
                            .copy_gbytes_per_s = run->copy_gbytes_per_s,
                            .footprint_bytes = run->footprint_bytes,
                            .l2_bytes = run->model.l2_bytes ? (double)run->model.l2_bytes : NAN,
                            .ties = (int)run_ties(run),
                            .disturbed = run->disturbed,
                            .with_host = run->is_ungated,
                            .sustained = run->is_sustained,
                            .partial = run_is_partial(run)};
  return space_params(&run->space, winner->point, &tuning->params);
}

static int precision_rank(const char *precision) {
  return strcmp(precision, "double") == 0 ? 0 : strcmp(precision, "single") == 0 ? 1 : 2;
}

static int in_listing_order(const void *first, const void *second) {
  const struct tuning *a = first, *b = second;
  int order = kernels_compare_stems(a->key.kernel, b->key.kernel);
  if (!order) order = strcmp(a->key.kernel, b->key.kernel);
  if (!order) order = variants_compare_but_problem(a->key.variant, b->key.variant);
  if (!order) order = COMPARE(precision_rank(a->key.precision), precision_rank(b->key.precision));
  if (!order) order = strcmp(a->key.precision, b->key.precision);
  if (!order) order = COMPARE(volume_size(a->key.volume), volume_size(b->key.volume));
  if (!order) order = strcmp(a->key.volume, b->key.volume);
  if (!order) order = strcmp(a->key.variant, b->key.variant);
  if (!order) order = strverscmp(a->arch, b->arch);
  return order ? order : strcmp(a->key.device, b->key.device);
}

latune_status db_tunings(struct db *db, const struct filter *filter, struct tuning_list *list) {
  *list = (struct tuning_list){0};
  TRY(db_query(db, "tunings", NULL, read_tuning, &(struct listing){filter, list}));
  if (list->count) qsort(list->items, list->count, sizeof *list->items, in_listing_order);
  return LATUNE_OK;
}

/* Adds to the error message the first few values of one member of the keys. */
static void name_values(const struct tuning_list *list, const char *title, size_t member) {
  const char *named[6];
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++) {
    const char *value = *(char *const *)((const char *)&list->items[i].key + member);
    bool known = !*value;
    for (size_t j = 0; j < count; j++) known |= strcmp(named[j], value) == 0;
    if (known) continue;
    error_format("%s%s%.60s", error_message(), count ? ", " : title,
                 count < COUNT_OF(named) ? value : "...");
    if (count == COUNT_OF(named)) return;
    named[count++] = value;
  }
}

latune_status db_require_tunings(struct db *db, const struct filter *filter,
                                 struct tuning_list *list) {
  TRY(db_tunings(db, filter, list));
  if (list->count) return LATUNE_OK;
  TRY(db_tunings(db, &(struct filter){0}, list));
  if (!list->count)
    return FAIL(LATUNE_ERROR_DATABASE, "the database holds no tunings; `latune sweep` makes some, "
                                       "or goes on with an unfinished one");
  error_format("no tuning matches the filters; %s holds", db->path);
  tuning_list_explain(list);
  return LATUNE_ERROR_DATABASE;
}

void tuning_list_explain(const struct tuning_list *list) {
  name_values(list, " kernels ", offsetof(struct key, kernel));
  name_values(list, "; volumes ", offsetof(struct key, volume));
  name_values(list, "; precisions ", offsetof(struct key, precision));
  name_values(list, "; variants ", offsetof(struct key, variant));
  size_t plain = 0;
  for (size_t i = 0; i < list->count; i++) plain += !*list->items[i].key.variant;
  if (plain && plain < list->count) error_format("%s, %s", error_message(), NO_VARIANT);
  name_values(list, "; devices ", offsetof(struct key, device));
}

void tuning_list_free(struct tuning_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    key_free(&list->items[i].key);
    free(list->items[i].params);
  }
  free(list->items);
  *list = (struct tuning_list){0};
}
