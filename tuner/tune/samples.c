#include "tuner/tune/samples.h"

latune_status trial_keep_samples(struct trial *trial, const double *samples_us, int count) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (int i = 0; i < count; i++) /* as whole picoseconds, which no locale spells differently */
    fprintf(builder.file, "%s%.0fe-9", i ? "," : "{\"times\":[", 1e6 * samples_us[i]);
  fputs("]}", builder.file);
  free(trial->extra);
  return builder_finish(&builder, &trial->extra);
}
