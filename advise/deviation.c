#include "advise/deviation.h"

#include "core/portable/survey.h"
#include "core/types/space_json.h"

struct observer {
  struct capture *capture;
  struct deviation *deviation;
  struct observation {
    int differing; /* how many replays did not give the program's output */
    uint64_t hash; /* of the latest of those */
  } * each;        /* for each region */
};

/* As the check does, it takes an output for floats or doubles if none of those would be strange. */
static enum element_type guess_real(const void *numbers, size_t bytes) {
  for (enum element_type element = ELEMENT_FLOAT; element <= ELEMENT_DOUBLE; element++) {
    struct survey survey = {0};
    const struct survey_arguments arguments = {
        numbers, bytes / element_bytes(element), 1, &survey, 1, 1, (int)element};
    survey_item(NULL, &arguments, 0);
    if (bytes % element_bytes(element) == 0 && !survey.strange) return element;
  }
  return ELEMENT_BYTE;
}

/* A number near zero is the difference of larger ones, so its error counts against the mean size of
 * those that differ. */
static double relative_error(enum element_type element, const void *got, const void *expected,
                             size_t bytes) {
  const size_t count = bytes / element_bytes(element);
  double sizes = 0, differing = 0, error = 0;
  for (size_t i = 0; i < count; i++) {
    const double own = element_read(got, (int)element, i),
                 right = element_read(expected, (int)element, i);
    if (own == right || (isnan(own) && isnan(right))) continue;
    if (!isfinite(own - right)) return INFINITY;
    sizes += fmax(fabs(own), fabs(right)), differing++;
  }
  for (size_t i = 0; differing > 0 && i < count; i++) {
    const double right = element_read(expected, (int)element, i);
    error = fmax(error, fabs(element_read(got, (int)element, i) - right) /
                            fmax(fabs(right), sizes / differing));
  }
  return error;
}

/* A comparer is shown only the outputs that differ. This one objects to none. */
static int observe(size_t argument, const void *got, const void *expected, size_t bytes,
                   void *context) {
  const struct observer *observer = context;
  struct deviation *deviation = observer->deviation;
  struct captured_region *region = observer->capture->regions;
  while (!region_is_output(region) || region->written_argument != argument) region++;
  struct observation *seen = &observer->each[region - observer->capture->regions];
  const uint64_t hash = hash_bytes(HASH_START, got, bytes);
  deviation->varies |= seen->differing++ && hash != seen->hash;
  seen->hash = hash;
  if (!region->written_type.is_known) region->guessed_real = guess_real(expected, bytes);
  const enum element_type element =
      region->written_type.is_known ? region->written_type.element : region->guessed_real;
  const double error = element_is_real(element) ? relative_error(element, got, expected, bytes) : 0;
  deviation->relative = fmax(deviation->relative, error);
  deviation->is_gross |=
      !element_is_real(element) || error > ldexp(1, -element_digits((int)element) / 2);
  return 0;
}

static latune_status replay_other(struct replay *replay, const struct other_launch *other,
                                  struct deviation *deviation) {
  struct trial unused;
  size_t point;
  TRY(space_adopt(&replay->kernel.tunable.space, other->params, &point));
  TRY(replay_try(replay, point, &unused));
  const struct deviation of_these = *deviation;
  const latune_status status = other->then(other->context, point);
  *deviation = of_these;
  return status;
}

latune_status deviation_measure(struct replay *replay, struct problem *problem,
                                const struct other_launch *other, struct deviation *deviation) {
  latune_status status;
  struct observer observer = {replay->capture, deviation, NULL};
  *deviation = (struct deviation){0};
  TRY(NEW(observer.each, replay->capture->region_count));
  problem->comparer = observe, problem->user_data = &observer;
  problem->flags &= ~(unsigned)LATUNE_SAME_BITS;
  CHECK(replay_take(replay, problem));
  CHECK(replay_open(replay));
  for (const struct observation *seen = observer.each;
       seen < observer.each + replay->capture->region_count; seen++)
    deviation->varies |= seen->differing && seen->differing < REPLAYS;
  if (other) CHECK(replay_other(replay, other, deviation));
done:
  replay_close(replay);
  free(observer.each);
  return status;
}
