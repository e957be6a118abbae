#include "db/winners.h"

#include "core/types/space_json.h"
#include "db/connection.h"

static int generation_of(const char *arch) {
  return strncmp(arch, "sm_", 3) == 0 ? (int)MIN(strtoul(arch + 3, NULL, 10), 9999) : 0;
}

static char *text_at(sqlite3_stmt *row, int column) {
  const unsigned char *text = sqlite3_column_text(row, column);
  return text ? (char *)text : "";
}

static enum verdict verdict_of(const char *origin, bool is_ok) {
  if (strcmp(origin, ORIGIN_MEASURED) == 0) return VERDICT_WON;
  if (strcmp(origin, ORIGIN_FAULT) == 0) return VERDICT_FAULTED;
  return is_ok ? VERDICT_PASSED : VERDICT_WRONG;
}

/* Besides the budget, a search times the default. */
static bool is_thorough(bool partial, int64_t evaluated) {
  return !partial || evaluated > MOST_CANDIDATES_IN_A_MISS + 1;
}

/* Every program's start waits for this, so columns are taken by position. */
static latune_status read_winner(void *context, sqlite3_stmt *row) {
  enum { DEVICE, KERNEL, VOLUME, PRECISION, VARIANT, SOURCE_HASH, PARAMS, ARCH, PROCESSORS };
  enum { OWN_SOURCE_HASH = PROCESSORS + 1, PARTIAL, EVALUATED, ORIGIN, STATUS, IS_FORMAT_1 };
  const struct winner winner = {
      {text_at(row, DEVICE), text_at(row, KERNEL), text_at(row, VOLUME), text_at(row, PRECISION),
       text_at(row, VARIANT)},
      text_at(row, PARAMS),
      {.source_hash = (uint64_t)sqlite3_column_int64(row, SOURCE_HASH),
       .own_source_hash = (uint64_t)sqlite3_column_int64(row, OWN_SOURCE_HASH),
       .generation = generation_of(text_at(row, ARCH)),
       .processors = sqlite3_column_int(row, PROCESSORS) & 0xffffff,
       .verdict = verdict_of(text_at(row, ORIGIN), strcmp(text_at(row, STATUS), "ok") == 0),
       .is_format_1 = sqlite3_column_int(row, IS_FORMAT_1),
       .thorough =
           is_thorough(sqlite3_column_int(row, PARTIAL), sqlite3_column_int64(row, EVALUATED))}};
  return winner_list_add(context, &winner);
}

latune_status db_winners(struct db *db, struct winner_list *list) {
  *list = (struct winner_list){0};
  TRY(db_query(db, "verdicts", NULL, read_winner, list));
  return db_query(db, "single_verdicts", NULL, read_winner, list);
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

latune_status winner_list_add_run(struct winner_list *list, const struct run *run) {
  const struct trial *trial = &run->trials[run->winner == NO_INDEX ? 0 : run->winner];
  struct winner winner = {
      .key = run->key,
      .facts = {.source_hash = run->source_hash,
                .own_source_hash = trial->code.source_hash,
                .generation = generation_of(run->model.arch),
                .processors = run->model.processors,
                .verdict = verdict_of(run->origin, trial->status == TRIAL_OK),
                .thorough = is_thorough(run_is_partial(run), (int64_t)run->evaluated)}};
  TRY(space_params(&run->space, trial->point, &winner.params));
  const latune_status status = winner_list_add(list, &winner);
  free(winner.params);
  TRY(status);
  winner = list->items[list->count - 1];
  memmove(list->items + 1, list->items, (list->count - 1) * sizeof winner);
  list->items[0] = winner;
  return LATUNE_OK;
}

latune_status winners_faults(const struct winner_list *list, const struct key *key,
                             uint64_t source_hash, struct words *params) {
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *entry = &list->items[i];
    if (entry->facts.verdict == VERDICT_FAULTED && entry->facts.source_hash == source_hash &&
        key_equal(&entry->key, key))
      TRY(words_add(params, entry->params));
  }
  return LATUNE_OK;
}

const struct winner *winners_find(const struct winner_list *list, const struct winner *like) {
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *entry = &list->items[i];
    if (entry->facts.source_hash == like->facts.source_hash &&
        entry->facts.own_source_hash == like->facts.own_source_hash &&
        key_equal(&entry->key, &like->key) && strcmp(entry->params, like->params) == 0)
      return entry;
  }
  return NULL;
}

void winner_list_free(struct winner_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    key_free(&list->items[i].key);
    free(list->items[i].params);
  }
  free(list->items);
  *list = (struct winner_list){0};
}

bool keys_share_place(const struct key *a, const struct key *b) {
  return strcmp(a->device, b->device) == 0 && strcmp(a->volume, b->volume) == 0;
}

struct target {
  struct winner_query query;
  bool own_is_thorough; /* some winner of the key itself is; they keep their order in the list */
};

enum { MEASURES = 8 };

static void measure_distance(const struct winner *winner, const struct target *target,
                             double distance[MEASURES]) {
  const struct key *key = target->query.key;
  const struct device_model *model = target->query.model;
  const bool other_device = strcmp(winner->key.device, key->device) != 0;
  const bool own = key_equal(&winner->key, key);
  distance[0] = other_device;
  distance[1] = other_device * abs(winner->facts.generation - generation_of(model->arch));
  distance[2] = other_device * abs(winner->facts.processors - model->processors);
  distance[3] = key_volume_distance(&winner->key, key);
  distance[4] = strcmp(winner->key.volume, key->volume) != 0;
  distance[5] = !(own ? target->own_is_thorough : winner->facts.thorough);
  distance[6] = !own;
  distance[7] = winner->facts.source_hash != target->query.source_hash;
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

static bool has_source(const struct winner_facts *facts, const struct winner_query *query) {
  if (facts->source_hash == query->source_hash) return true;
  const bool same_kind_of_device = !facts->generation == !generation_of(query->model->arch);
  return facts->is_format_1 &&
         (query->former_hash == ANY_SOURCE ? same_kind_of_device
                                           : facts->source_hash == query->former_hash);
}

latune_status winners_rank(const struct winner_list *list, struct winner_query query,
                           const struct winner ***ranked, size_t *count) {
  struct target target = {query, false};
  TRY(NEW(*ranked, list->count));
  *count = 0;
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *winner = &list->items[i];
    if (winner->facts.verdict != VERDICT_WON || !has_source(&winner->facts, &query) ||
        !key_is_kin(&winner->key, query.key) ||
        !(query.anywhere || keys_share_place(&winner->key, query.key)))
      continue;
    (*ranked)[(*count)++] = winner;
    target.own_is_thorough |= winner->facts.thorough && key_equal(&winner->key, query.key);
  }
  qsort_r(*ranked, *count, sizeof **ranked, closest_first, &target);
  return LATUNE_OK;
}
