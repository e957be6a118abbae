/* Saying why a candidate that was faster than the winner did not win. */
#pragma once

#include "core/types/run.h"

/* Notes the fastest such candidate's gain in its trial's `extra`, which is stored. */
latune_status rejection_note(struct run *run);

/* Whether the noted candidate was right on the given data, so that its user may want it after all.
 */
bool rejection_is_by_hard_input(const struct run *run);

/* Gives a sentence on the noted candidate, which the caller frees, or NULL if there is none. */
latune_status rejection_explain(const struct run *run, char **text);
