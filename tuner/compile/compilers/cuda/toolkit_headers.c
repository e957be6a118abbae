#include "tuner/compile/compilers/cuda/toolkit_headers.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Each is relative to the library's folder, and has a file that shows it to be the right place. */
static const struct place {
  const char *folder, *proof;
} places[] = {
    {"../include", "cuda_fp16.h"}, /* a toolkit, or NVIDIA's wheels for CUDA 13 */
    {"../include/cccl", "cuda/std"},
    {"../../include", "cuda_fp16.h"},              /* Debian's packages */
    {"../../cuda_runtime/include", "cuda_fp16.h"}, /* NVIDIA's wheels for CUDA 12 */
    {"../../cuda_cccl/include", "cuda/std"},
    {"../../cuda_nvcc/include", "crt"},
};

latune_status toolkit_header_folders(const char *nvrtc_path, struct words *folders) {
  const int length = (int)(strrchr(nvrtc_path, '/') - nvrtc_path);
  const char *found = NULL;
  for (const struct place *place = places; place < places + COUNT_OF(places); place++) {
    char path[PATH_MAX], real[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s/%s", length, nvrtc_path, place->folder, place->proof);
    if (access(path, F_OK) != 0 || (found && strcmp(found, place->proof) == 0)) continue;
    if (!found) found = place->proof;
    snprintf(path, sizeof path, "%.*s/%s", length, nvrtc_path, place->folder);
    if (realpath(path, real)) TRY(words_add(folders, real));
  }
  return LATUNE_OK;
}
