/* Spinor and gauge fields. Include <latune/latune.h>, not this.
 *
 * Creating, destroying, filling and copying fields may wait for the device, so on a stream that is
 * being captured these functions fail with LATUNE_ERROR_CAPTURE. With a grid of ranks a lattice is
 * this rank's part, and uploading, copying and randomising links are collective.
 *
 * Spinors on the device. The sites of a parity are in [t][z][y][x / 2] order, and `stride` is their
 * number plus the padding. Each site's numbers are cut into 16-byte vectors, and vector j of site i
 * is vector number i + j * stride. What is left over makes one last, narrower row of `stride`
 * entries. A full field is its even sites and then its odd ones. Padding is never written and
 * enters no result. In half precision a site's norm is its largest absolute component, and a
 * component is stored as round(32767 * value / norm).
 *
 *           Wilson                                   staggered
 *   double  12 rows of 2 doubles                     3 rows of 2 doubles
 *   single  6 rows of 4 floats                       a row of 4 floats, and one of 2
 *   half    3 rows of 8 shorts, and one of norms     a row of 6 shorts and the norm, a float
 *
 * Links on the device. Those of one parity are four blocks, for x, y, z and t, each cut into rows
 * of 16-byte vectors in the same way, with no padding. A site's record is the matrix row by row, or
 * its first two rows for 12 reals. For 8 it is the elements (2, 2), (2, 3) and (3, 1), and then the
 * phases of (2, 1) and (1, 1) over pi. Half precision stores round(32767 * value). A link is what
 * is stored times its direction's scale, which latune_gauge_memory gives. With 12 or 8 reals, the
 * boundary's -1 and the staggered phase are left out too. */
#ifndef LATUNE_FIELDS_H
#define LATUNE_FIELDS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Creates a field of zeros, which lasts until it or its context is freed. On failure `*field` is
 * NULL. */
LATUNE_API latune_status latune_field_create(latune_context *context, latune_lattice lattice,
                                             latune_spin spin, latune_parity parity,
                                             latune_precision precision, latune_field **field);

/* Creates a batch of 1 to 64 such fields, its sources, which a kernel takes in one launch. */
LATUNE_API latune_status latune_field_create_batch(latune_context *context, latune_lattice lattice,
                                                   latune_spin spin, latune_parity parity,
                                                   latune_precision precision, int sources,
                                                   latune_field **batch);

/* A view of one source of a batch, counted from 0. The batch owns the view. */
LATUNE_API latune_status latune_field_source(latune_context *context, latune_field *batch,
                                             int source, latune_field **view);

/* Creates a field over device memory that stays the caller's, and that is aligned to 16 bytes and
 * latune_field_bytes() long. Its layout is described above. `padding` is the unused sites after
 * each row, a multiple of 4; latune leaves them as they are. */
LATUNE_API latune_status latune_field_wrap(latune_context *context, latune_lattice lattice,
                                           latune_spin spin, latune_parity parity,
                                           latune_precision precision, int padding, void *memory,
                                           latune_field **field);

/* The device memory of such a field; 0 if the arguments are not valid. */
LATUNE_API size_t latune_field_bytes(latune_lattice lattice, latune_spin spin, latune_parity parity,
                                     latune_precision precision, int padding);

/* Waits for the context's stream, and frees a field with its views. A NULL field is allowed. */
LATUNE_API latune_status latune_field_destroy(latune_context *context, latune_field *field);

/* A view of the even or the odd sites of a full field, which owns the view. */
LATUNE_API latune_status latune_field_view(latune_context *context, latune_field *field,
                                           latune_parity parity, latune_field **view);

/* Where the field is in device memory. It stays there, laid out as for latune_field_wrap. A batch's
 * sources follow one another, so in a view of one parity they are a full field apart. */
LATUNE_API latune_status latune_field_memory(latune_context *context, latune_field *field,
                                             void **memory);

/* Copy from and to an array [t][z][y][x][spin][colour][re, im] of doubles (LATUNE_DOUBLE) or
 * floats (LATUNE_SINGLE), and wait. It may be in host or device memory. For one parity it has those
 * sites alone, at index x / 2, and for a batch one source after another. */
LATUNE_API latune_status latune_field_upload(latune_context *context, latune_field *field,
                                             const void *host, latune_precision host_precision);
