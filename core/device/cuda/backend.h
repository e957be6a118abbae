/* What the parts of the GPU's backend share. core/device/device.h has the contracts of its
 * operations. */
#pragma once

#include "core/device/cuda/cubin_cache.h"
#include "core/device/cuda/driver.h"
#include "core/device/device.h"

struct cuda_state {
  struct driver driver;
  struct compiler compiler;
  struct cubin_cache cache;
  CUdevice handle;
  CUcontext context;
  CUevent marks[2], fork;
  CUstream side; /* it and `fork` are for branches */
  int driver_version;
  size_t texture_alignment;
  bool is_hopper_or_later;  /* so it has clusters and tensor maps */
  bool maps_show_addresses; /* that has been seen */
  bool overlaps;            /* built-in kernels start early; see await_previous_kernel */
};

static inline struct cuda_state *state_of(const struct device *device) { return device->state; }

/* Calls the driver of `device`, plainly or for a status. */
#define DRIVER(call) (device->abandoned ? CUDA_ERROR_LAUNCH_TIMEOUT : state_of(device)->driver.call)
#define CUDA(action, call) driver_status(&state_of(device)->driver, DRIVER(call), action)

/* In memory.c. */
size_t cuda_free_bytes(struct device *device);
latune_status cuda_allocate(struct device *device, size_t bytes, void **memory);
latune_status cuda_check_memory(struct device *device, const void *memory, size_t bytes);
bool cuda_is_pageable(struct device *device, const void *memory, size_t bytes);
void cuda_release(struct device *device, void *memory);
latune_status cuda_allocate_mapped(struct device *device, size_t bytes, void **memory);
void cuda_release_mapped(struct device *device, void *memory);
latune_status cuda_allocate_fenced(struct device *device, size_t *bytes, void **memory);
latune_status cuda_share_fenced(struct device *device, size_t *bytes, void **memory, int *file);
void cuda_release_fenced(struct device *device, void *memory, size_t bytes);
struct allocation cuda_find_allocation(struct device *device, const void *address);
size_t cuda_reach(struct device *device, const char *edge, bool upwards, size_t most);
latune_status cuda_peek(struct device *device, const void *memory, void *mapped, size_t bytes);
latune_status cuda_copy(struct device *device, void *to, const void *from, size_t bytes);
latune_status cuda_fill(struct device *device, void *memory, unsigned char byte, size_t bytes);
void cuda_texture_create(struct device *device, void *memory, size_t bytes, uint64_t *texture,
                         uint32_t *first_texel);
void cuda_texture_destroy(struct device *device, uint64_t texture);

/* In tensor_maps.c. */
latune_status cuda_encode_map(struct device *device, const latune_tensor_map *map,
                              enum element_type element, union encoded_map *encoded);
latune_status cuda_maps_hide_addresses(struct device *device, bool *hidden);

/* In functions.c. */
bool cuda_is_compiled(struct device *device, const struct program *program);
void cuda_precompile(struct device *device, const struct program *programs, size_t count);
void cuda_unload(struct device *device, struct function *function);
latune_status cuda_load(struct device *device, const struct program *program,
                        struct function *function);
latune_status cuda_load_binary(struct device *device, const struct binary *binary,
                               struct function *function);
int cuda_resident_blocks(struct device *device, const struct function *function, int block);
int cuda_suggested_block(struct device *device, const struct function *function);
latune_status cuda_launch(struct device *device, const struct launch *launch,
                          const void *arguments);
