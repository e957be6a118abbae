/* Compiling for a GPU that is not there. */
#include "core/device/cuda/compiler.h"
#include "core/device/device.h"

#include <stdatomic.h>
#include <stdio.h>

latune_status cuda_describe_compiler(int arch, char *text, size_t bytes) {
  struct compiler compiler;
  TRY(compiler_choose(ANY_DRIVER, arch, &compiler));
  snprintf(text, bytes, "NVRTC %d.%d (%s) for %s", compiler.major, compiler.minor, compiler.path,
           compiler.target);
  return LATUNE_OK;
}

latune_status cuda_compile_offline(int arch, const struct program *programs, size_t count) {
  latune_status status = LATUNE_OK;
  struct compiler compiler;
  atomic_bool failed = false;
  char failure[ERROR_MESSAGE_BYTES] = "";
  TRY(compiler_choose(ANY_DRIVER, arch, &compiler));
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < count; i++) {
    struct cubin cubin;
    const latune_status own = compiler_compile(&compiler, &programs[i], &cubin, NULL);
    free(cubin.data);
    if (own == LATUNE_OK || atomic_exchange(&failed, true)) continue;
    status = own, snprintf(failure, sizeof failure, "%s", error_message());
  }
  return status == LATUNE_OK ? status : FAIL(status, "%s", failure);
}
