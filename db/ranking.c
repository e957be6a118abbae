#include "db/ranking.h"

#include <math.h>

bool keys_share_place(const struct key *a, const struct key *b) {
  return strcmp(a->volume, b->volume) == 0 && strcmp(a->device, b->device) == 0;
}

struct target {
  struct winner_query query;
  bool own_is_thorough; /* some winner of the key itself is; they keep their order in the list */
};

enum { MEASURES = 7 };

static void measure_distance(const struct ranked_winner *ranked, const struct target *target,
                             double distance[MEASURES]) {
  const struct winner *winner = ranked->winner;
  const struct key *key = target->query.key;
  const struct device_model *model = target->query.model;
  const bool other_device = !ranked->is_on_device,
             own = ranked_is_exact(ranked) && key_equal(&winner->key, key);
  distance[0] = other_device;
  distance[1] = other_device * abs(winner->facts.generation - generation_of(model->arch));
  distance[2] = other_device * abs(winner->facts.processors - model->processors);
  distance[3] = ranked->size_distance;
  distance[4] = !ranked->likeness.has_same_sizes;
  distance[5] = !(own ? target->own_is_thorough : winner->facts.thorough);
  distance[6] = !own;
}

static int closest_first(const void *first, const void *second, void *target) {
  const struct ranked_winner *a = first, *b = second;
  double to_a[MEASURES], to_b[MEASURES];
  measure_distance(a, target, to_a);
  measure_distance(b, target, to_b);
  for (int i = 0; i < MEASURES; i++)
    if (to_a[i] != to_b[i]) return COMPARE(to_a[i], to_b[i]);
  return COMPARE(a->place, b->place);
}

latune_status winners_rank(const struct winner_list *list, struct winner_query query,
                           struct ranked_winner **ranked, size_t *count) {
  struct target target = {query, false};
  const struct sized_problem wanted = {query.key->volume,
                                       query.description ? query.description : ""};
  *ranked = NULL, *count = 0;
  struct winner_walk walk = {.list = list};
  for (const struct winner *winner; (winner = winner_next(&walk));) {
    if (winner->facts.verdict != VERDICT_WON || winner->facts.source_hash != query.source_hash ||
        !(query.anywhere || keys_share_place(&winner->key, query.key)) ||
        !key_is_kin(&winner->key, query.key))
      continue;
    if (GROW(*ranked, *count) != LATUNE_OK) {
      free(*ranked), *ranked = NULL, *count = 0;
      return LATUNE_ERROR_MEMORY;
    }
    const struct likeness likeness =
        likeness_of((struct sized_problem){winner->key.volume, winner->description}, wanted);
    /* A lattice's winner goes by the number of its sites. */
    const double size_distance = query.description ? likeness_distance(likeness)
                                                   : key_volume_distance(&winner->key, query.key);
    (*ranked)[*count] =
        (struct ranked_winner){winner, likeness, strcmp(winner->key.device, query.key->device) == 0,
                               size_distance, *count};
    ++*count;
    target.own_is_thorough |= winner->facts.thorough && key_equal(&winner->key, query.key);
  }
  if (*count) qsort_r(*ranked, *count, sizeof **ranked, closest_first, &target);
  return LATUNE_OK;
}
