#include "tuner/measure/margin.h"

/* An overrun's first bytes may happen to equal what was there. */
enum { EDGE_BYTES = 16 };

/* The copies have a margin's length of padding on each side, so that no margin holds them. */
static char *before(const struct margin *margin) { return margin->copies + MARGIN_BYTES; }
static char *after(const struct margin *margin) { return margin->copies + 2 * MARGIN_BYTES; }

latune_status margin_open(struct device *device, const struct guarded_range *range,
                          struct margin *margin) {
  const bool upwards = range->place == PLACE_AFTER;
  char *edge = upwards ? range->memory : range->memory + range->bytes;
  const size_t bytes =
      device->backend->reach(device, edge, upwards, MIN(range->bytes, MARGIN_BYTES));
  *margin = (struct margin){device, upwards ? edge : edge - bytes, 0, upwards, NULL, bytes};
  if (bytes)
    TRY(device->backend->allocate_mapped(device, 4 * MARGIN_BYTES, (void **)&margin->copies));
  margin->bytes = bytes;
  return LATUNE_OK;
}

void margin_close(struct margin *margin) {
  if (margin->copies) margin->device->backend->release_mapped(margin->device, margin->copies);
  *margin = (struct margin){0};
}

/* A margin whose neighbour has been unmapped is given up. */
static latune_status copy_out(struct margin *margin, char *to) {
  const latune_status status =
      margin->device->backend->exchange(margin->device, margin->memory, to, margin->bytes, false);
  if (status != LATUNE_ERROR_UNAVAILABLE) return status;
  margin->bytes = 0;
  return LATUNE_OK;
}

latune_status margin_watch(struct margin *margin) {
  return margin->bytes ? copy_out(margin, before(margin)) : LATUNE_OK;
}

latune_status margin_read(struct margin *margin) {
  return margin->bytes ? copy_out(margin, after(margin)) : LATUNE_OK;
}

static size_t index_at(const struct margin *margin, size_t distance) {
  return margin->upwards ? distance : margin->bytes - 1 - distance;
}

static bool changed_at(const struct margin *margin, size_t distance) {
  return before(margin)[index_at(margin, distance)] != after(margin)[index_at(margin, distance)];
}

/* glibc stores some links of its free lists mixed with their own address. */
static bool is_link(struct device *device, const char *copy, const char *place) {
  uintptr_t word;
  memcpy(&word, copy, sizeof word);
  const uintptr_t unmixed = word ^ (uintptr_t)place >> 12;
  return !unmixed || device->backend->holds(device, (void *)word) || /* NOLINT(*-int-to-ptr) */
         device->backend->holds(device, (void *)unmixed);            /* NOLINT(*-int-to-ptr) */
}

/* On the CPU a margin may hold free memory, which only some candidates allocate. That shows in the
 * allocator's links, whereas an overrun writes numbers. */
static bool allocator_was_here(const struct margin *margin) {
  if (device_is_gpu(margin->device)) return false;
  for (size_t at = -(uintptr_t)margin->memory % 8; at + 8 <= margin->bytes; at += 8) {
    const size_t distance = margin->upwards ? at : margin->bytes - at - 8;
    if (distance < margin->quiet_bytes && memcmp(before(margin) + at, after(margin) + at, 8) != 0 &&
        is_link(margin->device, after(margin) + at, margin->memory + at))
      return true;
  }
  return false;
}

latune_status margin_check(struct margin *margin, bool by_default, bool *overrun) {
  size_t nearest = 0, farthest = margin->quiet_bytes;
  *overrun = false;
  if (!margin->bytes || memcmp(before(margin), after(margin), margin->bytes) == 0) return LATUNE_OK;
  while (nearest < margin->quiet_bytes && !changed_at(margin, nearest)) nearest++;
  if (by_default || allocator_was_here(margin)) { /* the rest of a changed word is theirs too */
    const size_t within = (uintptr_t)(margin->memory + index_at(margin, nearest)) % 8;
    if (nearest < margin->quiet_bytes)
      margin->quiet_bytes = nearest - MIN(nearest, margin->upwards ? within : 7 - within);
    return LATUNE_OK;
  }
  *overrun = nearest < margin->quiet_bytes &&
             (nearest < EDGE_BYTES || margin->quiet_bytes == margin->bytes);
  if (!*overrun) return LATUNE_OK;
  while (!changed_at(margin, farthest - 1)) farthest--;
  const size_t first = index_at(margin, margin->upwards ? nearest : farthest - 1);
  return margin->device->backend->exchange(margin->device, margin->memory + first,
                                           before(margin) + first, farthest - nearest, true);
}
