/* NVRTC: from a program to a cubin. It needs no GPU, and threads may share a compiler. */
#pragma once

#include "core/device/program.h"

#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
  X(nvrtcVersion)                                                                                  \
  X(nvrtcGetErrorString)                                                                           \
  X(nvrtcCreateProgram)                                                                            \
  X(nvrtcDestroyProgram)                                                                           \
  X(nvrtcCompileProgram)                                                                           \
  X(nvrtcGetProgramLogSize)                                                                        \
  X(nvrtcGetProgramLog)                                                                            \
  X(nvrtcAddNameExpression)                                                                        \
  X(nvrtcGetLoweredName)                                                                           \
  X(nvrtcGetPTXSize)                                                                               \
  X(nvrtcGetPTX)                                                                                   \
  X(nvrtcGetCUBINSize)                                                                             \
  X(nvrtcGetCUBIN)

struct compiler {
#define X(name) __typeof__(name) *(name);
  NVRTC_FUNCTIONS(X)
#undef X
  int major, minor;
  const char *path; /* of the library, which stays loaded */
};

struct cubin {
  char *data;
  size_t bytes;
};

/* Loads the newest NVRTC whose major version is at most `driver_major`: a driver cannot load the
 * output of a newer one. */
latune_status compiler_load(int driver_major, struct compiler *compiler);
latune_status compiler_load_path(const char *path, struct compiler *compiler);

/* Compiles for `arch`, such as "sm_90". The caller frees `cubin->data`, and `*report` if it asked
 * for one; that is the assembler's account of registers and local memory. */
latune_status compiler_compile(const struct compiler *compiler, const struct program *program,
                               const char *arch, struct cubin *cubin, char **report);
