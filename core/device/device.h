/* A GPU or the CPU, behind one table of operations. */
#pragma once

#include "core/base/log.h"
#include "core/device/binary.h"
#include "core/device/program.h"
#include "latune/tensor_map.h"

enum { CARVEOUT_AUTOMATIC = -1, WARP_LANES = 32, MOST_THREADS = 1024, MAX_PARAMETERS = 128 };

/* What a run records of the machine that it was measured on. Unknown figures are 0. */
struct device_model {
  char name[128], arch[32], driver[48], compiler[48];
  int processors; /* SMs, or CPU threads */
  int clock_khz;
  size_t l2_bytes, memory_bytes;
};

struct function {
  uint64_t hash;
  int max_block;
  unsigned static_shared_bytes;
  void *module, *handle;   /* on a GPU; on the CPU, a user's library and its entry */
  cpu_function *cpu_entry; /* a built-in kernel on the CPU */
  int constants[MAX_CONSTANTS];
  /* A built-in kernel takes one struct. A user's is launched with an array of pointers to these. */
  bool is_users;
  bool is_for_trials; /* so the variables that it changes are not those of the program's launches */
  size_t parameter_count, parameter_bytes[MAX_PARAMETERS];
  struct symbol {
    void *memory;
    size_t bytes;
  } * symbols; /* the variables that its binary lists */
  /* What a function on the CPU last returned, as its binary's `result`; no memory if no number. */
  struct symbol result;
  enum element_type result_element;
  bool returns_time; /* the result is the time of its own work, in milliseconds */
  struct function *next;
};

/* On the CPU, block[0] is the items in a chunk and grid[0] the threads. */
struct launch {
  const struct function *function;
  unsigned block[3], grid[3];
  unsigned cluster[3]; /* all 0 for none */
  unsigned shared_bytes;
  int carveout_percent;
};

/* The memory at an address. */
struct allocation {
  bool exists; /* kernels can reach it */
  bool is_constant;
  bool host_reaches; /* a GPU's, which the host can use too */
  char *start;       /* NULL if its extent is not known */
  size_t bytes;
};

/* A tensor map, as a device's kernels take it. */
union encoded_map {
  _Alignas(128) unsigned char bytes[128];
  latune_tensor_map plain; /* on the CPU */
};

struct device;

/* Copies, fills, launches and marks are queued on the device's stream. */
struct device_backend {
  void (*close)(struct device *);
  /* Make the device current for this thread, and undo that. Everything below needs it current. */
  latune_status (*enter)(struct device *, bool *switched);
  void (*leave)(struct device *);

  latune_status (*allocate)(struct device *, size_t bytes, void **memory);
  void (*release)(struct device *, void *memory);
  /* Host memory that kernels reach at the same address. */
  latune_status (*allocate_mapped)(struct device *, size_t bytes, void **memory);
  void (*release_mapped)(struct device *, void *memory);
  /* Memory with nothing mapped near it, so that an access far outside faults. `*bytes` is rounded
   * up to whole pages. */
  latune_status (*allocate_fenced)(struct device *, size_t *bytes, void **memory);
  void (*release_fenced)(struct device *, void *memory, size_t bytes);
  size_t (*free_bytes)(struct device *);
  /* How many bytes, up to `most`, a kernel could reach beyond the edge of a buffer. */
  size_t (*reach)(struct device *, const char *edge, bool upwards, size_t most);
  /* Copies such bytes to mapped memory, and waits. */
  latune_status (*peek)(struct device *, const void *memory, void *mapped, size_t bytes);
  struct allocation (*find_allocation)(struct device *, const void *address);
  /* As allocate_fenced, for memory that another process can map: it gives a file for that if
   * `*file` is negative, and else maps that file's. NULL on the CPU. */
  latune_status (*share_fenced)(struct device *, size_t *bytes, void **memory, int *file);
  /* Fails if it can tell that kernels cannot reach that much memory there. */
  latune_status (*check_memory)(struct device *, const void *memory, size_t bytes);
  /* Whether that is host memory which the device cannot copy by itself. */
  bool (*is_pageable)(struct device *, const void *memory, size_t bytes);
  /* Either side may be host or device memory. */
  latune_status (*copy)(struct device *, void *to, const void *from, size_t bytes);
  latune_status (*fill)(struct device *, void *memory, unsigned char byte, size_t bytes);
  /* Leaves `*texture` 0 where the memory cannot have one. */
  void (*texture_create)(struct device *, void *memory, size_t bytes, uint64_t *texture,
                         uint32_t *first_texel);
  void (*texture_destroy)(struct device *, uint64_t texture);
  /* Makes a tensor map, on the host alone. One that the device refuses is LATUNE_ERROR_LAUNCH. */
  latune_status (*encode_map)(struct device *, const latune_tensor_map *, enum element_type,
                              union encoded_map *);
  /* Whether it takes more to move a program's own tensor map than to replace a pointer in it. NULL
   * on the CPU. */
  latune_status (*maps_hide_addresses)(struct device *, bool *hidden);

