/* The cache of binaries, whose entries hold only while their inputs are unchanged. */
#pragma once

#include "core/device/binary.h"
#include "tuner/compile/inputs.h"

/* The name under which a recipe's binary is cached. `extra` tells compilers and inputs apart where
 * the recipe does not. */
enum { ENTRY_NAME_BYTES = 48 };
latune_status entry_name(struct recipe *recipe, uint64_t extra, char name[ENTRY_NAME_BYTES]);

/* Reads a cached binary, if all of its inputs are as they were. A damaged entry is an error. */
latune_status entry_read(const char *name, const struct recipe *recipe, struct binary *binary,
                         bool *found);
latune_status entry_write(const char *name, struct inputs *inputs, struct binary *binary);
