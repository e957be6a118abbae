#include "api/ranks.h"

#include "kernels/site/exact_sum.h"
#include "kernels/sums.h"

/* A prime whose square can be summed over a million ranks. */
enum { FACT_MODULUS = 1048573 };

static latune_status check_callback(int result) {
  return result ? FAIL(LATUNE_ERROR_RANK, "communication between ranks failed with code %d", result)
                : LATUNE_OK;
}

/* The first value counts the ranks that have failed. */
latune_status ranks_add(const latune_ranks *ranks, latune_status status, int64_t *values,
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
  return ranks_add(ranks, status, &failures, 1);
}

/* The sums of the values and of their squares give each rank the squares of its distances from all
 * the others. Those add up to 0 on every rank or on none. */
latune_status ranks_compare(const latune_ranks *ranks, latune_status status, const char *action,
                            const struct fact facts[MOST_FACTS], bool *any) {
  int64_t values[2 + 2 * MOST_FACTS] = {0, *any}, *pairs = values + 2;
  for (size_t i = 0; i < MOST_FACTS; i++) {
    pairs[2 * i] = facts[i].value % FACT_MODULUS;
    pairs[2 * i + 1] = pairs[2 * i] * pairs[2 * i];
  }
  TRY(ranks_add(ranks, status, values, COUNT_OF(values)));
  *any = values[1];
  for (size_t i = 0; i < MOST_FACTS && facts[i].name; i++) {
    const int64_t own = facts[i].value % FACT_MODULUS;
    if (pairs[2 * i + 1] - 2 * own * pairs[2 * i] + ranks->count * own * own)
      return FAIL(LATUNE_ERROR_RANK, "%s: the ranks differ in %s", action, facts[i].name);
  }
  return LATUNE_OK;
}

latune_status ranks_largest(const latune_ranks *ranks, latune_status status, uint64_t *value) {
  int64_t *values = NULL;
  CHECK(ranks_agree(ranks, status == LATUNE_OK ? NEW(values, ranks->count + 1) : status));
  values[1 + ranks->rank] = (int64_t)*value;
  CHECK(ranks_add(ranks, status, values, (size_t)ranks->count + 1));
  for (int rank = 0; rank < ranks->count; rank++) *value = MAX(*value, (uint64_t)values[1 + rank]);
done:
  free(values);
  return status;
}

latune_status ranks_exchange(const latune_ranks *ranks, const latune_message *messages,
                             size_t count) {
  return check_callback(ranks->exchange(messages, count, ranks->user_data));
}

latune_status ranks_broadcast_winners(const latune_ranks *ranks, int root,
                                      const struct winner_list *sent,
                                      struct winner_list *received) {
  char *packed = NULL;
  size_t bytes = 0;
  latune_status status = ranks->rank == root ? winners_pack(sent, &packed, &bytes) : LATUNE_OK;
  int64_t header[2] = {0, (int64_t)bytes};
  CHECK(ranks_add(ranks, status, header, COUNT_OF(header)));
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
  return ranks_add(ranks, status, values, COUNT_OF(values));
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
  TRY(ranks_add(ranks, status, values, COUNT_OF(values)));
  const struct operation *operation = case_operation(c);
  /* The square of a mean is the mean of the squares only if all are equal. */
  if (values[SOURCES] * values[SOURCES] != ranks->count * values[SQUARED_SOURCES])
    return FAIL(LATUNE_ERROR_RANK, "%s: the ranks' fields differ in their number of sources",
                operation->name);
  sums_round(operation, limbs, (double)values[SITES], sums + source * (size_t)operation->sums);
  return LATUNE_OK;
}
