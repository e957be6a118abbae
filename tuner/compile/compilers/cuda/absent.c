/* Stands for the CUDA compilers in a build without the toolkit. */
#include "tuner/compile/compilers/compilers.h"

static latune_status refuse(struct build *build) {
  (void)build;
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "this latune was built without the CUDA toolkit");
}

const struct compiler_steps nvrtc_steps = {NULL, refuse, NULL}, nvcc_steps = {NULL, refuse, NULL};
