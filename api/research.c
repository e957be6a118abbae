/* Reading views, and finding the run that a replay searches. */
#include "api/builtin/filter.h"
#include "api/reporter.h"
#include "api/result.h"
#include "api/tune.h"
#include "api/user_kernels.h"
#include "core/base/sized.h"
#include "db/db.h"
#include "db/filter.h"
#include "db/views.h"
#include "tuner/replay/replay.h"

static latune_status open_for_reading(const char *given, struct db **db) {
  char *path = NULL;
  if (!given) TRY(db_default_path(&path));
  const latune_status status = db_open(given ? given : path, DB_READ,
                                       &(struct patience){.milliseconds = USUAL_PATIENCE_MS}, db);
  free(path);
  if (status == LATUNE_OK) db_warn(*db, &(struct logger){0});
  return status;
}

struct row_reader {
  latune_row_callback callback;
  void *user_data;
};

static latune_status pass_row(void *context, const char *row) {
  const struct row_reader *reader = context;
  return reader->callback(row, reader->user_data) ? FAIL_STOPPED() : LATUNE_OK;
}

latune_status latune_read_view(const char *database, const char *view, const char *kernel,
                               latune_row_callback callback, void *user_data) {
  struct db *db;
  if (!view || !callback)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_read_view needs a view and a callback, not NULL");
  TRY(open_for_reading(database, &db));
  const latune_status status =
      db_read_view(db, view, kernel, pass_row, &(struct row_reader){callback, user_data});
  db_close(db);
  return status;
}

static latune_status add_if_given(struct words *words, const char *word) {
  return word ? words_add(words, word) : LATUNE_OK;
}

static latune_status load_run(struct db *db, const latune_recorded_space *recorded,
                              struct run *run) {
  latune_status status;
  struct filter filter = {.defaults = CASE_DEFAULTS};
  struct tuning_list list = {0};
  CHECK(add_if_given(&filter.kernels, recorded->kernel));
  CHECK(add_if_given(&filter.devices, recorded->device));
  CHECK(add_if_given(&filter.volumes, recorded->volume));
  CHECK(add_if_given(&filter.precisions, recorded->precision));
  CHECK(words_split(&filter.variants, recorded->variant ? recorded->variant : "", ","));
  CHECK(filter_add_builtin_names(&filter));
  CHECK(db_require_tunings(db, &filter, &list));
  if (list.count > 1) {
    status = FAIL(LATUNE_ERROR_ARGUMENT, "a replay needs one key, and %zu match", list.count);
    tuning_list_explain(&list);
    goto done;
  }
  CHECK(db_load_run(db, list.items[0].run_id, run));
done:
  tuning_list_free(&list);
  filter_free(&filter);
  return status;
}

/* The caller frees the space, whatever the result. */
static latune_status list_space(const latune_kernel_options *given, struct progress progress,
                                struct space *space) {
  latune_status status;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  struct problem problem = {0};
  struct shape shape = {0};
  uint16_t present[MAX_KNOBS];
  size_t count;
  CHECK(read_sized(given, &options, "latune_kernel_options"));
  CHECK(problem_from_options(&options, &(struct logger){0}, &problem));
  CHECK(problem_finish(&problem));
  CHECK(shape_open(&problem, &shape));
  CHECK(shape_knobs(&shape, space, present));
  CHECK(shape_enumerate(&shape, progress, space, &count));
done:
  shape_close(&shape);
  problem_free(&problem);
  return status;
}

static latune_status replay(const latune_recorded_space *recorded,
                            const latune_tune_options *options, latune_result *result) {
  latune_status status;
  struct sweep_settings settings;
  struct reporter reporter;
  struct space within = {0};
  struct replay search = {0};
  struct db *db = NULL;
  CHECK(settings_from_options(options, 0, &settings));
  settings.tuning.progress = reporter_start(options->progress, options->user_data, &reporter);
  CHECK(open_for_reading(recorded->database, &db));
  CHECK(load_run(db, recorded, &result->sweep.run));
  if (recorded->allowed_by)
    CHECK(list_space(recorded->allowed_by, settings.tuning.progress, &within));
  CHECK(replay_begin(&result->sweep.run, &settings.tuning, options->fraction,
                     recorded->allowed_by ? &within : NULL, &search));
  CHECK(replay_once(&search));
  CHECK(result_describe(NULL, result));
done:
  replay_free(&search);
  space_free(&within);
  db_close(db);
  words_free(&settings.metrics);
  return status;
}

latune_status latune_replay(const latune_recorded_space *recorded,
                            const latune_tune_options *options, latune_result **result) {
  latune_recorded_space named = LATUNE_RECORDED_SPACE_INIT;
  latune_tune_options chosen = LATUNE_TUNE_OPTIONS_INIT;
  if (!result)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_replay needs a place for the result, not NULL");
  *result = NULL;
  TRY(read_sized(recorded, &named, "latune_recorded_space"));
  TRY(read_sized(options, &chosen, "latune_tune_options"));
  TRY(NEW(*result, 1));
  const latune_status status = replay(&named, &chosen, *result);
  if (status != LATUNE_OK) latune_result_destroy(*result), *result = NULL;
  return status;
}
