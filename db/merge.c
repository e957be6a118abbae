#include "db/merge.h"

#include "db/connection.h"
#include "db/curves.h"
#include "db/insert.h"
#include "db/runs.h"

struct merging {
  struct db *into, *from;
  int64_t run_id; /* in `into` */
  size_t added;
};

/* A pruned run lacks the trials that its ties were counted from, so the count is carried over. */
static latune_status copy_run(struct merging *merging, struct db_row *row) {
  latune_status status;
  struct run run;
  CHECK(db_load_stored_run(merging->from, column_integer(row, "id"), &run));
  CHECK(db_insert_run(merging->into, &run));
  CHECK(db_query(
      merging->into, "set_ties",
      BINDINGS(BIND_TEXT("uid", run.id), BIND_INTEGER("ties", column_integer(row, "ties"))), NULL,
      NULL));
  CHECK(db_query_integer(merging->into, "find_run", BINDINGS(BIND_TEXT("uid", run.id)),
                         &merging->run_id));
  merging->added += merging->run_id != 0;
done:
  run_free(&run);
  return status;
}

struct points {
  int64_t *items; /* rising */
  size_t count;
};

static latune_status add_point(void *context, struct db_row *row) {
  struct points *points = context;
  TRY(GROW(points->items, points->count));
  points->items[points->count++] = sqlite3_column_int64(row->statement, 0);
  return LATUNE_OK;
}

static latune_status read_points(struct db *db, int64_t run_id, struct points *points) {
  return db_query(db, "run_points", BINDINGS(BIND_INTEGER("run_id", run_id)), add_point, points);
}

static bool has_all(struct points held, struct points offered) {
  for (size_t i = 0, at = 0; i < offered.count; i++) {
    while (at < held.count && held.items[at] < offered.items[i]) at++;
    if (at == held.count || held.items[at] != offered.items[i]) return false;
  }
  return true;
}

static latune_status restore_pruned(struct merging *merging, int64_t from_id) {
  latune_status status;
  struct points held = {0}, offered = {0};
  struct run run = {0};
  CHECK(read_points(merging->into, merging->run_id, &held));
  CHECK(read_points(merging->from, from_id, &offered));
  if (has_all(held, offered)) goto done;
  CHECK(db_load_stored_run(merging->from, from_id, &run));
  CHECK(db_restore_trials(merging->into, merging->run_id, &run));
  merging->added++;
done:
  run_free(&run);
  free(held.items);
  free(offered.items);
  return status;
}

static latune_status merge_curve(void *context, const struct curve *curve) {
  const struct merging *merging = context;
  int64_t known;
  TRY(db_query_integer(
      merging->into, "has_curve",
      BINDINGS(BIND_INTEGER("run_id", merging->run_id), BIND_TEXT("strategy", curve->strategy)),
      &known));
  return known ? LATUNE_OK : db_insert_curve(merging->into, merging->run_id, curve);
}

static latune_status merge_run(void *context, struct db_row *row) {
  struct merging *merging = context;
  TRY(db_query_integer(merging->into, "find_run",
                       BINDINGS(BIND_TEXT("uid", column_text(row, "uid"))), &merging->run_id));
  TRY(merging->run_id ? restore_pruned(merging, column_integer(row, "id"))
                      : copy_run(merging, row));
  return db_each_curve(merging->from, column_integer(row, "id"), merge_curve, merging);
}

latune_status db_merge(struct db *into, struct db *from, size_t *added) {
  struct merging merging = {.into = into, .from = from};
  TRY(db_execute(into, "BEGIN IMMEDIATE"));
  TRY(db_finish(into, db_query(from, "all_runs", NULL, merge_run, &merging)));
  *added = merging.added;
  return LATUNE_OK;
}
