/* Tuning kernels of your own: CUDA source, a C function on the CPU device, or a launch callback.
 * Include <latune/latune.h>, not this. docs/your-kernel.md is the tutorial.
 *
 * The launch that the options describe is the default. No other launch runs on a program's data
 * before it has reproduced the default's output for such arguments. */
#ifndef LATUNE_CUSTOM_H
#define LATUNE_CUSTOM_H

#include "tensor_map.h"
#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct latune_kernel latune_kernel;

/* An argument's kind is one of the first four, and may add one of the rest. */
enum {
  LATUNE_VALUE = 0, /* `data` points at a value on the host */
  LATUNE_IN = 1,    /* `data` is device memory that is only read, */
  LATUNE_OUT = 2,   /* only written, */
  LATUNE_INOUT = 3, /* or both, as by an accumulation or a counter */
  /* A written buffer of these is compared within the tolerance, and not bit for bit. A value of
   * these is a real number, of which only the first few changes cost a new check. */
  LATUNE_FLOATS = 4,
  LATUNE_DOUBLES = 8,
  LATUNE_ANY_ORDER = 16, /* compare as a collection of 4-byte words: for appended results */
  /* A value that changes from call to call, such as a time step. Only its first few changes cost
   * a new check. */
  LATUNE_VARYING = 32,
  LATUNE_SCRATCH = 64, /* a written buffer that nothing reads afterwards, so it is not compared */
  /* May be added to any buffer's kind. It is no parameter: the kernel reaches it through a pointer
     in a struct or a table. */
  LATUNE_REACHED = 128
};

/* These go in arrays, so the struct never grows; `kind` may gain bits. */
typedef struct latune_argument {
  const void *data;
  size_t bytes;
  unsigned kind;
} latune_argument;

/* A reason is stored, so it should quote neither data nor source. */
enum { LATUNE_REASON_BYTES = 256 };

/* What a callback is to launch. It is valid during the call. */
typedef struct latune_launch {
  size_t size; /* of this struct, which may grow */
  void *stream;
  unsigned block[3], grid[3], shared_bytes;
  /* The knobs other than BLOCK_, in the order of the options. A value that is no integer is given
   * as its place in the knob's list. */
  const int *knobs;
  const latune_argument *arguments;
  void *user_data;
  const char *const *labels; /* the same knobs' values as text */
  char *reason;              /* LATUNE_REASON_BYTES of room, for a launcher that fails to say why */
} latune_launch;

/* A launcher, comparer or filter may return this, to end the call with LATUNE_ERROR_INTERRUPTED. It
 * is not held against the candidate. */
enum { LATUNE_STOP = INT32_MIN };

/* Launches on `launch->stream`, and returns 0 or an error code such as cudaGetLastError()'s. During
 * tuning an error costs only that candidate. It may synchronise, but must not call latune. */
typedef int (*latune_launcher)(const latune_launch *launch);

/* Puts back whatever a callback's trials change besides their arguments. It is called before each
 * trial or sample, once the arguments are set, and is not timed. It returns 0, or else ends
 * the call with LATUNE_ERROR_INTERRUPTED. It must not use the kernel's context. */
typedef int (*latune_resetter)(void *user_data);

/* Moves a callback's results into its arguments, if it makes them elsewhere. It is called after
 * each launch that is checked, and is not timed. It returns 0, LATUNE_STOP, or anything else if the
 * launch wrote where it must not. It must not use the kernel's context. */
typedef int (*latune_collector)(void *user_data);

/* Gives the right output for a call's written argument number `argument`, counted from 0, on the
 * host or on the device. That has to last until the call returns. NULL ends the call with
 * LATUNE_ERROR_INTERRUPTED. It is asked only for trials, and must not use the kernel's context. */
typedef const void *(*latune_expecter)(size_t argument, void *user_data);

/* Returns 1 if a callback's launch with these knobs' `labels` cannot fault, whatever the reals in
 * its buffers are. Its hard inputs may then grow and change their signs. It must not call latune.
 */
typedef int (*latune_voucher)(const char *const *labels, void *user_data);

/* What is known of a callback's code once it is built. It starts as zeros, but for its size. */
typedef struct latune_build {
  size_t size;       /* of this struct, which may grow */
  uint64_t identity; /* launches with equal ones do the very same, and are timed once; or 0 */
  int registers, spill_bytes;
  double seconds;
  char reason[LATUNE_REASON_BYTES]; /* for a failure */
} latune_build;

