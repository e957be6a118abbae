#include "db/winners.h"

#include "core/types/space_json.h"
#include "db/connection.h"

int generation_of(const char *arch) {
  return strncmp(arch, "sm_", 3) == 0 ? (int)MIN(strtoul(arch + 3, NULL, 10), 9999) : 0;
}

static char *text_at(struct db_row *row, int column) {
  const unsigned char *text = sqlite3_column_text(row->statement, column);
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
static latune_status read_winner(void *context, struct db_row *row) {
  enum { DEVICE, KERNEL, VOLUME, PRECISION, VARIANT, SOURCE_HASH, PARAMS, ARCH, PROCESSORS };
  enum { OWN_SOURCE_HASH = PROCESSORS + 1, PARTIAL, EVALUATED, ORIGIN, STATUS };
  enum { DESCRIPTION = STATUS + 1, STRATEGY, TIME, RUN_ID, HAD_FAILURES, CHALLENGED };
  struct winner winner = {
      {text_at(row, DEVICE), text_at(row, KERNEL), text_at(row, VOLUME), text_at(row, PRECISION),
       text_at(row, VARIANT)},
      text_at(row, PARAMS),
      text_at(row, DESCRIPTION),
      {.source_hash = (uint64_t)sqlite3_column_int64(row->statement, SOURCE_HASH),
       .own_source_hash = (uint64_t)sqlite3_column_int64(row->statement, OWN_SOURCE_HASH),
       .generation = generation_of(text_at(row, ARCH)),
       .processors = sqlite3_column_int(row->statement, PROCESSORS) & 0xffffff,
       .verdict = verdict_of(text_at(row, ORIGIN), strcmp(text_at(row, STATUS), "ok") == 0),
       .thorough = is_thorough(sqlite3_column_int(row->statement, PARTIAL),
                               sqlite3_column_int64(row->statement, EVALUATED)),
       .had_failures = sqlite3_column_int(row->statement, HAD_FAILURES),
       .has_raced = sqlite3_column_int64(row->statement, EVALUATED) > 2,
       .has_searched = strcmp(text_at(row, STRATEGY), STRATEGY_NEIGHBOURS) != 0,
       .met_hard_inputs = sqlite3_column_int(row->statement, CHALLENGED),
       .time_us = sqlite3_column_double(row->statement, TIME)}};
  strncpy(winner.facts.run_id, text_at(row, RUN_ID), sizeof winner.facts.run_id - 1);
  return winner_list_add(context, &winner);
}

latune_status db_winners(struct db *db, struct winner_list *list) {
  *list = (struct winner_list){0};
  TRY(db_query(db, "verdicts", NULL, read_winner, list));
  return db_query(db, "single_verdicts", NULL, read_winner, list);
}

static void winner_free(struct winner *winner) {
  key_free(&winner->key);
  free(winner->params);
  free(winner->description);
}

latune_status winner_list_add(struct winner_list *list, const struct winner *winner) {
  TRY(GROW(list->items, list->count));
  struct winner *copy = &list->items[list->count];
  *copy = *winner;
  TRY(key_copy(&winner->key, &copy->key));
  copy->params = strdup(winner->params), copy->description = strdup(winner->description);
  if (copy->params && copy->description) return list->count++, LATUNE_OK;
  winner_free(copy);
  return FAIL_MEMORY();
}

latune_status winner_list_add_run(struct winner_list *list, const struct run *run) {
  const struct trial *trial = &run->trials[run->winner == NO_INDEX ? 0 : run->winner];
  struct winner winner = {
      .key = run->key,
      .description = run->problem ? run->problem : "",
      .facts = {.source_hash = run->source_hash,
                .own_source_hash = trial->code.source_hash,
                .generation = generation_of(run->model.arch),
                .processors = run->model.processors,
                .verdict = verdict_of(run->origin, trial->status == TRIAL_OK),
                .thorough = is_thorough(run_is_partial(run), (int64_t)run->evaluated),
                .has_raced = run->evaluated > 2,
                .has_searched = strcmp(run->strategy, STRATEGY_NEIGHBOURS) != 0,
                .met_hard_inputs = run->met_hard_inputs,
                .time_us = trial->time_us}};
  memcpy(winner.facts.run_id, run->id, sizeof run->id);
  for (size_t i = 0; run->problem && i < run->trial_count; i++)
    winner.facts.had_failures |=
        run->trials[i].status != TRIAL_OK && run->trials[i].status != TRIAL_COMPILE_FAILED;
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
  struct winner_walk walk = {.list = list};
  for (const struct winner *entry; (entry = winner_next(&walk));) {
    if (entry->facts.verdict == VERDICT_FAULTED && entry->facts.source_hash == source_hash &&
        key_equal(&entry->key, key))
      TRY(words_add(params, entry->params));
  }
  return LATUNE_OK;
}

const struct winner *winners_find(const struct winner_list *list, const struct winner *like) {
  struct winner_walk walk = {.list = list};
  const struct winner *first = NULL;
  for (const struct winner *entry; (entry = winner_next(&walk));) {
    if (entry->facts.source_hash != like->facts.source_hash ||
        entry->facts.own_source_hash != like->facts.own_source_hash ||
        !key_equal(&entry->key, &like->key) || strcmp(entry->params, like->params) != 0)
      continue;
    if (entry->facts.met_hard_inputs || (!first && entry->facts.verdict >= VERDICT_WRONG))
      return entry;
    if (!first) first = entry;
  }
  return first;
}

static void free_entries(struct winner_list *list) {
  for (size_t i = 0; i < list->count; i++) winner_free(&list->items[i]);
  free(list->items);
}

struct winner_list *winner_list_retain(struct winner_list *list) {
  if (list) __atomic_fetch_add(&list->other_holders, 1, __ATOMIC_RELAXED);
  return list;
}

void winner_list_release(struct winner_list *list) {
  while (list && __atomic_fetch_sub(&list->other_holders, 1, __ATOMIC_ACQ_REL) == 0) {
    struct winner_list *rest = list->rest;
    free_entries(list);
    free(list);
    list = rest;
  }
}

latune_status winner_list_extend(struct winner_list **list, const struct run *run) {
  if (__atomic_load_n(&(*list)->other_holders, __ATOMIC_ACQUIRE)) {
    struct winner_list *front;
    TRY(NEW(front, 1));
    front->rest = *list, *list = front;
  }
  return winner_list_add_run(*list, run);
}

void winner_list_free(struct winner_list *list) {
  free_entries(list);
  winner_list_release(list->rest);
  *list = (struct winner_list){0};
}
