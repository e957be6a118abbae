/* A row for each trial. */
#include "core/base/csv.h"
#include "core/types/space_json.h"
#include "formats/formats.h"

#include <math.h>

latune_status write_csv(const struct run *run, bool first, FILE *file) {
  if (first)
    fputs("device,arch,kernel,volume,precision,variant,params,status,time_us,spread_us,samples,"
          "block,grid,shared_bytes,compile_us,benchmark_us,winner,default\n",
          file);
  for (size_t i = 0; i < run->trial_count; i++) {
    const struct trial *trial = &run->trials[i];
    const double launched = trial->grid ? 1 : NAN;
    char *params;
    TRY(space_params(&run->space, trial->point, &params));
    const char *const texts[] = {
        run->key.device,    run->model.arch,  run->key.kernel, run->key.volume,
        run->key.precision, run->key.variant, params,          trial_status_name(trial->status)};
    const double numbers[] = {trial->time_us,
                              trial->spread_us,
                              trial->samples ? (double)trial->samples : NAN,
                              launched * trial->block,
                              launched * trial->grid,
                              launched * trial->shared_bytes,
                              trial->compile_us,
                              trial->benchmark_us,
                              i == run->winner,
                              i == run->default_trial};
    for (size_t c = 0; c < COUNT_OF(texts); c++) csv_text(file, texts[c], ',');
    for (size_t c = 0; c < COUNT_OF(numbers); c++)
      csv_number(file, numbers[c], c + 1 < COUNT_OF(numbers) ? ',' : '\n');
    free(params);
  }
  return LATUNE_OK;
}