/* For a callback that compiles its own code. With a NULL `build` it only hears that the point with
 * these `labels` will be wanted soon, for as many points as latune_compile_jobs. Otherwise it waits
 * for that point's code, each time before that is used. It returns 0, LATUNE_STOP, or anything else
 * if the point does not compile. It must not use the kernel's context. */
typedef int (*latune_builder)(const char *const *labels, latune_build *build, void *user_data);

/* Returns 0 if `got` will do for `expected`. Both are host copies of written argument number
 * `argument`, counted from 0. It must not call latune. */
typedef int (*latune_comparer)(size_t argument, const void *got, const void *expected, size_t bytes,
                               void *user_data);

/* These two are given a point's knobs as a JSON object, and must not call latune. A filter returns
 * 0 for a point to leave out. A generator returns the point's source, which has to last until its
 * next call, or NULL to stop. Each must give the same for the same knobs. */
typedef int (*latune_filter)(const char *params, void *user_data);
typedef const char *(*latune_generator)(const char *params, void *user_data);

/* Does a filter's work for `count` points in one call, while a space is listed. `knobs` is a JSON
 * object with each knob's list of values. `indices` has a row for each point, with an index into
 * each of those lists. It sets each item of `allowed` to 1 or 0, and returns 0, or else
 * LATUNE_STOP. */
typedef int (*latune_sieve)(const char *knobs, const uint16_t *indices, size_t count,
                            unsigned char *allowed, void *user_data);

typedef struct latune_progress {
  size_t size;     /* of this struct, which may grow */
  double fraction; /* of the search, from 0 to 1 */
  size_t trials;
  double best_us; /* the least time so far; NaN before the first */
} latune_progress;

/* Is called before each candidate, and ten times a second during a wait. It returns 0 to go on, and
 * must not call latune. Anything else ends the call with LATUNE_ERROR_INTERRUPTED. The trials of
 * latune_tune are then stored, and the same call goes on from them; a launch has not been made. */
typedef int (*latune_progress_callback)(const latune_progress *progress, void *user_data);

enum {
  LATUNE_GRID_STRIDE = 1, /* the kernel is right for any grid, so the grid is tuned too */
  /* The launch is safe to repeat on its own output, so a sample has several launches. Otherwise
     written buffers are restored before every launch. */
  LATUNE_REPEATABLE = 2,
  /* The source expects Kernel Tuner's macros, and there is no present launch. The knobs' first
   * values are the default; if that is not allowed, does not run or fails a given reference, the
   * nearest point that will do stands in. */
  LATUNE_KERNEL_TUNER = 4,
  /* The comparer knows the right output itself. It is asked about every compared buffer, in order,
   * and about the default's too. Otherwise it is not asked about equal bits. */
  LATUNE_ALWAYS_COMPARE = 8,
  /* The callback may put things of its own right beside the buffers, as an interpreter does. If
   * trials cannot have latune's copies, an overrun then goes unseen. */
  LATUNE_NO_MARGINS = 16,
  /* The arguments of a call that tunes or checks are the caller's own private copies, so latune
   * makes none. It may change any of them for a trial, and gives them their bits back.
   * Without LATUNE_NO_MARGINS, a few bytes on each side of an output must be private too. */
  LATUNE_OWN_COPIES = 32,
  /* A candidate may win only if its bits equal the default's, on the given data and on the hard
     inputs. */
  LATUNE_SAME_BITS = 64,
  /* An argument whose type contradicts its parameter's draws a warning, and is not refused. */
  LATUNE_ANY_TYPES = 256,
  /* The points are a short list of equals. A miss tries them all, and if most contradict the
     default, one of those becomes the reference. A default that does not repeat its own output is
     tuned unchecked. */
  LATUNE_PEERS = 512,
  /* With that: right outputs may differ, as random ones do. So if most contradict the default, it
     is tuned unchecked. */
  LATUNE_MAY_DIFFER = 1024,
  /* The source gets no macros for the knobs and the launch. They still reach it through its name's
     template arguments, {KNOB} in an option, or a generator. */
  LATUNE_NO_MACROS = 2048,
  /* latune_tune times every candidate and compares no output. The stored run has its trials but no
     winner, and the kernel cannot be launched. */
  LATUNE_ONLY_TIMES = 4096,
  /* An output that starts at zero, and of which candidates fill more or less with the same total,
     holds partial sums. It is then compared as a "sum". */
  LATUNE_FINDS_SUMS = 8192,
  /* Only the knobs are tuned. Otherwise the fastest points of a source may also be compiled with
     --restrict, where no buffers overlap, and with limits on their registers. */
  LATUNE_NO_HINTS = 16384
};