  /* Whether `load` would have nothing to compile. */
  bool (*is_compiled)(struct device *, const struct program *);
  /* Compiles in parallel whatever is not in the cubin cache. Failures are left for `load`. */
  void (*precompile)(struct device *, const struct program *programs, size_t count);
  latune_status (*load)(struct device *, const struct program *, struct function *);
  latune_status (*load_binary)(struct device *, const struct binary *, struct function *);
  void (*unload)(struct device *, struct function *);
  /* The blocks that fit on one processor, and the block size that the occupancy API suggests. */
  int (*resident_blocks)(struct device *, const struct function *, int block);
  int (*suggested_block)(struct device *, const struct function *);
  latune_status (*launch)(struct device *, const struct launch *, const void *arguments);

  latune_status (*synchronize)(struct device *);
  latune_status (*drain)(struct device *); /* waits for every stream */
  /* A number for the graph that the stream is recording, or 0 if it records none. NULL on the CPU.
   */
  uint64_t (*capture)(struct device *);
  latune_status (*query)(struct device *, bool *idle);
  /* Holds the stream until `*word`, in mapped memory, is at least `value`. NULL on the CPU. */
  latune_status (*wait_for)(struct device *, void *word, uint32_t value);
  /* Gives a second stream, which waits for what the stream has now and for nothing later. */
  latune_status (*branch)(struct device *, void **stream);
  /* Records mark 0 or 1. `elapsed` waits for mark 1, and gives the time since mark 0. */
  latune_status (*mark)(struct device *, int which);
  latune_status (*elapsed)(struct device *, double *time_us);
};

/* One thread at a time may use a device. */
struct device {
  const struct device_backend *backend;
  void *state; /* the backend's own */
  struct device_model model;
  int index;     /* of the GPU, or LATUNE_DEVICE_CPU */
  char uuid[48]; /* a GPU's, as NVML writes it */
  int compiler_major;
  /* The NVRTC library that is loaded, and what it compiles for; NULL on the CPU. */
  const char *compiler_path, *compiler_target;
  bool is_exclusive;   /* its compute mode admits at most one process */
  bool fixed_carveout; /* the driver is too old for a launch to set the carve-out */
  unsigned shared_bytes_per_processor, shared_bytes_per_block, reserved_shared_bytes;
  size_t texture_bytes;   /* the most that a texture covers */
  void *context, *stream; /* a CUcontext and a CUstream */
  struct logger logger;
  struct function *functions;
  struct constant_program {
    const struct program *program;
    const struct function *function;
  } constant_programs[8];
  struct mapped_words {
    volatile uint32_t gate; /* the ticket up to which timers' gates are open */
    uint64_t peeked;
  } * words;                           /* mapped, which takes a millisecond to get */
  void *tally;                         /* a few words for the results of a pass over memory */
  void *staging_room, *staging_pinned; /* staging.h allocates these at their first use */
  /* Its work may never end, so all that would wait for it fails, and its memory is not freed. */
  bool abandoned;
  bool went_backwards;  /* the latest built-in kernel did, through its fields */
  bool ungated;         /* holding the stream has failed here, and is not tried again */
  size_t compile_count; /* compiles that the cubin cache did not spare */
};

