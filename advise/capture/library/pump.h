/* One core recognises and writes pieces far more slowly than the GPU delivers them, so helper
 * threads do that. They never call the driver. Only the thread that captures may call these. */
#pragma once

#include "advise/capture/library/pieces.h"

/* Starts the helpers if this is the first call, and gives the memory in which all buffers lie. */
latune_status pump_open(void **memory, size_t *bytes);

/* Whether an address is in that memory. */
bool pump_holds(uintptr_t address);

/* Waits for a buffer of PIECE_BYTES. One of the next two must follow. */
char *pump_take(void);

/* Has holding_put called for the start of that buffer. */
void pump_put(char *buffer, struct holding *holding, size_t index, size_t bytes,
              const struct fingerprint *fingerprint);
void pump_give_back(char *buffer);

/* Waits until all has been put, and gives a failure among those. */
latune_status pump_drain(void);
