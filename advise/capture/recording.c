#include "advise/capture/recording.h"

#include "advise/capture/event.h"
#include "advise/capture/journal.h"
#include "advise/capture/long_symbols.h"
#include "core/base/files.h"

#include <limits.h>

/* `places` gives each symbol's index among the kernels. */
static latune_status find_kernel(struct recording *recording, json_object *places,
                                 const char *symbol, struct recorded_kernel **kernel) {
  json_object *place = json_object_object_get(places, symbol);
  if (place) return *kernel = &recording->kernels[json_object_get_int(place)], LATUNE_OK;
  TRY(GROW(recording->kernels, recording->kernel_count));
  TRY(ALLOCATED(place = json_object_new_int((int)recording->kernel_count)));
  TRY(ALLOCATED(json_object_object_add(places, symbol, place) == 0));
  *kernel = &recording->kernels[recording->kernel_count++];
  TRY(text_set(&(*kernel)->symbol, symbol));
  return long_signature_read(symbol, &(*kernel)->signature);
}

static int by_shape(const void *a, const void *b) {
  const struct timed_shape *first = a, *second = b;
  int order = memcmp(first->grid, second->grid, sizeof first->grid);
  if (!order) order = memcmp(first->block, second->block, sizeof first->block);
  return order ? order : COMPARE(first->shared_bytes, second->shared_bytes);
}

static latune_status add_time(struct recording *recording, struct recorded_kernel *kernel,
                              json_object *event) {
  struct timed_shape shape = {.shared_bytes = (unsigned)event_count(event, "shared_bytes"),
                              .launches = (double)event_count(event, "launches"),
                              .seconds = 1e-9 * (double)event_count(event, "nanoseconds"),
                              .overlapped_seconds =
                                  1e-9 * (double)event_count(event, "overlapped_nanoseconds")};
  event_extents(event, "grid", shape.grid);
  event_extents(event, "block", shape.block);
  TRY(GROW(kernel->shapes, kernel->shape_count));
  kernel->shapes[kernel->shape_count++] = shape;
  kernel->launches += shape.launches, kernel->seconds += shape.seconds;
  recording->launches += shape.launches, recording->seconds += shape.seconds;
  if (event_count(event, "graph")) kernel->graph_launches += shape.launches;
  return LATUNE_OK;
}

static latune_status add_capture(const char *directory, struct recorded_kernel *kernel,
                                 json_object *event) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", directory, event_text(event, "marker"));
  if (file_is_absent(path)) return LATUNE_OK;
  TRY(array_grow(&kernel->captures, kernel->capture_count, sizeof(json_object *)));
  kernel->captures[kernel->capture_count++] = json_object_get(event);
  return LATUNE_OK;
}

static latune_status take_event(struct recording *recording, json_object *places,
                                json_object *event) {
  const char *kind = event_text(event, "event"), *symbol = event_text(event, "kernel");
  struct recorded_kernel *kernel;
  recording->processes += strcmp(kind, "start") == 0;
  recording->ended += strcmp(kind, "end") == 0;
  if (strcmp(kind, "failure") == 0)
    return text_set(&recording->failure, event_text(event, "reason"));
  if (!*symbol) return LATUNE_OK;
  TRY(find_kernel(recording, places, symbol, &kernel));
  if (strcmp(kind, "time") == 0) return add_time(recording, kernel, event);
  if (strcmp(kind, "capture") == 0) return add_capture(recording->directory, kernel, event);
  return text_set(&kernel->refusal, event_text(event, "reason"));
}

static void add_shape(struct timed_shape *total, const struct timed_shape *shape) {
  total->launches += shape->launches, total->seconds += shape->seconds;
  total->overlapped_seconds += shape->overlapped_seconds;
}

struct timed_shape recorded_total(const struct recorded_kernel *kernel, const unsigned *grid,
                                  const unsigned block[3]) {
  struct timed_shape total = {0};
  for (size_t i = 0; i < kernel->shape_count; i++) {
    const struct timed_shape *shape = &kernel->shapes[i];
    if (memcmp(shape->block, block, sizeof shape->block) == 0 &&
        (!grid || memcmp(shape->grid, grid, sizeof shape->grid) == 0))
      add_shape(&total, shape);
  }
  return total;
}

