/* The worker's directory for temporary files. There is one at a time. */
#pragma once

#include "core/basics.h"

/* `*path` lasts until the directory is removed. */
latune_status scratch_create(const char **path);

/* Removes it with its files, if it exists. The thread that ends the worker may call this too. */
void scratch_remove(void);