/* Opens GPU `index`, LATUNE_DEVICE_CPU, or for LATUNE_DEVICE_AUTOMATIC the current or first GPU,
 * else the CPU. The device is not left current. `logger` may be NULL. */
latune_status device_open(int index, const struct logger *logger, struct device **device);

/* Frees the device and its functions, after their memory has been released. NULL is allowed. */
void device_close(struct device *device);

static inline bool device_is_gpu(const struct device *device) {
  return device->index != LATUNE_DEVICE_CPU;
}

/* A GPU costs a process some tenths of a second and a share of its memory, from the first `enter`.
 */
static inline bool device_is_in_use(const struct device *device) {
  return !device_is_gpu(device) || device->context;
}

/* The default stream cannot be captured, so the driver need not be asked about it. */
static inline uint64_t device_capture(struct device *device) {
  return device->stream && device->backend->capture ? device->backend->capture(device) : 0;
}

static inline bool device_is_capturing(struct device *device) { return device_capture(device); }

/* Reads a GPU's number, or "cpu". */
latune_status device_parse(const char *text, int *index);

/* The function of a program, compiled and loaded on first use. The device owns it. */
latune_status device_function(struct device *device, const struct program *program,
                              const struct function **function);

/* The same for a user's binary that has compiled. Equal code is loaded once, and once for trials.
 */
latune_status device_binary_function(struct device *device, const struct binary *binary,
                                     bool for_trials, const struct function **function);

/* Unloads the functions for trials but `kept`, which may be NULL. None may be running. */
void device_unload_trials(struct device *device, const struct function *kept);

/* Queues a program on `items` threads in a plain shape: for work that is not worth tuning. */
latune_status device_run(struct device *device, const struct program *program, uint32_t items,
                         const void *arguments);

/* The same for a program in static memory, or for a function. Both spare hashing the source each
 * time. */
latune_status device_run_constant(struct device *device, const struct program *program,
                                  uint32_t items, const void *arguments);
latune_status device_run_function(struct device *device, const struct function *function,
                                  uint32_t items, const void *arguments);

/* How a pass over `count` elements is dealt out: each item takes every `items`-th run. */
struct runs {
  uint32_t items, length;
};
struct runs device_runs(const struct device *device, uint64_t count);

/* Allocates memory and waits until it is zero, so that any stream may use it. On failure `*memory`
 * is NULL. */
latune_status device_allocate_zeroed(struct device *device, size_t bytes, void **memory);

/* Copies, and waits for the copy. */
latune_status device_copy_now(struct device *device, void *to, const void *from, size_t bytes);

/* Allocates the mapped words, unless that has been done. */
latune_status device_prepare_words(struct device *device);

/* Allocates the tally, unless that has been done. */
latune_status device_prepare_tally(struct device *device);

extern const struct program checksum_program;

/* Queues a kernel that reads `count` 32-bit words, and adds their checksum to the tally. */
latune_status device_read_words(struct device *device, const void *words, size_t count);

/* Waits for a checksum of `bytes` of device memory. */
latune_status device_checksum(struct device *device, const void *memory, size_t bytes,
                              uint64_t *sum);

/* The backends: each fills in a zeroed device, and can close it whether or not that succeeded. */
latune_status cpu_open(struct device *device);
latune_status cuda_open(struct device *device);

/* The number of GPUs. When it is 0, the error message says why. */
int cuda_device_count(void);

/* The GPU that is current for this thread, else the first, else LATUNE_DEVICE_CPU. */
int cuda_preferred_device(void);

/* These need NVRTC, and no GPU. `arch` is a number such as 90. The first says which library would
 * compile for it; the second compiles programs in parallel, keeps nothing, and fails if one does.
 */
latune_status cuda_describe_compiler(int arch, char *text, size_t bytes);
latune_status cuda_compile_offline(int arch, const struct program *programs, size_t count);