/* Start from LATUNE_KERNEL_OPTIONS_INIT. Expressions are C's, over the knobs, the block (BLOCK_X,
 * BLOCK_Y, BLOCK_Z) and the extents (SIZE_X, SIZE_Y, SIZE_Z). Lists of strings end with NULL. */
typedef struct latune_kernel_options {
  size_t size;
  const char *name;  /* as in the source; a template's arguments may be knobs: "gemm<T,TILE>" */
  size_t problem[3]; /* its extents, with 0 for unused ones; the grid covers them */

  /* Either source, in a file or as text: CUDA on a GPU, and C or C++ on the CPU device. Knobs
   * arrive as macros, and so does the block size if the source mentions it. Editing anything that
   * the compiler reads makes its tunings stale. */
  const char *source_file, *source_text;
  const char *const *compiler_options; /* such as "-Iinclude"; {KNOB} stands for a knob's value */
  /* Or a callback, with a version that you change when its kernel changes. With source, a version
   * is optional, and is the comparer's or the expecter's. */
  latune_launcher launcher;
  void *user_data;
  const char *version;

  unsigned block[3];        /* the present block; if all 0, 256 threads */
  const char *knobs;        /* "TILE=1,2,4 BLOCK_X=32:256:32"; a first value is the present one */
  const char *constraint;   /* expressions, with ';' between, that are 0 for points to leave out */
  const char *shared_bytes; /* an expression for the dynamic shared memory */
  const char *covers; /* what a block covers, such as "BLOCK_X*TILE,BLOCK_Y"; else its threads */
  unsigned flags;
  /* Of a real, relative to its size or to the buffer's typical size if larger. NaN: it is measured.
   */
  double tolerance;
  double flops, bytes; /* of one launch, for reports; 0 if unknown */

  const char *problem_file; /* in the T1 format; the members that are set here override it */
  /* A description of each argument, as for `latune sweep --arg`: "out:float:SIZE_X:atol=1e-3". It
   * adds types, tolerances and symbols to a launch's arguments, or lets latune_tune make them.
   * "in:half:SIZE_Y*SIZE_X:shape=SIZE_Y,SIZE_X:box=TILE,64" passes a buffer as a tensor map. */
  const char *const *arguments;
  const char *block_size; /* the block, if the kernel has its own names for it: "WG_X,WG_Y" */
  const char *grid_size;  /* expressions for the grid, in place of `covers` */
  const char *cluster;    /* expressions for the blocks in a thread-block cluster */
  const char *carveout;   /* percentages of L1 to try as shared memory: "auto,25,100" */
  /* "nvrtc" or "nvcc"; if NULL, nvcc for what NVRTC cannot compile. On the CPU device, "c++" takes
   * any source for C++ unless only C compiles it, and "c++:COMMAND" also stands in for $CC. */
  const char *compiler;
  const char *reference;       /* a kernel whose output is right: "NAME" or "FILE:NAME" */
  const char *reference_block; /* its block, such as "16,16"; its grid covers the extents */
  latune_comparer comparer;    /* in place of the tolerances; it is given `user_data` */
  latune_filter filter;        /* one more constraint; it is given `user_data` */
  latune_generator generator;  /* in place of the source; it is given `user_data` */
  /* During a launch's miss or check, and while the points are counted; it is given `user_data`. */
  latune_progress_callback progress;
  const char *objective; /* in place of the context's, such as "time/STEPS" */
  /* The inputs that a winner has to be right on: "LEAST..MOST", where either may be left out, or
   * "given" for the given data alone. NULL: any. */
  const char *domain;
  /* An absolute path, in place of the working directory, for the compiler and for the files that a
   * problem file names. */
  const char *directory;
  latune_resetter resetter;   /* with a launcher; it is given `user_data` */
  latune_collector collector; /* likewise */
  latune_expecter expecter;   /* the default has to match what it gives; it is given `user_data` */
  /* What the cache holds at a launch: "hot", "cold" or "both". NULL: both if the data fit in a
   * GPU's L2. */
  const char *cache;
  latune_voucher voucher; /* with a launcher; it is given `user_data` */
  latune_builder builder; /* likewise */
  latune_sieve sieve;     /* with a filter; it is given `user_data` */
  /* Knobs that set how much a launch does, with commas between. Outputs are compared only among
   * candidates that agree in them. If NULL, latune_tune takes those that its objective reads and
   * that change the output; "none" prevents that. */
  const char *work_knobs;
} latune_kernel_options;

