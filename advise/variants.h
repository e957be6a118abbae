/* Other code for a captured kernel, made from the program's own PTX: read-only loads, other limits
 * on its registers, and both. */
#pragma once

#include "advise/capture/capture.h"
#include "advise/ptx/edit.h"
#include "core/base/progress.h"

/* Each limit, and none, with and without read-only loads. */
enum { MOST_VARIANTS = 20 };

/* What the advice can say of a kernel's code. Zero, as for a capture with no list of holders, is
 * nothing; it is a valid one to free. */
struct code_findings {
  char *untried;                  /* why no other code was tried; or NULL */
  char *unmarked;                 /* why other code was tried, but no read-only loads; or NULL */
  int bounded_threads;            /* as ptx_bounded_threads gives them */
  size_t tried;                   /* variants that gave the right output */
  struct ptx_arguments read_only; /* the pointers that the edited loads go through */
};

void code_findings_free(struct code_findings *findings);

/* Zero is a valid one to free. All differ in their machine code, from the program's too. The more
 * promising come first. */
struct variants {
  struct named_binary binaries[MOST_VARIANTS];
  struct ptx_edit edits[MOST_VARIANTS];
  size_t count;
};

struct variant_request {
  const struct capture *capture;
  const char *directory, *code_file; /* the recording's, and the capture's cubin in it */
  const char *architecture;          /* the GPU's, as "sm_90" */
  double seconds;                    /* for assembling */
  struct progress progress;
};

/* Whatever stands in the way is a finding, and only an interruption fails. The caller frees both
 * results, whatever the status. */
latune_status variants_make(const struct variant_request *request, struct variants *variants,
                            struct code_findings *findings);
void variants_free(struct variants *variants);

/* The index of the variant with that edit or name; their count if there is none. */
size_t variants_find_edit(const struct variants *variants, struct ptx_edit edit);
size_t variants_find_name(const struct variants *variants, const char *name);
