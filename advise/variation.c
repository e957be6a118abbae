#include "advise/variation.h"

/* Another shape adds in quite another order, so it is allowed this many times the error seen. */
static const double MARGIN = 8;

/* Integers that are read as reals nearly always lie outside these sizes. */
static const double LEAST_SIZE = 1e-30, MOST_SIZE = 1e30;

/* Without a declared type, the first two are tried in turn. */
static const struct real_type {
  enum element_type element;
  double least_tolerance, most_tolerance;
} real_types[] = {{ELEMENT_FLOAT, 1e-5, 1e-3},
                  {ELEMENT_DOUBLE, 1e-12, 1e-9},
                  {ELEMENT_HALF, 0x1p-9, 0x1p-5},
                  {ELEMENT_BFLOAT16, 0x1p-6, 0x1p-3}};
enum { GUESSED_TYPES = 2 };

/* What the replays have given for one region, where that was not the program's output. */
struct observation {
  int differing;
  char *first;
  bool varies;
  struct deviation {
    double error, size; /* the largest relative error, and the typical size of what differs */
  } as[COUNT_OF(real_types)];
};

struct observer {
  const struct capture *capture;
  struct observation *each;
};

static bool is_ordinary(double number) {
  return number == 0 || (fabs(number) > LEAST_SIZE && fabs(number) < MOST_SIZE);
}

/* A number near zero is the difference of larger ones, so its error counts against their size. */
static struct deviation deviation_of(enum element_type element, const char *got,
                                     const char *expected, size_t bytes) {
  const size_t step = element_bytes(element), count = bytes / step;
  double logarithms = 0, differing = 0, error = 0;
  for (size_t i = 0; i < count; i++) {
    if (memcmp(got + i * step, expected + i * step, step) == 0) continue;
    const double own = element_read(got, (int)element, i),
                 right = element_read(expected, (int)element, i);
    if (!is_ordinary(own) || !is_ordinary(right)) return (struct deviation){INFINITY, 0};
    logarithms += log(fmax(fmax(fabs(own), fabs(right)), LEAST_SIZE)), differing++;
  }
  if (differing == 0) return (struct deviation){INFINITY, 0};
  const double size = exp(logarithms / differing);
  for (size_t i = 0; i < count; i++) {
    const double right = element_read(expected, (int)element, i);
    error = fmax(error, fabs(element_read(got, (int)element, i) - right) / (fabs(right) + size));
  }
  return (struct deviation){error, size};
}

static bool may_be(const struct captured_region *region, size_t row) {
  return region->type.is_known ? region->type.element == real_types[row].element
                               : row < GUESSED_TYPES;
}

static int observe(size_t argument, const void *got, const void *expected, size_t bytes,
                   void *context) {
  const struct observer *observer = context;
  const struct captured_region *regions = observer->capture->regions;
  size_t index = 0;
  while (!regions[index].written_bytes || regions[index].written_argument != argument) index++;
  struct observation *seen = &observer->each[index];
  if (seen->differing++) {
    seen->varies |= memcmp(seen->first, got, bytes) != 0;
  } else {
    if (NEW(seen->first, bytes) != LATUNE_OK) return LATUNE_STOP;
    memcpy(seen->first, got, bytes);
  }
  for (size_t row = 0; row < COUNT_OF(real_types); row++) {
    if (!may_be(&regions[index], row)) continue;
    const struct deviation deviation = deviation_of(real_types[row].element, got, expected, bytes);
    seen->as[row] = (struct deviation){fmax(seen->as[row].error, deviation.error),
                                       fmax(seen->as[row].size, deviation.size)};
  }
  return 0;
}

static latune_status conclude(const struct observation *seen, struct captured_region *region) {
  if (!seen->differing) return LATUNE_OK;
  if (!seen->varies && seen->differing == REPLAYS)
    return FAIL(LATUNE_ERROR_CHECK, "its replays agree, but not with what it gave in the program");
  for (size_t row = 0; row < COUNT_OF(real_types); row++) {
    const struct real_type *type = &real_types[row];
    const double tolerance = fmax(MARGIN * seen->as[row].error, type->least_tolerance);
    if (!may_be(region, row) || tolerance > type->most_tolerance) continue;
    region->real = type->element;
    region->relative_tolerance = tolerance;
    region->absolute_tolerance = tolerance * seen->as[row].size;
    return LATUNE_OK;
  }
  return FAIL(LATUNE_ERROR_CHECK,
              "its output varies from one replay to the next by more than rounding");
}

latune_status variation_measure(struct replay *replay, struct problem *problem) {
  latune_status status;
  struct capture *capture = replay->capture;
  struct observer observer = {capture, NULL};
  TRY(NEW(observer.each, capture->region_count));
  problem->comparer = observe, problem->user_data = &observer;
  CHECK(replay_take(replay, problem));
  status = replay_open(replay);
  if (status == LATUNE_ERROR_CHECK)
    error_format("its replay changes memory that it left alone in the program");
  CHECK(status);
  for (size_t i = 0; i < capture->region_count; i++)
    CHECK(conclude(&observer.each[i], &capture->regions[i]));
done:
  for (size_t i = 0; i < capture->region_count; i++) free(observer.each[i].first);
  free(observer.each);
  return status;
}
