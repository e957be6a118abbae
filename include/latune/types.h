/* Statuses and the plain types that the rest of the interface is written in. */
#ifndef LATUNE_TYPES_H
#define LATUNE_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define LATUNE_API __attribute__((visibility("default")))

typedef struct latune_context latune_context;
typedef struct latune_field latune_field;
typedef struct latune_gauge latune_gauge;

/* Any value but LATUNE_OK comes with a message that names the cause. More values may be added. */
typedef enum latune_status {
  LATUNE_OK = 0,
  LATUNE_ERROR_ARGUMENT = 1,     /* the call was wrong; nothing was changed */
  LATUNE_ERROR_MEMORY = 2,       /* host or device memory ran out */
  LATUNE_ERROR_DEVICE = 3,       /* the device failed, and may be unusable from here on */
  LATUNE_ERROR_COMPILE = 4,      /* a kernel did not compile */
  LATUNE_ERROR_LAUNCH = 5,       /* a launch was refused; the device is still usable */
  LATUNE_ERROR_DATABASE = 6,     /* the database could not be read or written */
  LATUNE_ERROR_FILE = 7,         /* another file could not be read or written */
  LATUNE_ERROR_UNAVAILABLE = 8,  /* a device, library or program is absent or refuses access */
  LATUNE_ERROR_INTERRUPTED = 9,  /* the caller asked to stop */
  LATUNE_ERROR_NOT_TUNED = 10,   /* a miss, under LATUNE_POLICY_ERROR */
  LATUNE_ERROR_CAPTURE = 11,     /* not possible in a graph capture, which stays valid */
  LATUNE_ERROR_RANK = 12,        /* another rank failed, or communication did */
  LATUNE_ERROR_CHECK = 13,       /* candidates cannot be checked against this reference */
  LATUNE_ERROR_NEEDS_TRIALS = 14 /* a look-up cannot answer without running the kernel */
} latune_status;

/* Besides a GPU's number. The automatic choice is $LATUNE_DEVICE, else the GPU that is current for
 * the calling thread, else GPU 0, else the CPU. */
enum { LATUNE_DEVICE_AUTOMATIC = -2, LATUNE_DEVICE_CPU = -1 };

/* The extents x, y, z and t of a lattice or a rank's part: even numbers up to 4096, with 2^28 sites
 * at most.
 */
typedef struct latune_lattice {
  int extent[4];
} latune_lattice;

typedef struct latune_complex {
  double re, im;
} latune_complex;

/* A number in device memory for each source, such as a sum that an _async reduction left there.
 * That of source s is values[s * stride], with its imaginary part after it if it is complex.
 * A stride of 0 gives all sources the same number. */
typedef struct latune_term {
  const double *values; /* NULL for no term */
  int stride;
  int is_complex;
} latune_term;

/* A scalar of latune_apply: (factor times[0] times[1]) / (over[0] over[1]), in double. It is 0 if
 * the divisor is. Set the factor, and leave zero what is not needed. */
typedef struct latune_scalar {
  latune_complex factor;
  const latune_complex *factors; /* on the host, one for each source; NULL: `factor` for all */
  latune_term times[2], over[2];
} latune_scalar;

/* Whether to apply a stencil or its Hermitian conjugate. */
typedef enum latune_dagger { LATUNE_NO_DAGGER = 0, LATUNE_DAGGER = 1 } latune_dagger;

/* Where a launch came from. */
typedef enum latune_origin {
  LATUNE_ORIGIN_NONE = 0,     /* nothing has been launched or prepared yet */
  LATUNE_ORIGIN_EXACT = 1,    /* the database had a winner for these very sizes */
  LATUNE_ORIGIN_BORROWED = 2, /* from other sizes, or another device */
  LATUNE_ORIGIN_DEFAULT = 3,  /* untuned */
  LATUNE_ORIGIN_TUNED = 4     /* by this context */
} latune_origin;

/* The value is the bytes that one real number takes. Half is 16-bit fixed point, not IEEE half. */
typedef enum latune_precision {
  LATUNE_HALF = 2,
  LATUNE_SINGLE = 4,
  LATUNE_DOUBLE = 8
} latune_precision;

/* The value is the number of spin components at a site. */
typedef enum latune_spin { LATUNE_STAGGERED = 1, LATUNE_WILSON = 4 } latune_spin;

/* The sites that a field covers. A site is even when x + y + z + t is. */
typedef enum latune_parity { LATUNE_EVEN = 0, LATUNE_ODD = 1, LATUNE_FULL = 2 } latune_parity;

/* The order of the sites in a caller's array. MILC's and QDP's have the even sites, in lexical
 * order, before the odd ones. They differ only for links. */
typedef enum latune_order {
  LATUNE_ORDER_LEXICAL = 0, /* [t][z][y][x] */
  LATUNE_ORDER_MILC = 1,    /* a site's four links are together */
  LATUNE_ORDER_QDP = 2      /* each direction has an array of its own */
} latune_order;

/* What a gauge field is for: the Wilson stencil, or the one-hop or three-hop staggered term. */
typedef enum latune_link_kind {
  LATUNE_WILSON_LINKS = 0,
  LATUNE_FAT_LINKS = 1,
  LATUNE_LONG_LINKS = 2
} latune_link_kind;

typedef enum latune_log_level { LATUNE_LOG_INFO = 0, LATUNE_LOG_WARNING = 1 } latune_log_level;

/* Receives one line, with no newline. `message` is valid only during the call. */
typedef void (*latune_log_callback)(latune_log_level level, const char *message, void *user_data);

#endif
