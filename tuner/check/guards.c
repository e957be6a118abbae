#include "tuner/check/guards.h"

latune_status guards_open(const struct rig *rig, struct guards *guards) {
  struct device *device = rig->device;
  *guards = (struct guards){0};
  if (!rig->guarded_count) return LATUNE_OK;
  TRY(NEW(guards->each, rig->guarded_count));
  guards->rig = rig;
  for (size_t i = 0; i < rig->guarded_count; i++) {
    const struct guarded_range *range = &rig->guarded[i];
    struct guard *guard = &guards->each[i];
    if (range->is_margin) {
      TRY(margin_open(device, range, &guard->margin));
      continue;
    }
    TRY(device_checksum(device, range->memory, range->bytes, &guard->checksum));
    if (range->original) continue;
    TRY(ALLOCATED(guard->saved = malloc(range->bytes)));
    TRY(device_copy_now(device, guard->saved, range->memory, range->bytes));
  }
  return LATUNE_OK;
}

void guards_close(struct guards *guards) {
  for (size_t i = 0; guards->rig && i < guards->rig->guarded_count; i++) {
    free(guards->each[i].saved);
    margin_close(&guards->each[i].margin);
  }
  free(guards->each);
  *guards = (struct guards){0};
}

latune_status guards_watch(struct guards *guards) {
  for (size_t i = 0; guards->rig && i < guards->rig->guarded_count; i++)
    TRY(margin_watch(&guards->each[i].margin));
  guards->watching = guards->rig;
  return LATUNE_OK;
}

static latune_status check_fixed(struct device *device, const struct guarded_range *range,
                                 const struct guard *guard, bool *changed) {
  uint64_t checksum;
  TRY(device_checksum(device, range->memory, range->bytes, &checksum));
  *changed = checksum != guard->checksum;
  return *changed ? device_copy_now(device, range->memory,
                                    range->original ? range->original : guard->saved, range->bytes)
                  : LATUNE_OK;
}

/* All margins are read before anything else happens, since latune's own memory may lie in one. */
latune_status guards_check(struct guards *guards, bool by_default) {
  const struct rig *rig = guards->rig;
  const struct guarded_range *broken = NULL;
  if (!guards->watching) return LATUNE_OK;
  for (size_t i = 0; i < rig->guarded_count; i++) TRY(margin_read(&guards->each[i].margin));
  guards->watching = false;
  for (size_t i = 0; i < rig->guarded_count; i++) {
    const struct guarded_range *range = &rig->guarded[i];
    bool changed;
    TRY(range->is_margin ? margin_check(&guards->each[i].margin, by_default, &changed)
                         : check_fixed(rig->device, range, &guards->each[i], &changed));
    if (changed && !broken) broken = range;
  }
  if (!broken) return LATUNE_OK;
  if (broken->place == PLACE_INPUT)
    return FAIL(LATUNE_ERROR_CHECK, "it writes into argument %zu, which is only an input%s",
                broken->argument,
                by_default ? "; declare that as inout or as scratch, or in Python among the updates"
                           : "");
  return FAIL(LATUNE_ERROR_CHECK, "it writes %s of argument %zu%s",
              broken->place == PLACE_AFTER ? "past the end" : "before the start", broken->argument,
              by_default ? "; give that buffer's whole size" : "");
}
