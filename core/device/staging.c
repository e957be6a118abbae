#include "core/device/staging.h"

#include <omp.h>

/* Less than this is not worth a launch of its own, or waking a thread. */
enum { LEAST_PIECE_BYTES = 64 << 10, THREAD_BYTES = 256 << 10, MOST_COPIERS = 8 };

struct pipeline {
  struct device *device;
  const struct staged_array *array;
  void *room;
  bool pageable;
  size_t piece_count, length; /* all pieces but the last have this many elements */
};

struct piece {
  size_t first, count, bytes;
  char *in_array, *pinned; /* the same, unless the array is pageable */
};

latune_status staging_room(struct device *device, void **room) {
  if (!device->staging_room)
    TRY(device->backend->allocate(device, STAGING_BYTES, &device->staging_room));
  *room = device->staging_room;
  return LATUNE_OK;
}

latune_status staging_check(struct device *device, const void *data, size_t bytes) {
  if (device->backend->is_pageable(device, data, bytes)) return LATUNE_OK;
  return device->backend->check_memory(device, data, bytes);
}

static latune_status begin(struct device *device, const struct staged_array *array,
                           struct pipeline *line) {
  const size_t bytes = array->count * array->element_bytes;
  *line = (struct pipeline){.device = device,
                            .array = array,
                            .pageable = device->backend->is_pageable(device, array->data, bytes)};
  TRY(staging_room(device, &line->room));
  if (line->pageable && !device->staging_pinned)
    TRY(device->backend->allocate_mapped(device, (size_t)2 * STAGING_BYTES,
                                         &device->staging_pinned));
  /* Nothing overlaps the first piece and the last, so even a short array has several. */
  const size_t wanted = line->pageable ? MAX(bytes / 4, LEAST_PIECE_BYTES) : bytes;
  line->length = MIN(wanted, STAGING_BYTES) / array->element_bytes;
  line->piece_count = divide_up(array->count, line->length);
  return LATUNE_OK;
}

static struct piece piece_at(const struct pipeline *line, size_t index) {
  struct piece piece = {.first = index * line->length};
  piece.count = MIN(line->length, line->array->count - piece.first);
  piece.bytes = piece.count * line->array->element_bytes;
  piece.in_array = (char *)line->array->data + piece.first * line->array->element_bytes;
  piece.pinned = line->pageable ? (char *)line->device->staging_pinned + index % 2 * STAGING_BYTES
                                : piece.in_array;
  return piece;
}

/* One core copies at a fraction of the bus's speed. */
static void copy_in_parallel(char *to, const char *from, size_t bytes) {
  const size_t threads =
      MIN(bytes / THREAD_BYTES + 1, (size_t)MIN(omp_get_max_threads(), MOST_COPIERS));
#pragma omp parallel for num_threads((int)threads)
  for (size_t i = 0; i < threads; i++) {
    const size_t start = bytes * i / threads;
    memcpy(to + start, from + start, bytes * (i + 1) / threads - start);
  }
}

/* Whatever went wrong, nothing queued may still use the caller's array. */
static latune_status finish(struct device *device, latune_status status) {
  const latune_status waited = device->backend->synchronize(device);
  return status == LATUNE_OK ? waited : status;
}

latune_status staging_send(struct device *device, const struct staged_array *array) {
  latune_status status = LATUNE_OK;
  struct pipeline line;
  TRY(begin(device, array, &line));
  for (size_t index = 0; index < line.piece_count; index++) {
    const struct piece piece = piece_at(&line, index);
    if (line.pageable) {
      copy_in_parallel(piece.pinned, piece.in_array, piece.bytes);
      if (index) CHECK(device->backend->synchronize(device)); /* frees the other buffer */
    }
    CHECK(device->backend->copy(device, line.room, piece.pinned, piece.bytes));
    CHECK(array->work(array->state, line.room, piece.first, piece.count));
  }
done:
  return finish(device, status);
}

static latune_status fetch(const struct pipeline *line, size_t index) {
  const struct piece piece = piece_at(line, index);
  TRY(line->array->work(line->array->state, line->room, piece.first, piece.count));
  return line->device->backend->copy(line->device, piece.pinned, line->room, piece.bytes);
}

latune_status staging_receive(struct device *device, const struct staged_array *array) {
  latune_status status;
  struct pipeline line;
  TRY(begin(device, array, &line));
  CHECK(fetch(&line, 0));
  for (size_t index = 0; index < line.piece_count; index++) {
    const struct piece piece = piece_at(&line, index);
    if (line.pageable) CHECK(device->backend->synchronize(device));
    if (index + 1 < line.piece_count) CHECK(fetch(&line, index + 1));
    if (line.pageable) copy_in_parallel(piece.in_array, piece.pinned, piece.bytes);
  }
done:
  return finish(device, status);
}
