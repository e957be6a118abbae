#include "db/tunings.h"

#include "core/types/space_json.h"
#include "db/connection.h"

#include <strings.h>

void filter_free(struct filter *filter) {
  words_free(&filter->devices);
  words_free(&filter->kernels);
  words_free(&filter->volumes);
  words_free(&filter->precisions);
  words_free(&filter->variants);
}

latune_status filter_add_kernels(struct filter *filter, const char *list) {
  while (*(list += strspn(list, ", "))) {
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
      depth += (strchr("<(", list[length]) != NULL) - (strchr(">)", list[length]) != NULL);
    const char *next = list + length;
    while (list[length - 1] == ' ') length--;
    TRY(words_add_part(&filter->kernels, list, length));
    list = next;
  }
  return LATUNE_OK;
}

/* What the empty variant is called in a filter. */
static const char NO_VARIANT[] = "none";

static bool allows(const struct words *words, const char *word) {
  return !words->count || words_contain(words, word);
}

/* A template's name stands for it with any arguments. */
static bool allows_kernel(const struct words *names, const char *kernel) {
  const size_t length = strcspn(kernel, "<");
  for (size_t i = 0; i < names->count; i++)
    if (strlen(names->items[i]) == length && strncasecmp(names->items[i], kernel, length) == 0)
      return true;
  return allows(names, kernel);
}

static bool allows_device(const struct words *parts, const char *device) {
  for (size_t i = 0; i < parts->count; i++)
    if (strcasestr(device, parts->items[i])) return true;
  return !parts->count;
}

/* An imported variant may have items that are not `name=value`. */
static bool has_item(const char *variant, const char *item) {
  for (size_t length; *variant; variant += length + !!variant[length]) {
    length = strcspn(variant, ",");
    if (length == strlen(item) && strncasecmp(variant, item, length) == 0) return true;
  }
  return false;
}

static bool allows_variant(const struct filter *filter, const char *variant) {
  const struct words *pairs = &filter->variants;
  for (size_t i = 0; i < pairs->count; i++) {
    char name[64];
    const size_t length = strcspn(pairs->items[i], "=");
    bool found = has_item(*variant ? variant : NO_VARIANT, pairs->items[i]);
    snprintf(name, sizeof name, "%.*s", (int)length, pairs->items[i]);
    for (char **pair = pairs->items; pair < pairs->items + pairs->count; pair++)
      if (strcspn(*pair, "=") == length && strncasecmp(*pair, name, length) == 0)
        found |= variant_has(variant, filter->defaults, name,
                             (*pair)[length] ? *pair + length + 1 : "1");
    if (!found) return false;
  }
  return true;
}

struct listing {
  const struct filter *filter;
  struct tuning_list *list;
};

static latune_status read_tuning(void *context, sqlite3_stmt *row) {
  const struct filter *filter = ((struct listing *)context)->filter;
  struct tuning_list *list = ((struct listing *)context)->list;
  if (!allows_device(&filter->devices, column_text(row, "device")) ||
      !allows_kernel(&filter->kernels, column_text(row, "kernel")) ||
      !allows(&filter->volumes, column_text(row, "volume")) ||
      !allows(&filter->precisions, column_text(row, "precision")) ||
      !allows_variant(filter, column_text(row, "variant")))
    return LATUNE_OK;
  TRY(GROW(list->items, list->count));
  struct tuning *tuning = &list->items[list->count++];
  *tuning = (struct tuning){.run_id = column_integer(row, "run_id"),
                            .trial_id = column_integer(row, "trial_id"),
                            .params = strdup(column_text(row, "params")),
                            .time_us = column_real(row, "time_us"),
                            .spread_us = column_real(row, "spread_us"),
                            .default_time_us = column_real(row, "default_time_us"),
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
                            .objective = winner->objective,
                            .objective_gain = standard.objective / winner->objective,
                            .gbytes_per_s = run->bytes / winner->time_us / 1e3,
                            .gflops = run->flops / winner->time_us / 1e3,
                            .copy_gbytes_per_s = run->copy_gbytes_per_s,
                            .footprint_bytes = run->footprint_bytes,
                            .l2_bytes = run->model.l2_bytes ? (double)run->model.l2_bytes : NAN,
                            .ties = (int)run_ties(run),
                            .disturbed = run->disturbed,
                            .partial = run_is_partial(run)};
  return space_params(&run->space, winner->point, &tuning->params);
}

static int precision_rank(const char *precision) {
  return strcmp(precision, "double") == 0 ? 0 : strcmp(precision, "single") == 0 ? 1 : 2;
}

static int in_listing_order(const void *first, const void *second) {
  const struct tuning *a = first, *b = second;
  int order = strcmp(a->key.kernel, b->key.kernel);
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
