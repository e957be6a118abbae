/* A user's CUDA source, with a hash of all that it includes. */
#pragma once

#include "core/text.h"
#include "latune/custom.h"

struct source {
  char *path, *text;
  struct words options; /* the user's, and then the file's own directory to include from */
  uint64_t hash;        /* the same wherever the files are */
  bool wants_block;     /* it mentions BLOCK_X, BLOCK_Y or BLOCK_Z */
};

/* The caller frees the source, whatever the result. */
latune_status source_load(const latune_kernel_options *options, struct source *source);
void source_free(struct source *source);
