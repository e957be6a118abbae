#include "reports/plots/axis.h"

#include "core/types/space_json.h"
#include "reports/sections.h"

enum { MOST_LABELS = 9 };

const char *axis_label(const struct run *run, const struct knob *knob) {
  static const char *const on_gpu[] = {"block size (threads)", "grid (blocks for each SM)",
                                       "shared memory (cap on resident blocks)",
                                       "carve-out (% of L1)", "code variant"};
  static const char *const on_cpu[] = {"block size (items in a chunk)", "grid (threads)"};
  if (knob->role == KNOB_USER || strcmp(knob->name, knob_role_name(knob->role)) != 0)
    return knob->name;
  return knob->role <= KNOB_GRID && strncmp(run->model.arch, "cpu", 3) == 0 ? on_cpu[knob->role]
                                                                            : on_gpu[knob->role];
}

const struct knob_value *axis_value(const struct axis *axis, size_t place) {
  return &axis->values.knobs->values[axis->order[place]];
}

latune_status axis_place(struct axis *axis, const struct run *run, const struct trial *trial,
                         size_t *place) {
  const size_t knob = space_find_knob(&run->space, axis->values.knobs->name);
  uint16_t index;
  *place = NO_INDEX;
  if (knob == NO_INDEX || !trial_is_timed(trial) || !has_landscape(run)) return LATUNE_OK;
  TRY(knob_intern(axis->values.knobs, space_value(&run->space, trial->point, knob)->json, &index));
  *place = axis->place[index];
  return LATUNE_OK;
}

latune_status axis_make(const char *name, const struct run *runs, size_t count, struct axis *axis) {
  size_t unused;
  *axis = (struct axis){0};
  TRY(space_add_knob(&axis->values, name, KNOB_USER));
  for (const struct run *run = runs; run < runs + count; run++)
    for (size_t i = 0; i < run->trial_count; i++)
      TRY(axis_place(axis, run, &run->trials[i], &unused));
  knob_order(axis->values.knobs, axis->order);
  for (; axis->count < axis->values.knobs->count; axis->count++)
    axis->place[axis->order[axis->count]] = (uint16_t)axis->count;
  return LATUNE_OK;
}

const char *axis_tick(const struct axis *axis, size_t place) {
  const size_t every = divide_up(axis->count, MOST_LABELS);
  return every > 1 && (place + 1) % every ? NULL : axis_value(axis, place)->label;
}
