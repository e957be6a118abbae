#include "tuner/check/own_pointers.h"

#include "tuner/check/stage.h"

static bool is_listed_output(const struct rig_buffer *buffer) {
  return buffer->role & LATUNE_OUT && buffer->place == PLACE_ARGUMENT;
}

static latune_status undo(struct device *device, char *memory, const char *before, size_t bytes,
                          bool *changed) {
  struct span_of_bytes span;
  TRY(pass_find_changes(device, memory, before, 0, bytes, &span));
  *changed |= span.end != 0;
  return span.end ? device_copy_now(device, memory + span.start, before + span.start,
                                    span.end - span.start)
                  : LATUNE_OK;
}

/* Where the copy was written, a change in the program's buffer is another thread's. An output that
 * already holds the right answer shows no change, so an unwritten copy is a sign too. */
static latune_status look(const struct stage *stage, const latune_argument *arguments,
                          const struct room *saved, bool *ignores) {
  struct device *device = stage->rig->device;
  bool has_outputs = false, wrote_copies = false;
  for (size_t i = 0; i < stage->rig->count; i++) {
    const struct rig_buffer *copy = &stage->each[i].buffer;
    struct span_of_bytes span;
    if (!(copy->role & LATUNE_OUT)) continue;
    TRY(pass_find_changes(device, copy->memory, copy->role == LATUNE_OUT ? NULL : copy->original,
                          POISON, copy->bytes, &span));
    if (is_listed_output(copy) && !span.end)
      TRY(undo(device, (char *)arguments[copy->argument - 1].data, saved[i].memory, copy->bytes,
               ignores));
    *ignores |= !span.end && copy->role == LATUNE_OUT && buffer_is_compared(copy);
    has_outputs = true, wrote_copies |= span.end != 0;
  }
  *ignores |= has_outputs && !wrote_copies;
  return LATUNE_OK;
}

/* A callback that fails here fails again when the reference is taken, which reports it. */
latune_status callback_ignores_copies(struct tunable *tunable, const struct rig *rig,
                                      const latune_argument *arguments, bool *ignores) {
  latune_status status;
  struct device *device = rig->device;
  struct candidate present;
  struct stage stage = {0};
  struct room *saved;
  TRY(NEW(saved, rig->count));
  CHECK(tunable_candidate(tunable, tunable->default_point, &present));
  CHECK(stage_open(rig, false, &stage));
  for (size_t i = 0; i < rig->count; i++)
    if (is_listed_output(&rig->buffers[i]))
      CHECK(room_copy(device, arguments[rig->buffers[i].argument - 1].data, rig->buffers[i].bytes,
                      false, &saved[i]));
  CHECK(stage_reset(&stage, FOR_CHECK));
  const latune_status launched = rig->enqueue(rig, &present);
  CHECK(device->backend->drain(device));
  CHECK(look(&stage, arguments, saved, ignores));
  CHECK(stage_reset(&stage, FOR_TIMING));
  CHECK(stage_set(&stage, 0, 0, true));
  if (launched == LATUNE_ERROR_INTERRUPTED) status = FAIL_STOPPED();
done:
  for (size_t i = 0; i < rig->count; i++) room_free(device, &saved[i]);
  free(saved);
  const latune_status closing = stage_close(&stage);
  return status == LATUNE_OK ? closing : status;
}
