#include "db/winners.h"

#include "core/space_json.h"
#include "db/query.h"

static int generation_of(const char *arch) {
  return strncmp(arch, "sm_", 3) == 0 ? (int)MIN(strtoul(arch + 3, NULL, 10), 9999) : 0;
}

static char *text_at(sqlite3_stmt *row, int column) {
  const unsigned char *text = sqlite3_column_text(row, column);
  return text ? (char *)text : "";
}

/* Every program's start waits for this, so columns are taken by position. */
static latune_status read_winner(void *context, sqlite3_stmt *row) {
  enum {
    DEVICE,
    KERNEL,
    VOLUME,
    PRECISION,
    VARIANT,
    SOURCE_HASH,
    PARAMS,
    ARCH,
    PROCESSORS,
    FAULTED
  };
  const struct winner winner = {.key = {text_at(row, DEVICE), text_at(row, KERNEL),
                                        text_at(row, VOLUME), text_at(row, PRECISION),
                                        text_at(row, VARIANT)},
                                .source_hash = (uint64_t)sqlite3_column_int64(row, SOURCE_HASH),
                                .params = text_at(row, PARAMS),
                                .generation = generation_of(text_at(row, ARCH)),
                                .processors = sqlite3_column_int(row, PROCESSORS) & 0xffffff,
                                .faulted = sqlite3_column_int(row, FAULTED)};
  return winner_list_add(context, &winner);
}

latune_status db_winners(struct db *db, struct winner_list *list) {
  *list = (struct winner_list){0};
  TRY(db_query(db, "winners", NULL, read_winner, list));
  return db_query(db, "faults", NULL, read_winner, list);
}

latune_status winner_list_add(struct winner_list *list, const struct winner *winner) {
  TRY(GROW(list->items, list->count));
  struct winner *copy = &list->items[list->count];
  *copy = *winner;
  TRY(key_copy(&winner->key, &copy->key));
  copy->params = strdup(winner->params);
  if (!copy->params) key_free(&copy->key);
  list->count += copy->params != NULL;
  return ALLOCATED(copy->params);
}

latune_status winner_list_add_trial(struct winner_list *list, const struct run *run, size_t trial) {
  struct winner winner = {.key = run->key,
                          .source_hash = run->source_hash,
                          .generation = generation_of(run->model.arch),
                          .processors = run->model.processors,
                          .faulted = run->trials[trial].status != TRIAL_OK};
  TRY(space_params(&run->space, run->trials[trial].point, &winner.params));
  const latune_status status = winner_list_add(list, &winner);
  free(winner.params);
  return status;
}

latune_status winners_faults(const struct winner_list *list, const struct key *key,
                             uint64_t source_hash, struct words *params) {
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *entry = &list->items[i];
    if (entry->faulted && entry->source_hash == source_hash && key_equal(&entry->key, key))
      TRY(words_add(params, entry->params));
  }
  return LATUNE_OK;
}

void winner_list_free(struct winner_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    key_free(&list->items[i].key);
    free(list->items[i].params);
  }
  free(list->items);
  *list = (struct winner_list){0};
}

struct target {
  const struct key *key;
  const struct device_model *model;
};

enum { MEASURES = 5 };

static void measure_distance(const struct winner *winner, const struct target *target,
                             double distance[MEASURES]) {
  const bool other_device = strcmp(winner->key.device, target->key->device) != 0;
  distance[0] = other_device;
  distance[1] = other_device * abs(winner->generation - generation_of(target->model->arch));
  distance[2] = other_device * abs(winner->processors - target->model->processors);
  distance[3] = key_volume_distance(&winner->key, target->key);
  distance[4] = strcmp(winner->key.volume, target->key->volume) != 0;
}

static int closest_first(const void *first, const void *second, void *target) {
  const struct winner *a = *(const struct winner *const *)first,
                      *b = *(const struct winner *const *)second;
  double to_a[MEASURES], to_b[MEASURES];
  measure_distance(a, target, to_a);
  measure_distance(b, target, to_b);
  for (int i = 0; i < MEASURES; i++)
    if (to_a[i] != to_b[i]) return COMPARE(to_a[i], to_b[i]);
  return COMPARE(a, b);
}

latune_status winners_rank(const struct winner_list *list, const struct key *key,
                           uint64_t source_hash, bool others_too, const struct device_model *model,
                           const struct winner ***ranked, size_t *count) {
  TRY(NEW(*ranked, list->count));
  *count = 0;
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *winner = &list->items[i];
    if (!winner->faulted && winner->source_hash == source_hash && key_is_kin(&winner->key, key) &&
        (others_too || key_equal(&winner->key, key)))
      (*ranked)[(*count)++] = winner;
  }
  qsort_r(*ranked, *count, sizeof **ranked, closest_first, &(struct target){key, model});
  return LATUNE_OK;
}
