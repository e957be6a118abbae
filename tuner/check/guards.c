#include "tuner/check/guards.h"

#include "tuner/check/inputs.h"

/* Guards the parts of a buffer, from `start` to `end`, that no output from number `other` on
 * covers. */
static latune_status add_guards(struct guards *guards, const struct rig_buffer *buffer,
                                uintptr_t start, uintptr_t end, size_t other) {
  const struct rig *rig = guards->stage->rig;
  if (start >= end) return LATUNE_OK;
  for (; other < rig->count; other++) {
    const uintptr_t from = (uintptr_t)rig->buffers[other].memory,
                    to = from + rig->buffers[other].bytes;
    if (!(guards->stage->each[other].buffer.role & LATUNE_OUT) || from >= end || to <= start)
      continue;
    TRY(add_guards(guards, buffer, start, from, other + 1));
    return add_guards(guards, buffer, to, end, other + 1);
  }
  TRY(GROW(guards->each, guards->count));
  guards->each[guards->count++] = (struct guard){
      buffer->memory + (start - (uintptr_t)buffer->memory), end - start, buffer, 0, false};
  return LATUNE_OK;
}

/* Farther before a buffer lies the word in which the C library's allocator keeps its flags. */
static latune_status add_edge(struct guards *guards, const struct rig_buffer *buffer,
                              bool is_after) {
  const struct rig *rig = guards->stage->rig;
  char *edge = is_after ? buffer->memory + buffer->bytes : buffer->memory;
  const size_t bytes = rig->device->backend->reach(rig->device, edge, is_after, is_after ? 8 : 4);
  char *memory = is_after ? edge : edge - bytes;
  for (const struct rig_buffer *other = rig->buffers; other < rig->buffers + rig->count; other++)
    if ((uintptr_t)other->memory < (uintptr_t)memory + bytes &&
        (uintptr_t)memory < (uintptr_t)other->memory + other->bytes)
      return LATUNE_OK;
  TRY(device_prepare_words(rig->device));
  TRY(GROW(guards->edges, guards->edge_count));
  guards->edges[guards->edge_count++] = (struct edge){memory, bytes, buffer->argument, is_after, 0};
  return LATUNE_OK;
}

latune_status guards_open(struct stage *stage, struct guards *guards) {
  const struct rig *rig = stage->rig;
  *guards = (struct guards){stage, .input = -1};
  for (size_t i = 0; i < rig->count; i++) {
    const struct rig_buffer *buffer = &stage->each[i].buffer;
    if (buffer->role == LATUNE_IN)
      TRY(add_guards(guards, buffer, (uintptr_t)buffer->memory,
                     (uintptr_t)buffer->memory + buffer->bytes, 0));
    if (!rig->traits.watches_edges || !(buffer->role & LATUNE_OUT) ||
        buffer->place != PLACE_ARGUMENT)
      continue;
    TRY(add_edge(guards, buffer, true));
    TRY(add_edge(guards, buffer, false));
  }
  return LATUNE_OK;
}

void guards_close(struct guards *guards) {
  free(guards->each);
  free(guards->edges);
  *guards = (struct guards){0};
}

/* An edge whose neighbour has been unmapped is given up. */
static latune_status read_edge(struct guards *guards, struct edge *edge, uint64_t *word) {
  struct device *device = guards->stage->rig->device;
  device->words->peeked = 0;
  const latune_status status =
      edge->bytes ? device->backend->peek(device, edge->memory, &device->words->peeked, edge->bytes)
                  : LATUNE_OK;
  *word = device->words->peeked;
  if (status != LATUNE_ERROR_UNAVAILABLE) return status;
  edge->bytes = 0;
  return LATUNE_OK;
}

latune_status guards_watch(struct guards *guards) {
  const struct stage *stage = guards->stage;
  for (size_t i = 0; guards->input != stage->input && i < guards->count; i++)
    TRY(device_checksum(stage->rig->device, guards->each[i].memory, guards->each[i].bytes,
                        &guards->each[i].checksum));
  guards->input = stage->input;
  for (size_t i = 0; i < guards->edge_count; i++)
    TRY(read_edge(guards, &guards->edges[i], &guards->edges[i].before));
  return LATUNE_OK;
}

