#include "tuner/compile/compilers/cuda/standard_headers.h"

#include "core/base/embedded.h"

#define FOLDER "tuner/compile/compilers/cuda/headers/"

extern const struct embedded_file header_files[];

static const char *const basic[] = {"assert.h", "cassert",  "cmath",    "cstddef",  "cstdio",
                                    "cstdlib",  "cstring",  "math.h",   "stddef.h", "stdio.h",
                                    "stdlib.h", "string.h", "stdbool.h"};
static const char *const floats[] = {"cfloat", "float.h"};

/* Each with the name that libcu++ has for it. */
static const char *const forwarded[][2] = {
    {"array", "array"},        {"climits", "climits"},
    {"complex", "complex"},    {"cstdint", "cstdint"},
    {"inttypes.h", "cstdint"}, {"limits", "limits"},
    {"limits.h", "climits"},   {"stdint.h", "cstdint"},
    {"tuple", "tuple"},        {"type_traits", "type_traits"},
    {"utility", "utility"}};

static latune_status add_stand_in(const char *name, const char *file, struct words *names,
                                  struct words *texts) {
  TRY(words_add(names, name));
  return words_format(texts, "#undef LATUNE_HEADER\n#define LATUNE_HEADER <cuda/std/%s>\n%s%s",
                      name, embedded_text(header_files, FOLDER "shadowed.cuh"),
                      embedded_text(header_files, file));
}

/* NVRTC then takes every function for the device's, and so can read the real <cuda.h>. */
static bool has_no_host_functions(const struct words *options) {
  return words_contain(options, "-default-device") ||
         words_contain(options, "--device-as-default-execution-space");
}

latune_status standard_headers(const struct words *options, struct words *names,
                               struct words *texts) {
  if (!has_no_host_functions(options)) {
    TRY(words_add(names, "cuda.h"));
    TRY(words_add(texts, embedded_text(header_files, FOLDER "driver.cuh")));
  }
  for (size_t i = 0; i < COUNT_OF(basic); i++)
    TRY(add_stand_in(basic[i], FOLDER "basics.cuh", names, texts));
  for (size_t i = 0; i < COUNT_OF(floats); i++)
    TRY(add_stand_in(floats[i], FOLDER "float.cuh", names, texts));
  TRY(words_add(names, "cub/cub.cuh"));
  TRY(words_add(texts, embedded_text(header_files, FOLDER "cub.cuh")));
  for (size_t i = 0; i < COUNT_OF(forwarded); i++) {
    TRY(words_add(names, forwarded[i][0]));
    TRY(words_format(texts, "#undef LATUNE_HEADER\n#define LATUNE_HEADER <cuda/std/%s>\n%s",
                     forwarded[i][1], embedded_text(header_files, FOLDER "forward.cuh")));
  }
  return LATUNE_OK;
}
