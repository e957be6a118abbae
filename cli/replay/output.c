#include "cli/replay/output.h"

#include "cli/common/table.h"
#include "core/base/csv.h"
#include "core/types/space_json.h"

#include <math.h>

const struct file_kind trace_kind = {"a trace of latune's",
                                     "device,kernel,volume,precision,variant,repeat,step,*"};

void trace_begin(FILE *file) {
  fputs("device,kernel,volume,precision,variant,repeat,step,params,status,time_us,best_time_us,"
        "fraction_of_optimum,simulated_seconds\n",
        file);
}

static void write_key(FILE *file, const struct key *key) {
  const char *const texts[] = {key->device, key->kernel, key->volume, key->precision, key->variant};
  for (size_t i = 0; i < COUNT_OF(texts); i++) csv_text(file, texts[i], ',');
}

latune_status trace_write(FILE *file, const struct replay *replay) {
  const struct run *run = replay->run;
  const double optimum_us = run_best_time(run);
  for (size_t repeat = 0; repeat < replay->repeats; repeat++) {
    const size_t *tried = replay->trials + repeat * replay->steps;
    struct replay_progress progress = {.best_us = NAN};
    for (size_t step = 0; step < replay->steps && tried[step] != NO_INDEX; step++) {
      const struct trial *trial = &run->trials[tried[step]];
      char *params;
      TRY(space_params(&run->space, trial->point, &params));
      replay_advance(&progress, trial, optimum_us);
      write_key(file, &run->key);
      fprintf(file, "%zu,%zu,", repeat + 1, step + 1);
      csv_text(file, params, ',');
      csv_text(file, trial_status_name(trial->status), ',');
      const double numbers[] = {trial->time_us, progress.best_us, progress.fraction,
                                progress.seconds};
      for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_number(file, numbers[i], i + 1 < COUNT_OF(numbers) ? ',' : '\n');
      free(params);
    }
  }
  return LATUNE_OK;
}

latune_status replay_results_add(json_object *results, const char *strategy,
                                 const struct replay *replay) {
  const struct run *run = replay->run;
  const struct curve_point *last = &replay->curve[replay->steps - 1];
  const char *const texts[][2] = {
      {"device", run->key.device}, {"arch", run->model.arch},         {"kernel", run->key.kernel},
      {"volume", run->key.volume}, {"precision", run->key.precision}, {"variant", run->key.variant},
      {"strategy", strategy}};
  const struct {
    const char *name;
    double value;
    bool whole;
  } numbers[] = {{"points", (double)replay->search.view.point_count, true},
                 {"budget", (double)replay->settings->limits.budget, true},
                 {"repeats", (double)replay->repeats, true},
                 {"optimum_us", run_best_time(run), false},
                 {"fraction_of_optimum", last->fraction, false},
                 {"standard_error", last->standard_error, false},
                 {"simulated_seconds", last->seconds, false}};
  json_object *result = json_object_new_object();
  TRY(ALLOCATED(result && json_object_array_add(results, result) == 0));
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    json_object_object_add(result, texts[i][0], json_object_new_string(texts[i][1]));
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    json_object_object_add(result, numbers[i].name,
                           numbers[i].whole ? json_object_new_int64((int64_t)numbers[i].value)
                           : isfinite(numbers[i].value) ? json_object_new_double(numbers[i].value)
                                                        : NULL);
  return LATUNE_OK;
}

static double number_in(json_object *result, const char *name) {
  json_object *value = json_object_object_get(result, name);
  return value ? json_object_get_double(value) : NAN;
}

latune_status replay_results_print(json_object *results) {
  static const char *const texts[] = {"device",    "kernel",  "volume",
                                      "precision", "variant", "points"};
  const size_t count = json_object_array_length(results);
  struct table table = {.alignment = "lllllrrrr"};
  double total = 0, variance = 0;
  table_headings(&table, "device,kernel,volume,precision,variant,points,fraction of "
                         "optimum,standard error,simulated time");
  for (size_t i = 0; i < count; i++) {
    json_object *result = json_object_array_get_idx(results, i);
    for (size_t c = 0; c < COUNT_OF(texts); c++)
      table_cell(&table, "%s", json_object_get_string(json_object_object_get(result, texts[c])));
    table_number(&table, 4, number_in(result, "fraction_of_optimum"), "");
    table_number(&table, 4, number_in(result, "standard_error"), "");
    table_number(&table, 2, number_in(result, "simulated_seconds"), " s");
    total += number_in(result, "fraction_of_optimum");
    variance += pow(number_in(result, "standard_error"), 2);
  }
  if (count > 1) {
    for (size_t c = 0; c < COUNT_OF(texts); c++) table_cell(&table, "%s", c ? "" : "mean");
    table_number(&table, 4, total / (double)count, "");
    table_number(&table, 4, sqrt(variance) / (double)count, "");
    table_cell(&table, "%s", "");
  }
  return table_print(&table);
}