static void blame_overrun(bool is_after, size_t argument, bool by_default) {
  error_format("it writes %s of argument %zu%s", is_after ? "past the end" : "before the start",
               argument, by_default ? "; give that buffer's whole size" : "");
}

/* What changes while the default runs is taken for somebody else's: a counter, or another thread's.
 */
static latune_status check_edges(struct guards *guards, bool by_default, enum breach *breach) {
  for (size_t i = 0; i < guards->edge_count; i++) {
    struct edge *edge = &guards->edges[i];
    uint64_t word;
    TRY(read_edge(guards, edge, &word));
    if (word != edge->before && by_default && !guards->stage->rig->traits.default_is_peer)
      edge->bytes = 0;
    if (word == edge->before || !edge->bytes) continue;
    blame_overrun(edge->is_after, edge->argument, false);
    *breach = BREACH_OUTSIDE;
    if (!guards->stage->rig->is_in_place)
      TRY(device_copy_now(guards->stage->rig->device, edge->memory, &edge->before, edge->bytes));
  }
  return LATUNE_OK;
}

static latune_status check_checksums(struct guards *guards, bool by_default, enum breach *breach) {
  struct stage *stage = guards->stage;
  for (size_t i = 0; i < guards->count && *breach < BREACH_OUTSIDE; i++) {
    struct guard *guard = &guards->each[i];
    uint64_t checksum;
    TRY(device_checksum(stage->rig->device, guard->memory, guard->bytes, &checksum));
    guard->is_breached = checksum != guard->checksum;
    if (!guard->is_breached) continue;
    *breach = buffer_is_band(guard->buffer) ? BREACH_OUTSIDE
              : stage->rig->is_in_place     ? BREACH_FOR_GOOD
                                            : BREACH_INSIDE;
    if (*breach == BREACH_OUTSIDE)
      blame_overrun(guard->buffer->place == PLACE_AFTER, guard->buffer->argument, by_default);
    else
      error_format("it writes into argument %zu, which is only an input%s", guard->buffer->argument,
                   by_default
                       ? "; declare that as inout or as scratch, or in Python among the updates"
                       : "");
  }
  if (!*breach) return LATUNE_OK;
  guards->input = -1;
  return stage_set(stage, stage->input, stage->move, true);
}

static latune_status check_unwritten(const struct stage *stage, size_t index, enum breach *breach) {
  struct device *device = stage->rig->device;
  const struct rig_buffer *whole = &stage->rig->buffers[index], *part = &stage->each[index].buffer;
  const size_t skipped = stage->each[index].skipped_bytes;
  const struct span_of_bytes rests[] = {{0, skipped}, {skipped + part->bytes, whole->bytes}};
  for (size_t i = 0; part->bytes < whole->bytes && i < COUNT_OF(rests); i++) {
    char *memory = whole->memory + rests[i].start;
    const char *original = part->original - skipped + rests[i].start;
    struct span_of_bytes span;
    TRY(pass_find_changes(device, memory, original, 0, rests[i].end - rests[i].start, &span));
    if (!span.end) continue;
    TRY(device_copy_now(device, memory + span.start, original + span.start, span.end - span.start));
    if (!*breach)
      error_format("it writes a part of argument %zu that the default leaves alone",
                   whole->argument);
    *breach = MAX(*breach, BREACH_INSIDE);
  }
  return LATUNE_OK;
}

/* Other data may rightly send a kernel's writes to other places in its outputs. */
latune_status guards_check(struct guards *guards, bool by_default, enum breach *breach) {
  const struct stage *stage = guards->stage;
  *breach = BREACH_NONE;
  TRY(check_checksums(guards, by_default, breach));
  if (!*breach) TRY(check_edges(guards, by_default, breach));
  for (size_t i = 0; stage->input == INPUT_OWN && i < stage->rig->count; i++)
    TRY(check_unwritten(stage, i, breach));
  return LATUNE_OK;
}

bool guards_saw_write(const struct guards *guards, const struct rig_buffer *buffer) {
  for (size_t i = 0; i < guards->count; i++)
    if (guards->each[i].buffer == buffer && guards->each[i].is_breached) return true;
  return false;
}
