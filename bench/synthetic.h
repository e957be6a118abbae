/* A large synthetic database. */
#pragma once

#include "api/builtin/tunable.h"
#include "bench/bench.h"
#include "core/types/space_json.h"
#include "db/connection.h"
#include "db/db.h"

enum { TRIALS_EACH = 200 };

static inline struct operation_case case_number(int i) {
  const struct lattice lattice = {
      {2, 2, (uint16_t)(2 + 2 * (i % 100)), (uint16_t)(2 + 2 * (i / 100))}};
  return (struct operation_case){.lattice = lattice,
                                 .operation = OPERATION_ax,
                                 .precision = LATUNE_SINGLE,
                                 .y_precision = LATUNE_SINGLE,
                                 .spin = LATUNE_WILSON};
}

/* Every run is of the same kernel, so that the lookup has all of them to rank. */
static inline void write_database(struct device *device, const char *path, int tunings) {
  struct builtin builtin;
  struct db *db;
  struct run run;
  struct operation_case c = case_number(0);
  must(db_open(path, DB_WRITE, NULL, &db));
  must(db_execute(db, "PRAGMA synchronous = OFF"));
  must(builtin_describe(device, &c, &(struct launch_choices){0}, false, NULL, &builtin));
  for (int i = 0; i < tunings; i++) {
    c = case_number(i);
    must(run_begin(&run));
    must(case_key(&c, device->model.name, false, NULL, &run.key));
    must(space_copy_knobs(&builtin.tunable.space, &run.space));
    for (int t = 0; t < TRIALS_EACH; t++) {
      struct trial *trial;
      size_t point;
      must(launch_space_intern(
          &run.space, &builtin.codes,
          (struct launch_rule){32 + t % 32 * 32, 1 + t / 32, SHARED_NONE, CARVEOUT_AUTOMATIC, 0},
          &point));
      must(run_add_trial(&run, point, &trial));
      trial->time_us = 1.5 + t;
    }
    run.model = device->model;
    run.source_hash = builtin.tunable.source_hash;
    run.winner = 0;
    must(db_add_run(db, &run));
    run_free(&run);
  }
  builtin_free(&builtin);
  db_close(db);
}
