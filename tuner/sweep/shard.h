/* Which part of a sweep this process takes, and on which GPU. */
#pragma once

#include "core/device/device.h"

struct shard {
  int index, count;     /* from 0; a process alone is 0 of 1 */
  int local_rank;       /* among the launcher's ranks on this node; -1 with no launcher */
  const char *variable; /* of the environment, which gave the index; else NULL */
  bool has_peers; /* the environment shows other ranks, which it may not be able to split work with
                   */
};

/* From a text such as "0/4", or if that is NULL from mpirun's or srun's environment. */
latune_status shard_find(const char *text, struct shard *shard);

/* This rank's GPU, or LATUNE_DEVICE_AUTOMATIC. */
int shard_device(const struct shard *shard);

/* Warns if ranks may be sharing the device. */
void shard_check_device(const struct shard *shard, const struct device *device);

/* Flags this shard's jobs, so that all shards get about the same cost. */
latune_status shard_by_cost(const struct shard *shard, const double *costs, size_t count,
                            bool *own);

/* Whether a point of a space is this shard's. Shares are equal, and follow no knob. */
bool shard_has_point(const struct shard *shard, size_t point);
