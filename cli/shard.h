/* Which part of a sweep this process takes, and on which GPU. */
#pragma once

#include "cli/command.h"
#include "core/device.h"
#include "kernels/selection.h"

struct shard {
  long long index, count;
  long long local_rank; /* among the launcher's ranks on this node; -1 with no launcher */
};

/* From --shard, else from the launcher's environment, else the whole sweep. */
latune_status shard_read(const struct arguments *arguments, struct shard *shard);

/* Keeps this shard's cases, in their order. */
latune_status shard_select(const struct shard *shard, struct case_list *cases);

/* Opens the device that the user names, else this rank's GPU. Warns if ranks may share it. */
latune_status shard_open_device(const struct shard *shard, const struct arguments *arguments,
                                const struct logger *logger, struct device **device);
