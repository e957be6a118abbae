#include "api/ranks.h"

#include "kernels/site/exact_sum.h"
#include "kernels/sums.h"

static latune_status check_callback(int result) {
  return result ? FAIL(LATUNE_ERROR_RANK, "communication between ranks failed with code %d", result)
                : LATUNE_OK;
}

/* The first value counts the ranks that have failed. */
static latune_status add_up(const latune_ranks *ranks, latune_status status, int64_t *values,
                            size_t count) {
  values[0] = status != LATUNE_OK;
  const int result = ranks->count > 1 ? ranks->sum(values, count, ranks->user_data) : 0;
  TRY(status);
  TRY(check_callback(result));
  if (!values[0]) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_RANK, "%lld of the other ranks failed; their messages say why",
              (long long)values[0]);
}

latune_status ranks_agree(const latune_ranks *ranks, latune_status status) {
  int64_t failures;
  return add_up(ranks, status, &failures, 1);
}

latune_status ranks_broadcast_winners(const latune_ranks *ranks, int root,
                                      const struct winner_list *sent,
                                      struct winner_list *received) {
  char *packed = NULL;
  size_t bytes = 0;
  latune_status status = ranks->rank == root ? winners_pack(sent, &packed, &bytes) : LATUNE_OK;
  int64_t header[2] = {0, (int64_t)bytes};
  CHECK(add_up(ranks, status, header, COUNT_OF(header)));
  bytes = (size_t)header[1];
  if (!bytes) goto done;
  CHECK(ranks_agree(ranks, packed ? LATUNE_OK : NEW(packed, bytes)));
  if (ranks->count > 1)
    status = check_callback(ranks->broadcast(packed, bytes, root, ranks->user_data));
  if (status == LATUNE_OK) status = winners_unpack(packed, bytes, received);
  CHECK(ranks_agree(ranks, status));
done:
  free(packed);
  return status;
}

/* What the ranks add up for a reduction, after the count of failures. */
enum {
  SITES = 1,
  SOURCES,
  SQUARED_SOURCES,
  FIRST_LIMB,
  SUM_VALUES = FIRST_LIMB + MAX_SUMS * LIMBS
};

latune_status ranks_skip_sum(const latune_ranks *ranks, latune_status status) {
  int64_t values[SUM_VALUES] = {0};
  return add_up(ranks, status, values, COUNT_OF(values));
}

/* Carried limbs are small enough to add exactly over 2^29 ranks, so the order cannot matter. */
latune_status ranks_sum(const latune_ranks *ranks, latune_status status,
                        const struct operation_case *c, const int64_t *own, uint32_t source,
                        double *sums) {
  int64_t values[SUM_VALUES] = {0}, *limbs = values + FIRST_LIMB;
  values[SITES] = case_sites(c);
  values[SOURCES] = case_sources(c);
  values[SQUARED_SOURCES] = values[SOURCES] * values[SOURCES];
  memcpy(limbs, own, sizeof *limbs * MAX_SUMS * LIMBS);
  for (size_t s = 0; s < MAX_SUMS; s++) limbs_carry(limbs + s * LIMBS, 0, TOP_LIMB);
  TRY(add_up(ranks, status, values, COUNT_OF(values)));
  const struct operation *operation = case_operation(c);
  /* The square of a mean is the mean of the squares only if all are equal. */
  if (values[SOURCES] * values[SOURCES] != ranks->count * values[SQUARED_SOURCES])
    return FAIL(LATUNE_ERROR_RANK, "%s: the ranks' fields differ in their number of sources",
                operation->name);
  sums_round(operation, limbs, (double)values[SITES], sums + source * (size_t)operation->sums);
  return LATUNE_OK;
}
