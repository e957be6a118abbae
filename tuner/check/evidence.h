/* Whether a reference proves anything. One that every candidate would reproduce, right or wrong, is
 * no check at all. */
#pragma once

#include "tuner/check/snapshot.h"

/* What a pure output holds before a checked launch: an ordinary number in every format. A NaN would
 * hide the errors of a kernel that adds to it. */
enum { POISON = 0x3f };

/* Judges the outputs of the launch that has just ended, against the snapshot from before it. If
 * they prove nothing this is LATUNE_ERROR_CHECK, with the cause and the remedy. */
latune_status evidence_require(const struct snapshot *snapshot);

/* Whether some device memory holds only zeros. */
latune_status memory_is_zero(struct device *device, const void *memory, size_t bytes, bool *zero);
