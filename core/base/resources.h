/* What this process may use of the machine, under a scheduler's or a container's limits. */
#pragma once

#include <stddef.h>

/* By its affinity, its control groups' quotas and Slurm's grant; at least 1. */
size_t granted_cores(void);

size_t granted_memory_bytes(void);
