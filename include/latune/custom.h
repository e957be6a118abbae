/* Tuning kernels of your own, from CUDA source or through a launch callback. Include
 * <latune/latune.h>, not this. docs/your-kernel.md is the tutorial.
 *
 * The launch that the options describe is the default and the reference: a candidate whose output
 * differs from its output is recorded as wrong, and never wins. */
#ifndef LATUNE_CUSTOM_H
#define LATUNE_CUSTOM_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct latune_kernel latune_kernel;

/* An argument's kind is one of the first four, and for a written buffer may add one of the rest. */
enum {
  LATUNE_VALUE = 0,     /* `data` points at a value on the host */
  LATUNE_IN = 1,        /* `data` is device memory that is only read, */
  LATUNE_OUT = 2,       /* only written, */
  LATUNE_INOUT = 3,     /* or both, as by an accumulation or a counter */
  LATUNE_FLOATS = 4,    /* compare within the tolerance, and not bit for bit */
  LATUNE_DOUBLES = 8,   /* likewise */
  LATUNE_ANY_ORDER = 16 /* compare as a collection of 4-byte words: for appended results */
};

/* These go in arrays, so the struct never grows; `kind` may gain bits. */
typedef struct latune_argument {
  const void *data;
  size_t bytes;
  unsigned kind;
} latune_argument;

/* What a callback is to launch. It is valid during the call. */
typedef struct latune_launch {
  size_t size; /* of this struct, which may grow */
  void *stream;
  unsigned block[3], grid[3], shared_bytes;
  const int *knobs; /* the values of the knobs other than BLOCK_, in the order of the options */
  const latune_argument *arguments;
  void *user_data;
} latune_launch;

/* Launches on `launch->stream`, and returns 0 or an error code such as cudaGetLastError()'s. During
 * tuning an error costs only that candidate. It may synchronise, but must not call latune. */
typedef int (*latune_launcher)(const latune_launch *launch);

enum {
  LATUNE_GRID_STRIDE = 1, /* the kernel is right for any grid, so the grid is tuned too */
  /* The launch never waits, and is safe to repeat on its own output. It is then timed in gated
   * batches, which short kernels need; otherwise written buffers are restored before every launch.
   */
  LATUNE_REPEATABLE = 2
};

/* Start from LATUNE_KERNEL_OPTIONS_INIT. Expressions are C's, on integers: they may use the knobs
 * and BLOCK_X, BLOCK_Y and BLOCK_Z. */
typedef struct latune_kernel_options {
  size_t size;
  const char *name;
  size_t problem[3]; /* its extents, with 0 for unused ones; the grid covers them */

  /* Either CUDA source, in a file or as text. Knobs arrive as macros, and so does the block size if
   * the source mentions it. Editing it or a header that it includes makes its tunings stale. */
  const char *source_file, *source_text;
  const char *const *compiler_options; /* for NVRTC, such as "-Iinclude"; ends with NULL */
  /* Or a callback, with a version that you change when its kernel changes. */
  latune_launcher launcher;
  void *user_data;
  const char *version;

  unsigned block[3];        /* the present block; if all 0, 256 threads */
  const char *knobs;        /* "TILE=1,2,4 BLOCK_X=32:256:32"; a first value is the present one */
  const char *constraint;   /* an expression that is 0 for points to leave out */
  const char *shared_bytes; /* an expression for the dynamic shared memory */
  const char *covers; /* what a block covers, such as "BLOCK_X*TILE,BLOCK_Y"; else its threads */
  unsigned flags;
  double tolerance; /* of a number, relative to its size or to the buffer's mean size if larger */
  double flops, bytes; /* of one launch, for reports; 0 if unknown */
} latune_kernel_options;

#define LATUNE_KERNEL_OPTIONS_INIT                                                                 \
  {                                                                                                \
    sizeof(latune_kernel_options), NULL, {0, 0, 0}, NULL, NULL, NULL, NULL, NULL, NULL, {0, 0, 0}, \
        NULL, NULL, NULL, NULL, 0, 1e-5, 0, 0                                                      \
  }

/* Describes a kernel for one problem size. The options are copied. The context owns the kernel. */
LATUNE_API latune_status latune_kernel_create(latune_context *context,
                                              const latune_kernel_options *options,
                                              latune_kernel **kernel);

/* Frees a kernel before its context does. A NULL kernel is allowed. */
LATUNE_API latune_status latune_kernel_destroy(latune_context *context, latune_kernel *kernel);

/* Launches once, as tuned; on a miss it first follows the policy. For source, `arguments` are the
 * kernel's parameters, and are refused unless their count and sizes match. For a callback they must
 * include every buffer that it writes. At most 32 arguments, of which 8 written. */
LATUNE_API latune_status latune_kernel_launch(latune_context *context, latune_kernel *kernel,
                                              const latune_argument *arguments, size_t count);

/* All of that but the launch: use it before capturing a graph. */
LATUNE_API latune_status latune_kernel_prepare(latune_context *context, latune_kernel *kernel,
                                               const latune_argument *arguments, size_t count);

#ifdef __cplusplus
}
#endif

#endif
