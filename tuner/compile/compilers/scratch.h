/* The worker's directories for temporary files. */
#pragma once

#include "core/base/basics.h"

enum scratch { SCRATCH_OF_BUILD, SCRATCH_OF_WORKER };

/* Creates the directory unless it exists. `*path` lasts until it is removed. */
latune_status scratch_create(enum scratch which, const char **path);

/* Removes it with its files, if it exists. The thread that ends the worker may call this too. */
void scratch_remove(enum scratch which);