LATUNE_API latune_status latune_field_download(latune_context *context, const latune_field *field,
                                               void *host, latune_precision host_precision);

/* The same, for an array whose sites are in this order. */
LATUNE_API latune_status latune_field_upload_ordered(latune_context *context, latune_field *field,
                                                     const void *array, latune_precision precision,
                                                     latune_order order);
LATUNE_API latune_status latune_field_download_ordered(latune_context *context,
                                                       const latune_field *field, void *array,
                                                       latune_precision precision,
                                                       latune_order order);

/* Fills it with numbers in [-1, 1) that depend, rounding aside, only on the seed and the site, and
 * waits. Source s of a batch takes seed + s. */
LATUNE_API latune_status latune_field_randomize(latune_context *context, latune_field *field,
                                                uint64_t seed);

/* Start from LATUNE_GAUGE_OPTIONS_INIT. Links are uploaded with all their factors; the last three
 * members say what those are, so that 12 or 8 reals can reproduce them. */
typedef struct latune_gauge_options {
  size_t size;
  latune_link_kind kind;
  int recon;         /* the reals stored for a link: 18 for any matrix, 12 or 8 for SU(3) */
  int antiperiodic;  /* nonzero if links across the time boundary include -1 */
  double anisotropy; /* spatial links include its inverse */
  double naik;       /* long links include this coefficient, and the staggered phase */
} latune_gauge_options;

#define LATUNE_GAUGE_OPTIONS_INIT                                                                  \
  { sizeof(latune_gauge_options), LATUNE_WILSON_LINKS, 12, 0, 1, 0 }

/* Creates a gauge field, whose links are undefined until it is filled. `options` may be NULL. */
LATUNE_API latune_status latune_gauge_create(latune_context *context, latune_lattice lattice,
                                             latune_precision precision,
                                             const latune_gauge_options *options,
                                             latune_gauge **gauge);

/* Waits for the context's stream, and frees a gauge field. A NULL field is allowed. */
LATUNE_API latune_status latune_gauge_destroy(latune_context *context, latune_gauge *gauge);

/* Copy from and to an array [t][z][y][x][mu = x, y, z, t][row][column][re, im] in host or device
 * memory, and wait. A link that the format cannot hold to its data's precision is an error that
 * names it, and leaves the field as it was; doubles that are all exact as floats count as single.
 * With 18 reals in half precision an upload, a copy or a random fill changes the field's scale, so
 * graphs must be captured again. */
LATUNE_API latune_status latune_gauge_upload(latune_context *context, latune_gauge *gauge,
                                             const void *host, latune_precision host_precision);
LATUNE_API latune_status latune_gauge_download(latune_context *context, const latune_gauge *gauge,
                                               void *host, latune_precision host_precision);

/* The same, for an array whose sites are in this order. For LATUNE_ORDER_QDP, `array` is four
 * pointers, to the [site][row][column][re, im] of each direction. */
LATUNE_API latune_status latune_gauge_upload_ordered(latune_context *context, latune_gauge *gauge,
                                                     const void *array, latune_precision precision,
                                                     latune_order order);
LATUNE_API latune_status latune_gauge_download_ordered(latune_context *context,
                                                       const latune_gauge *gauge, void *array,
                                                       latune_precision precision,
                                                       latune_order order);

/* Copies links to a field of the same lattice and kind, in any precision and with any number of
 * reals, on the device. It waits, and judges the links as an upload does. */
LATUNE_API latune_status latune_gauge_copy(latune_context *context, const latune_gauge *from,
                                           latune_gauge *to);

/* Where the links of the even or the odd sites are in device memory, laid out as described
 * above. Unless `scales` is NULL, it gets the factor that is left out of each direction's links.
 * With a grid of ranks, every later stencil on this field exchanges its links again. */
LATUNE_API latune_status latune_gauge_memory(latune_context *context, latune_gauge *gauge,
                                             latune_parity parity, void **memory, double scales[4]);

/* Fills it with random SU(3) matrices that depend, rounding aside, only on the seed and the link,
 * and waits. With 12 or 8 reals they carry the options' factors. */
LATUNE_API latune_status latune_gauge_randomize(latune_context *context, latune_gauge *gauge,
                                                uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
