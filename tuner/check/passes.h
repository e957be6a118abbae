/* Passes over a buffer that run where the buffer is, and the memory that they work in. Those that
 * give a result wait for it. */
#pragma once

#include "core/device/device.h"
#include "core/expression/element.h"
#include "core/portable/compare.h"
#include "core/portable/rewrite.h"
#include "core/portable/survey.h"

/* Memory that kernels can reach: on the device, or on the host if that is full. Zero is none. */
struct room {
  char *memory;
  void *allocation;
  bool is_on_host;
};

/* It is aligned as `like` is, which may be NULL. Whatever the result, room_free must follow. */
latune_status room_make(struct device *device, size_t bytes, const void *like, bool on_host,
                        struct room *room);
latune_status room_copy(struct device *device, const void *from, size_t bytes, bool on_host,
                        struct room *room);
void room_free(struct device *device, struct room *room);

/* Compiles the passes side by side, where each one's first use would compile it alone. */
void passes_precompile(struct device *device);

enum pass { PASS_CHANGES, PASS_SURVEY, PASS_REWRITE, PASS_COMPARE, PASSES };
extern const struct program pass_programs[PASSES];

struct span_of_bytes {
  size_t start, end;
};

/* Gives a span, empty if there is none, with all that differs from `before`, or if that is NULL
 * from `filling`. */
latune_status pass_find_changes(struct device *device, const char *now, const char *before,
                                unsigned char filling, size_t bytes, struct span_of_bytes *span);

latune_status memory_is_zero(struct device *device, const void *memory, size_t bytes, bool *zero);

/* These fill in the arguments' `items`, `run` and results. */
latune_status pass_survey(struct device *device, struct survey_arguments arguments,
                          struct survey *survey);
latune_status pass_rewrite(struct device *device, struct rewrite_arguments arguments);
latune_status pass_compare(struct device *device, struct compare_arguments arguments,
                           struct compare_outcome *outcome);
