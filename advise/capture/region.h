/* A part of a capture's memory, put together from its pieces. */
#pragma once

#include "core/device/signature.h"

struct json_object;

#define FAIL_DAMAGED(part) FAIL(LATUNE_ERROR_FILE, "its capture is damaged, in its %s", part)

/* Pieces of one recording have the same content if they have the same name. */
struct captured_piece {
  const char *name;
  size_t bytes;
};

/* An allocation, or a variable of the kernel's module. */
struct captured_region {
  const char *symbol; /* NULL for an allocation */
  size_t bytes, misalignment;
  uint64_t base; /* its address in the program */
  const char *before, *whole_after;
  struct captured_piece *pieces; /* of `before` */
  size_t piece_count;
  /* The part that is compared after a launch, and what it should then hold. */
  size_t written_start, written_bytes;
  const char *after;
  bool holds_addresses;
  bool is_const; /* by each parameter that points into it */
  /* On which the parameters that point into it agree: all of them, and those that may write. */
  struct parameter_type type, written_type;

  /* What replays have shown. */
  bool is_overwritten;            /* all of it is written, and none read */
  enum element_type guessed_real; /* if its output has no type and differed; else ELEMENT_BYTE */

  size_t written_argument; /* in the problem that was last filled */
};

static inline bool region_is_output(const struct captured_region *region) {
  return region->written_bytes || region->is_overwritten;
}

/* Reads a region's item of a capture's event, and finds the part that the launch changed. Whatever
 * the result, region_close must follow. */
latune_status region_open(const char *directory, struct json_object *item,
                          struct captured_region *region);
void region_close(struct captured_region *region);
