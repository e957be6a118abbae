#include "db/curves.h"

#include "db/query.h"

static latune_status add_points(struct db *db, int64_t run_id, const struct curve *curve) {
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
  TRY(db_execute(db, "BEGIN IMMEDIATE"));
  return db_finish(db, add_points(db, run_id, curve));
}
