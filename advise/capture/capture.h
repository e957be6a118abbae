/* One captured launch: its code, its parameters, and the memory before and after it. */
#pragma once

#include "advise/capture/recording.h"
#include "advise/capture/region.h"
#include "core/device/device.h"
#include "core/problem/problem.h"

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
