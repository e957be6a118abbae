/* Tuning at several sizes, and the ranges that come of it. */
#include "api/result.h"
#include "api/tune.h"
#include "api/user_kernels.h"
#include "core/base/sized.h"
#include "core/types/ranges.h"

static int by_volume(const void *a, const void *b, void *context) {
  latune_kernel *const *kernels = context;
  const size_t first = *(const size_t *)a, second = *(const size_t *)b;
  const int order = COMPARE(volume_size(kernels[first]->plans.kernel.tunable.key.volume),
                            volume_size(kernels[second]->plans.kernel.tunable.key.volume));
  return order ? order : COMPARE(first, second);
}

static latune_status note_range(const struct served_size *sizes, size_t count, size_t at) {
  latune_result *result = (latune_result *)sizes[at].run; /* which starts with its run */
  size_t first = at;
  while (first && sizes[first - 1].range == sizes[at].range) first--;
  result->range.index = sizes[at].range, result->range.trial = sizes[at].trial;
  TRY(text_set(&result->range.first, sizes[first].run->key.volume));
  return text_set(&result->range.last, sizes[range_end(sizes, count, at)].run->key.volume);
}

static latune_status note_ranges(latune_result **results, size_t count) {
  latune_status status;
  struct served_size *sizes;
  for (size_t i = 0; i < count; i++)
    if (results[i]->sweep.run.winner == NO_INDEX) return LATUNE_OK;
  TRY(NEW(sizes, count));
  for (size_t i = 0; i < count; i++) sizes[i].run = &results[i]->sweep.run;
  CHECK(ranges_find(sizes, count));
  for (size_t i = 0; i < count; i++) CHECK(note_range(sizes, count, i));
done:
  free(sizes);
  return status;
}

latune_status tune_sizes(latune_context *context, latune_kernel *const *kernels,
                         const latune_tune_options *const *options, struct size_sweep sizes,
                         latune_result **results) {
  latune_status status;
  size_t *order;
  for (size_t i = 0; i < sizes.count; i++) results[i] = NULL;
  for (size_t i = 0; i < sizes.count; i++) TRY(kernel_check_own(context, kernels[i]));
  sizes.announces = true;
  TRY(NEW(order, sizes.count));
  for (size_t i = 0; i < sizes.count; i++) order[i] = i;
  qsort_r(order, sizes.count, sizeof *order, by_volume, (void *)kernels);
  for (size_t done = 0; done < sizes.count; done++) {
    const size_t next = order[size_sweep_next(sizes.count, done)];
    CHECK(
        tune_size(context, kernels[next], options ? options[next] : NULL, &sizes, &results[next]));
  }
  CHECK(note_ranges(results, sizes.count));
done:
  size_sweep_free(&sizes);
  free(order);
  return status;
}

latune_status latune_tune_sizes(latune_context *context, latune_kernel *const *kernels,
                                const latune_tune_options *const *options, size_t count,
                                latune_result **results) {
  if (!kernels || !results || !count)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_tune_sizes needs at least one kernel, and a place for each result");
  return tune_sizes(context, kernels, options, (struct size_sweep){.count = count}, results);
}

latune_status latune_result_range(const latune_result *result, latune_range *range) {
  latune_range ours = LATUNE_RANGE_INIT;
  if (!result || !range)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_result_range needs a result and a range, not NULL");
  TRY(read_sized(range, &ours, "latune_range"));
  if (!result->range.last)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a result has a range only once latune_tune_sizes has a winner for every size");
  ours = (latune_range){.size = range->size,
                        .index = result->range.index,
                        .first = result->range.first,
                        .last = result->range.last,
                        .params = result->params.items[result->range.trial],
                        .trial = result->range.trial,
                        .loss = fmax(run_loss(&result->sweep.run, result->range.trial), 0)};
  memcpy(range, &ours, range->size);
  return LATUNE_OK;
}
