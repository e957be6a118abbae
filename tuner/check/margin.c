#include "tuner/check/margin.h"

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

/* Whether the word that has this byte now holds a link, or a size as glibc writes it: a multiple of
 * 16 with two flags. */
static bool is_allocators_word(const struct margin *margin, size_t distance) {
  const size_t index = index_at(margin, distance), within = (uintptr_t)(margin->memory + index) % 8;
  uint64_t word;
  if (within > index || index - within + sizeof word > margin->bytes) return false;
  memcpy(&word, after(margin) + index - within, sizeof word);
  return (!(word & 0xa) && word >> 40 == 0) ||
         is_link(margin->device, after(margin) + index - within, margin->memory + index - within);
}

/* The distance of the first change from `distance` on, or `quiet_bytes` if there is none. */
static size_t next_change(const struct margin *margin, size_t distance) {
  while (distance < margin->quiet_bytes && !changed_at(margin, distance)) distance++;
  return distance;
}

/* Takes the changes from `distance` on for somebody else's, with the rest of the first one's word.
 */
static void give_up_from(struct margin *margin, size_t distance) {
  distance = next_change(margin, distance);
  if (distance == margin->quiet_bytes) return;
  const size_t within = (uintptr_t)(margin->memory + index_at(margin, distance)) % 8;
  margin->quiet_bytes = distance - MIN(distance, margin->upwards ? within : 7 - within);
}

/* Where the changes that an overrun made at the edge end, and the allocator's begin. */
static size_t end_of_overrun(const struct margin *margin, size_t nearest) {
  size_t end = nearest;
  for (size_t next = nearest;
       next < MIN(end + EDGE_BYTES, margin->quiet_bytes) && !is_allocators_word(margin, next);
       next = next_change(margin, end))
    end = next + 1;
  return end;
}

latune_status margin_check(struct margin *margin, bool by_default, bool *overrun) {
  *overrun = false;
  if (!margin->bytes || memcmp(before(margin), after(margin), margin->bytes) == 0) return LATUNE_OK;
  const size_t nearest = next_change(margin, 0);
  if (by_default)
    give_up_from(margin, nearest);
  else if (allocator_was_here(margin))
    give_up_from(margin, nearest < EDGE_BYTES ? end_of_overrun(margin, nearest) : nearest);
  *overrun = nearest < margin->quiet_bytes &&
             (nearest < EDGE_BYTES || margin->quiet_bytes == margin->bytes);
  if (!*overrun) return LATUNE_OK;
  size_t farthest = margin->quiet_bytes;
  while (!changed_at(margin, farthest - 1)) farthest--;
  const size_t first = index_at(margin, margin->upwards ? nearest : farthest - 1);
  return margin->device->backend->exchange(margin->device, margin->memory + first,
                                           before(margin) + first, farthest - nearest, true);
}
