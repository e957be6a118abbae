/* The default's output, which every other launch must reproduce. */
#pragma once

#include "core/tunable.h"

/* Checksums settle most comparisons on the device. A buffer that may differ and still be right is
 * also kept on the host. */
struct reference {
  uint64_t checksums[MAX_WRITTEN_BUFFERS];
  void *copies[MAX_WRITTEN_BUFFERS];
};

/* Takes what the tunable's buffers hold now. Whatever the result, reference_free must follow. */
latune_status reference_take(const struct tunable *tunable, struct reference *reference);
void reference_free(struct reference *reference);

/* Whether what they hold now agrees with it. */
latune_status reference_compare(const struct tunable *tunable, const struct reference *reference,
                                bool *agrees);
