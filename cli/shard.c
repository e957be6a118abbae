#include "cli/shard.h"

#include "cli/options.h"
#include "cli/table.h"
#include "kernels/family.h"

enum { MAX_SHARDS = 1000000 };

/* What a trial costs whatever its size, as the traffic that a GPU moves in that time. */
static const double TRIAL_OVERHEAD_BYTES = 1e8;

/* mpirun comes before Slurm, whose variables describe its daemons when it runs inside a job. A
 * batch script has SLURM_PROCID too, but only srun sets the step's count. */
static const struct launcher {
  const char *rank, *size, *local_rank;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
                 {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}};

static latune_status read_launcher(struct shard *shard) {
  for (const struct launcher *l = launchers; l < launchers + COUNT_OF(launchers); l++) {
    const char *rank = getenv(l->rank), *size = getenv(l->size), *local = getenv(l->local_rank);
    if (!rank || !size) continue;
    if (!shard->count) {
      TRY(parse_integer(size, l->size, 1, MAX_SHARDS, &shard->count));
      TRY(parse_integer(rank, l->rank, 0, shard->count - 1, &shard->index));
    }
    if (local) return parse_integer(local, l->local_rank, 0, MAX_SHARDS, &shard->local_rank);
  }
  return LATUNE_OK;
}

static latune_status parse_shard(const char *text, struct shard *shard) {
  char index[24];
  const size_t length = strcspn(text, "/");
  if (!text[length] || length >= sizeof index)
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a shard; write I/N, from 0/4 to 3/4", text);
  snprintf(index, sizeof index, "%.*s", (int)length, text);
  TRY(parse_integer(text + length + 1, "the number of shards", 1, MAX_SHARDS, &shard->count));
  return parse_integer(index, "the shard's index", 0, shard->count - 1, &shard->index);
}

latune_status shard_read(const struct arguments *arguments, struct shard *shard) {
  const char *text = option_text(arguments, "shard", NULL);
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

/* Each case, dearest first, goes to the shard with the least work so far. Ranks agree without
 * talking because nothing here is measured, or read from the database. */
latune_status shard_select(const struct shard *shard, struct case_list *cases) {
  latune_status status;
  const size_t shards = MIN((size_t)shard->count, cases->count);
  struct costed *order = NULL;
  double *loads = NULL;
  bool *own = NULL;
  size_t kept = 0;
  CHECK(NEW(order, cases->count));
  CHECK(NEW(own, cases->count));
  CHECK(NEW(loads, shards));
  for (size_t i = 0; i < cases->count; i++)
    order[i] = (struct costed){TRIAL_OVERHEAD_BYTES + case_cost(&cases->items[i]).bytes, i};
  qsort(order, cases->count, sizeof *order, dearest_first);
  for (size_t i = 0; i < cases->count; i++) {
    size_t lightest = 0;
    for (size_t s = 1; s < shards; s++)
      if (loads[s] < loads[lightest]) lightest = s;
    loads[lightest] += order[i].cost;
    own[order[i].position] = lightest == (size_t)shard->index;
  }
  for (size_t i = 0; i < cases->count; i++)
    if (own[i]) cases->items[kept++] = cases->items[i];
  cases->count = kept;
done:
  free(loads);
  free(own);
  free(order);
  return status;
}

latune_status shard_open_device(const struct shard *shard, const struct arguments *arguments,
                                const struct logger *logger, struct device **device) {
  const int gpus = shard->local_rank > 0 ? cuda_device_count() : 0;
  const int own = gpus ? (int)(shard->local_rank % gpus) : LATUNE_DEVICE_AUTOMATIC;
  TRY(open_device_or(arguments, own, logger, device));
  const bool bound_by_slurm = gpus == 1 && getenv("SLURM_GPUS_PER_TASK");
  if (gpus && device_is_gpu(*device) && (*device)->index != shard->local_rank && !bound_by_slurm)
    print_warning("rank %lld of this node is on GPU %d of the %d that it sees; ranks "
                  "that share a GPU spoil each other's timing, so start one for each GPU",
                  shard->local_rank, (*device)->index, gpus);
  return LATUNE_OK;
}
