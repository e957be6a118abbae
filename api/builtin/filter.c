#include "api/builtin/filter.h"

#include "core/base/words.h"
#include "kernels/selection.h"

latune_status filter_add_builtin_names(struct filter *filter) {
  bool chosen[OPERATION_COUNT] = {0};
  char volume[VOLUME_TEXT_BYTES];
  struct lattice lattice;
  if (words_contain(&filter->kernels, "all")) words_free(&filter->kernels);
  for (size_t i = 0; i < filter->kernels.count; i++)
    operation_select(filter->kernels.items[i], chosen);
  for (size_t i = 0; i < OPERATION_COUNT; i++)
    if (chosen[i]) TRY(words_add(&filter->kernels, operations[i].name));
  for (size_t i = filter->volumes.count; i-- > 0;)
    if (lattice_parse(filter->volumes.items[i], &lattice) == LATUNE_OK)
      TRY(words_add(&filter->volumes, lattice_format(lattice, volume)));
  return LATUNE_OK;
}