static int shapes_by_time(const void *a, const void *b) {
  return COMPARE(((const struct timed_shape *)b)->seconds,
                 ((const struct timed_shape *)a)->seconds);
}

static double seconds_like(const struct recorded_kernel *kernel, json_object *capture) {
  unsigned grid[3], block[3];
  event_extents(capture, "grid", grid);
  event_extents(capture, "block", block);
  return recorded_total(kernel, grid, block).seconds;
}

static int captures_by_time(const void *a, const void *b, void *kernel) {
  return COMPARE(seconds_like(kernel, *(json_object *const *)b),
                 seconds_like(kernel, *(json_object *const *)a));
}

static int kernels_by_time(const void *a, const void *b) {
  const struct recorded_kernel *first = a, *second = b;
  return first->seconds != second->seconds ? COMPARE(second->seconds, first->seconds)
                                           : strcmp(first->symbol, second->symbol);
}

static void put_in_order(struct recorded_kernel *kernel) {
  struct timed_shape *shapes = kernel->shapes;
  size_t last = 0;
  if (!shapes) return;
  qsort(shapes, kernel->shape_count, sizeof *shapes, by_shape);
  for (size_t i = 1; i < kernel->shape_count; i++)
    if (by_shape(&shapes[last], &shapes[i]) == 0)
      add_shape(&shapes[last], &shapes[i]);
    else
      shapes[++last] = shapes[i];
  kernel->shape_count = last + 1;
  qsort(shapes, kernel->shape_count, sizeof *shapes, shapes_by_time);
  if (kernel->captures)
    qsort_r(kernel->captures, kernel->capture_count, sizeof(json_object *), captures_by_time,
            kernel);
}

static void mark_main_kernels(struct recording *recording) {
  double covered_seconds = 0;
  for (size_t i = 0; i < recording->kernel_count; i++) {
    struct recorded_kernel *kernel = &recording->kernels[i];
    const double least =
        covered_seconds < COVERED_SHARE * recording->seconds ? LEAST_MINOR_SHARE : LEAST_SHARE;
    kernel->is_main = kernel->seconds > 0 && kernel->seconds >= least * recording->seconds;
    covered_seconds += kernel->seconds;
  }
}

latune_status recording_read(const char *directory, struct recording *recording) {
  latune_status status;
  json_object *places = json_object_new_object();
  char path[PATH_MAX], *line = NULL;
  size_t capacity = 0;
  *recording = (struct recording){.directory = directory};
  snprintf(path, sizeof path, "%s/" JOURNAL_FILE, directory);
  FILE *file = fopen(path, "re"); /* there is none unless a process used CUDA */
  CHECK(ALLOCATED(places));
  while (file && getline(&line, &capacity, file) > 0) {
    json_object *event = json_tokener_parse(line);
    status = take_event(recording, places, event);
    json_object_put(event);
    CHECK(status);
  }
  for (size_t i = 0; i < recording->kernel_count; i++) put_in_order(&recording->kernels[i]);
  if (recording->kernels)
    qsort(recording->kernels, recording->kernel_count, sizeof *recording->kernels, kernels_by_time);
  mark_main_kernels(recording);
done:
  if (file) fclose(file);
  free(line);
  json_object_put(places);
  return status;
}

void recording_free(struct recording *recording) {
  for (size_t i = 0; i < recording->kernel_count; i++) {
    struct recorded_kernel *kernel = &recording->kernels[i];
    while (kernel->capture_count) json_object_put(kernel->captures[--kernel->capture_count]);
    free(kernel->captures);
    free(kernel->shapes);
    free(kernel->symbol);
    free(kernel->refusal);
    signature_free(&kernel->signature);
  }
  free(recording->kernels);
  free(recording->failure);
  *recording = (struct recording){0};
}
