/* The GPU reads its memory a hundred times as fast as it can send it. So a kernel sums up each
 * piece of a large allocation, and only pieces that are new cross the bus. Only the thread that
 * captures may call this. */
#pragma once

#include "advise/capture/library/allocations.h"
#include "advise/capture/library/pieces.h"

/* Its time is not the program's. */
#define FINGERPRINT_KERNEL "latune_fingerprint"

/* Gives a fingerprint for each whole piece of a range, which the caller frees; or NULL if that
 * would not pay or cannot be done. The pump must be open and pinned, and the GPU idle. */
struct fingerprint *fingerprints_take(const struct memory_range *range);
