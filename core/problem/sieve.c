#include "core/problem/sieve.h"

#include "core/data/arguments.h"

/* Enough to hide the cost of a call into Python, and few enough to stay in the cache there. */
enum { MOST_WAITING = 1024 };

latune_status sieve_open(const struct problem *problem, point_keeper *keep, void *context,
                         struct sieve *sieve) {
  struct text_builder builder;
  *sieve = (struct sieve){problem, keep, .context = context};
  TRY(NEW(sieve->waiting, MOST_WAITING * problem->knob_count));
  TRY(builder_open(&builder));
  fputc('{', builder.file);
  for (size_t k = 0; k < problem->knob_count; k++) {
    const struct words *values = &problem->knobs[k].values;
    fprintf(builder.file, "%s\"%s\":[", k ? "," : "", problem->knobs[k].name);
    for (size_t v = 0; v < values->count; v++)
      fprintf(builder.file, "%s%s", v ? "," : "", values->items[v]);
    fputc(']', builder.file);
  }
  fputc('}', builder.file);
  return builder_finish(&builder, &sieve->knobs);
}

void sieve_close(struct sieve *sieve) {
  free(sieve->knobs);
  free(sieve->waiting);
}

latune_status sieve_add(struct sieve *sieve, const uint16_t *indices) {
  const size_t width = sieve->problem->knob_count;
  memcpy(sieve->waiting + sieve->count++ * width, indices, width * sizeof *indices);
  return sieve->count == MOST_WAITING ? sieve_flush(sieve) : LATUNE_OK;
}

latune_status sieve_flush(struct sieve *sieve) {
  const struct problem *problem = sieve->problem;
  const size_t count = sieve->count;
  unsigned char allowed[MOST_WAITING] = {0};
  sieve->count = 0;
  if (count && problem->sieve(sieve->knobs, sieve->waiting, count, allowed, problem->user_data))
    return FAIL_STOPPED();
  for (size_t i = 0; i < count; i++)
    if (allowed[i]) TRY(sieve->keep(sieve->context, sieve->waiting + i * problem->knob_count));
  return LATUNE_OK;
}
