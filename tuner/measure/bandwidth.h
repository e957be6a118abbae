/* The ceiling that a memory-bound kernel is measured against. */
#pragma once

#include "core/device/device.h"

/* Times a large device-to-device copy, counting the bytes read and the bytes written. */
latune_status copy_bandwidth(struct device *device, double *gbytes_per_s);
