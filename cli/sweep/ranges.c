#include "cli/sweep/ranges.h"

#include "cli/common/messages.h"
#include "core/types/ranges.h"
#include "core/types/space_json.h"

static latune_status print_range(latune_result *const *results, size_t count, size_t index) {
  latune_range range = LATUNE_RANGE_INIT, worst = {.loss = -1};
  char *settings;
  for (size_t i = 0; i < count; i++) {
    TRY(latune_result_range(results[i], &range));
    if (range.index == index && range.loss > worst.loss) worst = range;
  }
  TRY(params_describe(worst.params, &settings));
  printf("  %s to %s, at most %.1f %% slower: ", worst.first, worst.last, 100 * worst.loss);
  print_plain(stdout, settings, false);
  putchar('\n');
  free(settings);
  return LATUNE_OK;
}

latune_status print_ranges(latune_result *const *results, size_t count) {
  size_t ranges = 0;
  if (count < 2 || !results[0]->range.last) return LATUNE_OK;
  for (size_t i = 0; i < count; i++) ranges = MAX(ranges, results[i]->range.index + 1);
  printf("\n%zu %s every size within %.0f %% of its best:\n", ranges,
         ranges == 1 ? "range keeps" : "ranges keep", 100 * RANGE_MARGIN);
  for (size_t index = 0; index < ranges; index++) TRY(print_range(results, count, index));
  return LATUNE_OK;
}
