#include "tuner/tune/transfer.h"

#include "db/filter.h"
#include "db/runs.h"

/* 0 for a tuning that says nothing of the key, or is the key's own. */
static double weight_of(const struct tuning *tuning, const struct key *key) {
  const struct key *other = &tuning->key;
  return key_is_kin(other, key) && !key_equal(other, key)
             ? 1 / (1 + key_volume_distance(other, key))
             : 0;
}

static int heaviest_first(const void *a, const void *b, void *key) {
  const int order = COMPARE(weight_of(b, key), weight_of(a, key));
  return order ? order
               : COMPARE(((const struct tuning *)a)->run_id, ((const struct tuning *)b)->run_id);
}

latune_status donors_load(struct db *db, const struct key *key, struct donors *donors) {
  latune_status status;
  char *kernel = key->kernel;
  struct tuning_list list;
  *donors = (struct donors){0};
  CHECK(db_tunings(db, &(struct filter){.kernels = {&kernel, 1}}, &list));
  if (list.count) qsort_r(list.items, list.count, sizeof *list.items, heaviest_first, (void *)key);
  for (size_t i = 0;
       i < MIN(list.count, COUNT_OF(donors->runs)) && weight_of(&list.items[i], key) > 0; i++) {
    donors->weights[donors->count++] = weight_of(&list.items[i], key);
    CHECK(db_load_run(db, list.items[i].run_id, &donors->runs[i]));
  }
done:
  tuning_list_free(&list);
  return status;
}

latune_status donors_teach(const struct donors *donors, struct search_space *search) {
  for (size_t i = 0; donors && i < donors->count; i++)
    TRY(search_space_learn(search, &donors->runs[i], donors->weights[i]));
  return LATUNE_OK;
}

void donors_free(struct donors *donors) {
  while (donors->count) run_free(&donors->runs[--donors->count]);
}
