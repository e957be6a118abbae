#include "core/types/run_join.h"

static bool have_same_knobs(const struct space *a, const struct space *b) {
  for (size_t k = 0; k < a->knob_count; k++)
    if (space_find_knob(b, a->knobs[k].name) == NO_INDEX) return false;
  return a->knob_count == b->knob_count;
}

static latune_status copy_point(const struct space *from, size_t point, struct space *to) {
  uint16_t indices[MAX_KNOBS];
  for (size_t k = 0; k < to->knob_count; k++) {
    struct knob *knob = &to->knobs[k];
    TRY(knob_intern(knob, space_value(from, point, space_find_knob(from, knob->name))->json,
                    &indices[k]));
    knob->searched = knob->count;
  }
  return space_add_point(to, indices);
}

latune_status run_join(struct run *run, const struct run *part) {
  latune_status status;
  struct space *space = &run->space;
  const size_t own_points = space->point_count;
  size_t *points = NULL; /* in `run`, of each of the part's */
  bool *has_trial = NULL;
  if (!have_same_knobs(space, &part->space)) return LATUNE_OK;
  CHECK(NEW(points, part->space.point_count));
  CHECK(NEW(has_trial, own_points + part->space.point_count));
  CHECK(space_match(&part->space, space, points));
  for (size_t i = 0; i < part->space.point_count; i++) {
    if (points[i] != NO_INDEX) continue;
    points[i] = space->point_count;
    CHECK(copy_point(&part->space, i, space));
  }
  for (size_t i = 0; i < run->trial_count; i++) has_trial[run->trials[i].point] = true;
  for (const struct trial *from = part->trials; from < part->trials + part->trial_count; from++) {
    struct trial *to;
    if (has_trial[points[from->point]]) continue;
    CHECK(run_add_trial(run, points[from->point], &to));
    CHECK(trial_copy(from, to));
  }
  run->evaluated = space->searched = space->point_count;
  if (space->point_count == part->space.point_count) /* the part is all of the space */
    run->narrowed &= part->narrowed;
  else if (space->point_count > own_points)
    run->narrowed |= part->narrowed;
  run->raced |= part->raced && space->point_count > own_points;
done:
  free(has_trial);
  free(points);
  return status;
}
