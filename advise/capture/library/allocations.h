/* What the driver knows of an address. */
#pragma once

#include "advise/capture/library/calls.h"

struct memory_range {
  CUdeviceptr base;
  size_t bytes;
  bool is_on_host;
};

/* Whether a word is an address of any memory that CUDA knows. */
bool is_address(CUdeviceptr word);

bool is_managed(CUdeviceptr address);

/* Finds all that a kernel may reach from such an address: its allocation, or all the mappings that
 * adjoin its own within a reserved range. Memory that a replay cannot stand in for is a failure. */
latune_status allocation_find(CUdeviceptr address, struct memory_range *range);

/* The address at which kernels in the current context reach that memory; 0 if they do not. */
CUdeviceptr address_for_kernels(CUdeviceptr address);

/* Whether a range is still as it was found, and those kernels can read it. */
bool allocation_is_in_reach(const struct memory_range *range);

/* Copies a part of it to the host. */
latune_status allocation_read(const struct memory_range *range, size_t start, size_t bytes,
                              void *to);
