/* Whether a reference proves anything. One that every candidate would reproduce, right or wrong, is
 * no check at all. */
#pragma once

#include "tuner/check/stage.h"

/* Judges the outputs of the launch that has just ended, against what they held before it. If they
 * prove nothing this is LATUNE_ERROR_CHECK, with the cause and the remedy. */
latune_status evidence_require(const struct stage *stage, bool *is_unchanged);
