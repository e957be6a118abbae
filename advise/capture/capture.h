/* One captured launch: its code, its parameters, and the memory before and after it. */
#pragma once

#include "advise/capture/recording.h"
#include "core/data/image.h"
#include "core/problem/problem.h"

#define FAIL_DAMAGED(part) FAIL(LATUNE_ERROR_FILE, "its capture is damaged, in its %s", part)

/* An allocation, or a variable of the kernel's module. */
struct captured_region {
  const char *symbol; /* NULL for an allocation */
  size_t bytes, misalignment;
  uint64_t base; /* its address in the program */
  const char *before, *whole_after;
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

/* What the user asks of the check. */
struct capture_terms {
  const char *domain; /* as problem_set_domain takes it */
  bool needs_same_bits;
};

struct captured_parameter {
  char *value; /* with zeros for its addresses */
  size_t bytes;
};

/* Zero is a valid one to close. */
struct capture {
  const struct signature *signature;
  const char *device;
  struct binary binary;
  struct launch launch; /* with no function */
  bool may_use_textures;
  struct capture_terms terms; /* for the caller to set */
  struct captured_parameter *parameters;
  struct captured_region *regions;
  struct address *addresses; /* a value is a parameter here, and a buffer a region */
  struct address *links; /* the pointers inside regions: a value is a region too, in their order */
  size_t parameter_count, region_count, address_count, link_count;
  struct image image;    /* for its replays, once there is one */
  uint64_t image_layout; /* tells which outputs that was made for */
};

/* Opens one of a kernel's captures. The recording must outlast it. Whatever the result,
 * capture_close must follow. */
latune_status capture_open(const struct recording *recording, const struct recorded_kernel *kernel,
                           size_t index, struct capture *capture);
void capture_close(struct capture *capture);

/* Whether there is any output to compare. */
bool capture_has_output(const struct capture *capture);

/* Gives a problem that has only been begun the capture's name, terms, extents and present block.
 * The extents are all the launch's threads. */
latune_status capture_fill_launch(const struct capture *capture, struct problem *problem);

/* The same with its code and arguments too, which the capture must outlast. The program's output is
 * what is expected. */
latune_status capture_fill_problem(struct capture *capture, struct problem *problem);
