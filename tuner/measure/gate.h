/* Holds a stream while a batch is queued behind it. Without that, a kernel of a few microseconds
 * would measure how fast the host launches. */
#pragma once

#include "core/device/device.h"

struct gate;

/* Sets `*gate` to NULL on a device that needs none; the other functions accept that. */
latune_status gate_create(struct device *device, struct gate **gate);
void gate_destroy(struct gate *gate);

/* A launch that waits for the device (CUDA_LAUNCH_BLOCKING, a debugger, a full queue, a callback
 * that synchronises) would never return while the gate is closed. So a watchdog opens it in the
 * end. */
void gate_close(struct gate *gate, double patience_seconds);

/* Leaves every gate of the device open for good, with a warning. */
void gate_abandon(struct gate *gate, const char *reason);

/* Returns false if the watchdog came first, in which case the batch's time is void. */
bool gate_open(struct gate *gate);
