/* NVRTC: from a program to a cubin. It needs no GPU, and threads may share a compiler. */
#pragma once

#include "core/device/program.h"

#include <limits.h>
#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
  X(nvrtcVersion)                                                                                  \
  X(nvrtcGetNumSupportedArchs)                                                                     \
  X(nvrtcGetSupportedArchs)                                                                        \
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
  char path[PATH_MAX]; /* of the library, which stays loaded */
  char target[24];     /* "sm_90" for a cubin, or "compute_90" for PTX */
};

struct cubin {
  char *data;
  size_t bytes;
};

/* A `driver_major` that rules out no NVRTC. */
enum { ANY_DRIVER = 20 };

/* Loads an NVRTC for `arch`, such as 90, and sets its target. That is the one which $LATUNE_NVRTC
 * names; else the newest that knows the architecture; else one that gives PTX for an earlier one.
 * Its major version is at most `driver_major`, since a driver cannot load the output of a newer
 * one. */
latune_status compiler_choose(int driver_major, int arch, struct compiler *compiler);

/* Loads the library at `path`, and sets no target. */
latune_status compiler_load_path(const char *path, struct compiler *compiler);

/* Compiles for the compiler's target. The caller frees `cubin->data`, and `*report` if it asked
 * for one; that is the assembler's account of registers and local memory. */
latune_status compiler_compile(const struct compiler *compiler, const struct program *program,
                               struct cubin *cubin, char **report);

/* What a finished compile made: a cubin, or where there is none the PTX. The caller frees its data.
 */
latune_status compiler_take_code(const struct compiler *compiler, nvrtcProgram unit,
                                 struct cubin *code);
