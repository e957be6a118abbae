#include "db/ranking.h"

#include <math.h>

bool keys_share_place(const struct key *a, const struct key *b) {
  return strcmp(a->device, b->device) == 0 && strcmp(a->volume, b->volume) == 0;
}

struct target {
  struct winner_query query;
  bool own_is_thorough; /* some winner of the key itself is; they keep their order in the list */
};

enum { MEASURES = 7 };

static void measure_distance(const struct winner *winner, const struct target *target,
                             double distance[MEASURES]) {
  const struct key *key = target->query.key;
  const struct device_model *model = target->query.model;
  const bool other_device = strcmp(winner->key.device, key->device) != 0;
  const bool own = key_equal(&winner->key, key);
  distance[0] = other_device;
  distance[1] = other_device * abs(winner->facts.generation - generation_of(model->arch));
  distance[2] = other_device * abs(winner->facts.processors - model->processors);
  distance[3] = key_volume_distance(&winner->key, key);
  distance[4] = strcmp(winner->key.volume, key->volume) != 0;
  distance[5] = !(own ? target->own_is_thorough : winner->facts.thorough);
  distance[6] = !own;
}

static int closest_first(const void *first, const void *second, void *target) {
  const struct winner *a = *(const struct winner *const *)first,
                      *b = *(const struct winner *const *)second;
  double to_a[MEASURES], to_b[MEASURES];
  measure_distance(a, target, to_a);
  measure_distance(b, target, to_b);
  for (int i = 0; i < MEASURES; i++)
    if (to_a[i] != to_b[i]) return COMPARE(to_a[i], to_b[i]);
  return COMPARE(a, b);
}

latune_status winners_rank(const struct winner_list *list, struct winner_query query,
                           const struct winner ***ranked, size_t *count) {
  struct target target = {query, false};
  TRY(NEW(*ranked, list->count));
  *count = 0;
  for (size_t i = 0; i < list->count; i++) {
    const struct winner *winner = &list->items[i];
    if (winner->facts.verdict != VERDICT_WON || winner->facts.source_hash != query.source_hash ||
        !key_is_kin(&winner->key, query.key) ||
        !(query.anywhere || keys_share_place(&winner->key, query.key)))
      continue;
    (*ranked)[(*count)++] = winner;
    target.own_is_thorough |= winner->facts.thorough && key_equal(&winner->key, query.key);
  }
  qsort_r(*ranked, *count, sizeof **ranked, closest_first, &target);
  return LATUNE_OK;
}
