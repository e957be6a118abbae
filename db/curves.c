#include "db/curves.h"

#include "db/connection.h"

latune_status db_insert_curve(struct db *db, int64_t run_id, const struct curve *curve) {
  TRY(db_query(db, "drop_curve",
               BINDINGS(BIND_INTEGER("run_id", run_id), BIND_TEXT("strategy", curve->strategy)),
               NULL, NULL));
  for (size_t i = 0; i < curve->count; i++) {
    const struct curve_point *point = &curve->points[i];
    if (i + 1 < curve->count && point->evaluations % divide_up(point->evaluations, 100)) continue;
    TRY(db_query(db, "add_curve_point",
                 BINDINGS(BIND_INTEGER("run_id", run_id), BIND_TEXT("strategy", curve->strategy),
                          BIND_INTEGER("evaluations", point->evaluations),
                          BIND_REAL("fraction", point->fraction),
                          BIND_REAL("standard_error", point->standard_error),
                          BIND_REAL("seconds", point->seconds),
                          BIND_INTEGER("repeats", curve->repeats),
                          BIND_INTEGER("seed", curve->seed)),
                 NULL, NULL));
  }
  return LATUNE_OK;
}

latune_status db_add_curve(struct db *db, int64_t run_id, const struct curve *curve) {
  TRY(db_forbid_directory(db));
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  return db_finish(db, db_insert_curve(db, run_id, curve));
}

struct reading {
  struct curve curve;
  curve_visitor *visit;
  void *context;
};

static latune_status read_point(void *context, struct db_row *row) {
  struct reading *reading = context;
  struct curve *curve = &reading->curve;
  if (curve->count &&
      strncmp(curve->strategy, column_text(row, "strategy"), sizeof curve->strategy - 1) != 0) {
    TRY(reading->visit(reading->context, curve));
    curve->count = 0;
  }
  COLUMN_COPY(curve->strategy, row, "strategy");
  curve->repeats = (size_t)column_integer(row, "repeats");
  curve->seed = (uint64_t)column_integer(row, "seed");
  TRY(GROW(curve->points, curve->count));
  curve->points[curve->count++] =
      (struct curve_point){(size_t)column_integer(row, "evaluations"), column_real(row, "fraction"),
                           column_real(row, "standard_error"), column_real(row, "seconds")};
  return LATUNE_OK;
}

latune_status db_each_curve(struct db *db, int64_t run_id, curve_visitor *visit, void *context) {
  struct reading reading = {.visit = visit, .context = context};
  latune_status status =
      db_query(db, "curves", BINDINGS(BIND_INTEGER("run_id", run_id)), read_point, &reading);
  if (status == LATUNE_OK && reading.curve.count) status = visit(context, &reading.curve);
  free(reading.curve.points);
  return status;
}
