#include "tuner/sweep/shard.h"

#include "core/base/parsing.h"
#include "core/portable/random.h"

#include <unistd.h>

enum { MAX_SHARDS = 1000000 };

/* mpirun comes before Slurm, whose variables describe its daemons when it runs inside a job. A
 * batch script has SLURM_PROCID too, but only srun sets the step's count. */
static const struct launcher {
  const char *rank, *size;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PMI_RANK", "PMI_SIZE"},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

/* These are set by Open MPI, by MPICH, and the last two by Cray's PALS. */
static const char *const local_ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "PMI_LOCAL_RANK", "PALS_LOCAL_RANKID"};

static latune_status read_number(const char *text, const char *what, int least, int most,
                                 int *number) {
  long long value;
  TRY(parse_integer(text, what, least, most, &value));
  *number = (int)value;
  return LATUNE_OK;
}

/* The shell of `srun --pty` is task 0 of its step, and the other tasks do not run what is typed
 * into it. They do if this process is itself a task. */
static bool is_typed_into_slurm(void) {
  const char *task = getenv("SLURM_TASK_PID");
  return getenv("SLURM_PTY_PORT") && !(task && strtol(task, NULL, 10) == getpid());
}

static bool is_unset_or_equal(const char *variable, const char *other) {
  const char *value = getenv(variable), *other_value = getenv(other);
  return !value || (other_value && strcmp(value, other_value) == 0);
}

/* Slurm's Cray plug-in gives each task PALS's variables too, with Slurm's own numbers. */
static bool is_only_slurms(const char *local_rank) {
  return !local_rank || (local_rank != local_ranks[0] && local_rank != local_ranks[1] &&
                         is_unset_or_equal("PALS_RANKID", "SLURM_PROCID") &&
                         is_unset_or_equal("PMI_RANK", "SLURM_PROCID") &&
                         is_unset_or_equal("PMI_SIZE", "SLURM_STEP_NUM_TASKS"));
}

static latune_status read_launcher(struct shard *shard) {
  const char *local = NULL;
  for (size_t i = COUNT_OF(local_ranks); i-- > 0;)
    if (getenv(local_ranks[i])) local = local_ranks[i];
  const char *task = getenv("SLURM_PROCID"), *tasks = getenv("SLURM_STEP_NUM_TASKS");
  if (is_only_slurms(local) && is_typed_into_slurm()) {
    shard->has_peers = task && tasks && strcmp(tasks, "1") != 0;
    return LATUNE_OK;
  }
  shard->has_peers = getenv("PALS_RANKID");
  if (!local && tasks) local = "SLURM_LOCALID";
  const char *place = local ? getenv(local) : NULL;
  if (place) TRY(read_number(place, local, 0, MAX_SHARDS, &shard->local_rank));
  for (const struct launcher *l = launchers; !shard->count && l < launchers + COUNT_OF(launchers);
       l++) {
    const char *rank = getenv(l->rank), *size = getenv(l->size);
    if (!rank || !size) continue;
    shard->variable = l->rank;
    TRY(read_number(size, l->size, 1, MAX_SHARDS, &shard->count));
    TRY(read_number(rank, l->rank, 0, shard->count - 1, &shard->index));
  }
  return LATUNE_OK;
}

static latune_status parse_shard(const char *text, struct shard *shard) {
  char index[24];
  const size_t length = strcspn(text, "/");
  if (!text[length] || length >= sizeof index)
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a shard; write I/N, from 0/4 to 3/4", text);
  snprintf(index, sizeof index, "%.*s", (int)length, text);
  TRY(read_number(text + length + 1, "the number of shards", 1, MAX_SHARDS, &shard->count));
  return read_number(index, "the shard's index", 0, shard->count - 1, &shard->index);
}

latune_status shard_find(const char *text, struct shard *shard) {
  *shard = (struct shard){.local_rank = -1};
  if (text) TRY(parse_shard(text, shard));
  TRY(read_launcher(shard));
  shard->count = MAX(shard->count, 1);
  return LATUNE_OK;
}

struct costed {
  double cost;
  size_t position;
};

static int dearest_first(const void *left, const void *right) {
  const struct costed *a = left, *b = right;
  return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->position, b->position);
}

/* Each job, dearest first, goes to the shard with the least work so far. Ranks agree without
 * talking because nothing here is measured, or read from the database. */
latune_status shard_by_cost(const struct shard *shard, const double *costs, size_t count,
                            bool *own) {
  latune_status status;
  const size_t shards = MIN((size_t)shard->count, count);
  struct costed *order = NULL;
  double *loads = NULL;
  CHECK(NEW(order, count));
  CHECK(NEW(loads, shards));
  for (size_t i = 0; i < count; i++) order[i] = (struct costed){costs[i], i};
  qsort(order, count, sizeof *order, dearest_first);
  for (size_t i = 0; i < count; i++) {
    size_t lightest = 0;
    for (size_t s = 1; s < shards; s++)
      if (loads[s] < loads[lightest]) lightest = s;
    loads[lightest] += order[i].cost;
    own[order[i].position] = lightest == (size_t)shard->index;
  }
done:
  free(loads);
  free(order);
  return status;
}

/* Each group of `count` neighbouring points is dealt out, from a random start. */
bool shard_has_point(const struct shard *shard, size_t point) {
  const size_t count = (size_t)shard->count;
  return (point + scramble(point / count) % count) % count == (size_t)shard->index;
}

int shard_device(const struct shard *shard) {
  const int gpus = shard->local_rank > 0 ? cuda_device_count() : 0;
  return gpus ? shard->local_rank % gpus : LATUNE_DEVICE_AUTOMATIC;
}

void shard_check_device(const struct shard *shard, const struct device *device) {
  const int gpus = shard->local_rank > 0 && device_is_gpu(device) ? cuda_device_count() : 0;
  const bool bound_by_slurm = gpus == 1 && getenv("SLURM_GPUS_PER_TASK");
  if (gpus && device->index != shard->local_rank && !bound_by_slurm)
    log_line(&device->logger, LATUNE_LOG_WARNING,
             "rank %d of this node is on GPU %d of the %d that it sees; ranks that share a GPU "
             "spoil each other's timing, so start one for each GPU",
             shard->local_rank, device->index, gpus);
}
