#include "api/ranks.h"

#include "kernels/sums.h"

/* A prime whose square can be summed over a million ranks. */
enum { FACT_MODULUS = 1048573 };

static latune_status check_callback(int result) {
  return result ? FAIL(LATUNE_ERROR_RANK, "communication between ranks failed with code %d", result)
                : LATUNE_OK;
}

/* The first value counts the ranks that have failed, and above that count adds their numbers. */
latune_status ranks_add(const latune_ranks *ranks, latune_status status, int64_t *values,
                        size_t count) {
  const int64_t above = (int64_t)ranks->count + 1;
  values[0] = status == LATUNE_OK ? 0 : 1 + above * ranks->rank;
  const int result = ranks->count > 1 ? ranks->sum(values, count, ranks->user_data) : 0;
  TRY(status);
  TRY(check_callback(result));
  if (!values[0]) return LATUNE_OK;
  if (values[0] % above == 1)
    return FAIL(LATUNE_ERROR_RANK, "rank %d failed; its message says why",
                (int)(values[0] / above));
  return FAIL(LATUNE_ERROR_RANK, "%d of the other ranks failed; their messages say why",
              (int)(values[0] % above));
}

latune_status ranks_agree(const latune_ranks *ranks, latune_status status) {
  int64_t failures;
  return ranks_add(ranks, status, &failures, 1);
}

/* The sums of the values and of their squares give each rank the squares of its distances from all
 * the others. Those add up to 0 on every rank or on none. */
latune_status ranks_meet(const latune_ranks *ranks, latune_status status,
                         const struct meeting *meeting) {
  enum { FACTS = 1 + MOST_FACTS, FIRST_SUM = 1 + 2 * FACTS };
  struct fact facts[FACTS] = {
      {"the call that they are in", fact_of(meeting->call, strlen(meeting->call))}};
  int64_t values[FIRST_SUM + MOST_MEETING_SUMS] = {0}, *pairs = values + 1;
  memcpy(facts + 1, meeting->facts, sizeof meeting->facts);
  for (size_t i = 0; i < FACTS; i++) {
    pairs[2 * i] = facts[i].value %= FACT_MODULUS;
    pairs[2 * i + 1] = pairs[2 * i] * pairs[2 * i];
  }
  for (size_t i = 0; i < meeting->sum_count; i++) values[FIRST_SUM + i] = meeting->sums[i];
  TRY(ranks_add(ranks, status, values, COUNT_OF(values)));
  for (size_t i = 0; i < FACTS && facts[i].name; i++) {
    const int64_t own = facts[i].value;
    if (pairs[2 * i + 1] - 2 * own * pairs[2 * i] + ranks->count * own * own)
      return FAIL(LATUNE_ERROR_RANK, "%s: the ranks differ in %s", meeting->call, facts[i].name);
  }
  for (size_t i = 0; i < meeting->sum_count; i++) meeting->sums[i] = values[FIRST_SUM + i];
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

/* Carried limbs are small enough to add exactly over 2^29 ranks, so the order cannot matter.
 * Without a grid, each rank's fields may have a shape of their own. */
latune_status ranks_sum(const latune_ranks *ranks, latune_status status,
                        const struct operation_case *c, const int64_t *own, uint32_t source,
                        double *sums) {
  const struct operation *operation = case_operation(c);
  const struct operation_case shape = *ranks->grid ? *c : (struct operation_case){0};
  int64_t values[MOST_MEETING_SUMS] = {case_sites(c)}, *limbs = values + 1;
  const struct meeting meeting = {operation->name,
                                  {{"their fields' number of sources", case_sources(c)},
                                   {"their lattice", lattice_fact(shape.lattice)},
                                   {"their precision", shape.precision},
                                   {"their spin", shape.spin},
                                   {"their parity", shape.full}},
                                  values,
                                  COUNT_OF(values)};
  memcpy(limbs, own, sizeof *limbs * MAX_SUMS * LIMBS);
  for (size_t s = 0; s < MAX_SUMS; s++) limbs_carry(limbs + s * LIMBS, 0, TOP_LIMB);
  TRY(ranks_meet(ranks, status, &meeting));
  sums_round(operation, limbs, (double)values[0], sums + source * (size_t)operation->sums);
  return LATUNE_OK;
}
