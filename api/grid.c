#include "api/grid.h"

#include "api/ranks.h"

latune_status grid_find_place(const latune_ranks *ranks, struct place *place) {
  const int *grid = ranks->grid;
  double product = 1;
  *place = (struct place){0};
  if (!grid[0] && !grid[1] && !grid[2] && !grid[3]) return LATUNE_OK;
  for (int mu = 0; mu < 4; mu++) product *= MAX(grid[mu], 0);
  if (product != ranks->count)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "a grid of %d,%d,%d,%d does not fit %d rank%s; give four positive numbers with that "
        "product",
        grid[0], grid[1], grid[2], grid[3], ranks->count, ranks->count == 1 ? "" : "s");
  if (ranks->count > 1 && !ranks->exchange)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a grid of ranks needs an exchange callback");
  for (int mu = 0, rest = ranks->rank; mu < 4; rest /= grid[mu++]) {
    place->before[mu] = (uint32_t)(rest % grid[mu]);
    place->after[mu] = (uint32_t)grid[mu] - 1 - place->before[mu];
    place->split |= (uint32_t)(grid[mu] > 1) << mu;
  }
  return LATUNE_OK;
}

latune_status grid_compare(const latune_ranks *ranks, latune_status status, bool *any) {
  int64_t count = *any;
  struct meeting meeting = {"latune_open", .sums = &count, .sum_count = 1};
  for (int mu = 0; mu < 4; mu++)
    meeting.facts[mu] = (struct fact){"their grid", (uint32_t)ranks->grid[mu]};
  TRY(ranks_meet(ranks, status, &meeting));
  *any = count;
  return LATUNE_OK;
}

static int neighbour(const latune_ranks *ranks, int mu, int hop) {
  const int extent = ranks->grid[mu];
  int step = 1;
  for (int nu = 0; nu < mu; nu++) step *= ranks->grid[nu];
  const int at = ranks->rank / step % extent;
  return ranks->rank + ((at + extent + hop) % extent - at) * step;
}

latune_message grid_message(const latune_ranks *ranks, int mu, int side) {
  const int hop = side ? 1 : -1;
  return (latune_message){
      .to = neighbour(ranks, mu, hop), .from = neighbour(ranks, mu, -hop), .tag = 2 * mu + side};
}

/* Even parts have the parities and the staggered phases of the whole. */
latune_status grid_divide(struct place place, const int whole[4], int part[4], int origin[4]) {
  struct lattice checked;
  for (int mu = 0; mu < 4; mu++) {
    const int ranks = (int)(place.before[mu] + 1 + place.after[mu]);
    if (ranks > 1 && whole[mu] % (2 * ranks))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the %c extent %d does not fit %d ranks, since each needs an even part; use a "
                  "multiple of %d, or another grid",
                  "xyzt"[mu], whole[mu], ranks, 2 * ranks);
    part[mu] = whole[mu] / ranks;
    origin[mu] = (int)place.before[mu] * part[mu];
  }
  return lattice_make(part, &checked);
}
