/* Which of the wanted counters a chip has, and under which names. It needs no GPU. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "tuner/measure/cupti/host.h"

/* Zero is a valid one to free. */
struct counter_selection {
  struct words spellings; /* the chip's names for those that it has, */
  size_t *places;         /* and where each is among the wanted ones */
  struct words missing;
};

/* Adds the counters that the chip has to `host`, which is open for that chip and stays so. A name
 * that neither the chip nor latune knows is LATUNE_ERROR_ARGUMENT. */
latune_status counters_select(struct cupti_host *host, const struct words *wanted,
                              struct counter_selection *selection);
void counter_selection_free(struct counter_selection *selection);
