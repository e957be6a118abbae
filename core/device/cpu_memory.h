/* The CPU device's operations on memory. core/device/device.h has their contracts. */
#pragma once

#include "core/device/device.h"

size_t cpu_free_bytes(struct device *device);
latune_status cpu_allocate(struct device *device, size_t bytes, void **memory);
void cpu_release(struct device *device, void *memory);
latune_status cpu_allocate_fenced(struct device *device, size_t *bytes, void **memory);
void cpu_release_fenced(struct device *device, void *memory, size_t bytes);
latune_status cpu_check_memory(struct device *device, const void *memory, size_t bytes);
struct allocation cpu_find_allocation(struct device *device, const void *address);
size_t cpu_reach(struct device *device, const char *edge, bool upwards, size_t most);
latune_status cpu_peek(struct device *device, const void *memory, void *mapped, size_t bytes);
latune_status cpu_copy(struct device *device, void *to, const void *from, size_t bytes);
latune_status cpu_fill(struct device *device, void *memory, unsigned char byte, size_t bytes);