#define LATUNE_KERNEL_OPTIONS_INIT                                                                 \
  {                                                                                                \
    sizeof(latune_kernel_options), NULL, {0, 0, 0}, NULL, NULL, NULL, NULL, NULL, NULL, {0, 0, 0}, \
        NULL, NULL, NULL, NULL, 0, __builtin_nan(""), 0, 0, NULL, NULL, NULL, NULL, NULL, NULL,    \
        NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,  \
        NULL, NULL, NULL                                                                           \
  }

/* Describes a kernel for one problem size. The options are copied. The context owns the kernel. */
LATUNE_API latune_status latune_kernel_create(latune_context *context,
                                              const latune_kernel_options *options,
                                              latune_kernel **kernel);

/* Frees a kernel before its context does. A NULL kernel is allowed. */
LATUNE_API latune_status latune_kernel_destroy(latune_context *context, latune_kernel *kernel);

/* Compiles the default, and names the type of parameter `index`, counted from 0, as a description
 * would: "float", "int64", or "float4*" for a pointer. It is "" for a struct, a callback, a source
 * that does not compile and all else that is not known. The text lasts until this is called again.
 */
LATUNE_API latune_status latune_kernel_parameter(latune_context *context, latune_kernel *kernel,
                                                 size_t index, const char **type);

/* Launches once, as tuned; on a miss it first follows the policy. For source, `arguments` are the
 * kernel's parameters, and are refused unless their count, sizes and known types match. For a
 * callback they must include every buffer that it writes. At most 128 arguments. Integer values,
 * sizes or overlaps that the kernel has not met yet cost a check, and under the policy `tune` a
 * short race or a search. */
LATUNE_API latune_status latune_kernel_launch(latune_context *context, latune_kernel *kernel,
                                              const latune_argument *arguments, size_t count);

/* All of that but the launch: use it before capturing a graph. */
LATUNE_API latune_status latune_kernel_prepare(latune_context *context, latune_kernel *kernel,
                                               const latune_argument *arguments, size_t count);

/* All of latune_kernel_launch but the launch, for a caller that makes it itself. `*params` gets the
 * knobs to use, as JSON, which last until the kernel's next call. */
LATUNE_API latune_status latune_kernel_choose(latune_context *context, latune_kernel *kernel,
                                              const latune_argument *arguments, size_t count,
                                              const char **params);

/* As latune_kernel_choose, but where that would try or check a candidate, this fails with
 * LATUNE_ERROR_NEEDS_TRIALS. It writes no buffer, so a caller with LATUNE_OWN_COPIES needs to make
 * them only then. A buffer that does not exist yet may have any address from LATUNE_PLACEHOLDERS
 * on, where nothing is read. */
#define LATUNE_PLACEHOLDERS ((uint64_t)1 << 62)
LATUNE_API latune_status latune_kernel_look_up(latune_context *context, latune_kernel *kernel,
                                               const latune_argument *arguments, size_t count,
                                               const char **params);

/* How many compilers this process may run at once, by the cores and the memory that it is granted.
 */
LATUNE_API size_t latune_compile_jobs(void);

/* Compiles what latune needs to check a kernel, which a first miss would otherwise wait for. */
LATUNE_API latune_status latune_warm_up(latune_context *context);

/* Memory for arguments and sums, on the context's device, for callers with no allocator of their
 * own. It must be released before the context is closed; NULL may be released too. */
LATUNE_API latune_status latune_memory_allocate(latune_context *context, size_t bytes,
                                                void **memory);
LATUNE_API latune_status latune_memory_release(latune_context *context, void *memory);

/* Copies on the context's stream, and waits. Either side may be on the host or on the device. */
LATUNE_API latune_status latune_memory_copy(latune_context *context, void *to, const void *from,
                                            size_t bytes);

/* Waits for a number that changes when the device's memory does, to tell what a launch wrote. */
LATUNE_API latune_status latune_memory_checksum(latune_context *context, const void *memory,
                                                size_t bytes, uint64_t *checksum);

#ifdef __cplusplus
}
#endif

#endif
