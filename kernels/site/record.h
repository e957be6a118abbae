/* The one memory layout, for spinors and links in every precision.
 *
 * What a site holds is a record of 32-bit words. A block of records is stored as rows of 16-byte
 * vectors, so that a warp's accesses coalesce: vector j of site i is at i + j * stride. One or two
 * words left over make a last, narrower row. Blocks (parities, directions) follow one another.
 * Offsets count vectors, so 32 bits reach 64 GiB. */
#pragma once

#include "core/portable/platform.h"

struct records {
  uint32_t *data;
  uint64_t texture;     /* over 16-byte texels, or 0 */
  uint32_t first_texel; /* where `data` starts in the texture */
  uint32_t stride;      /* sites and padding; a multiple of 4, which keeps blocks aligned */
};

/* The sources of a batch follow one another, `pitch` vectors apart. */
enum { MAX_SOURCES = 64 };

SITE_FUNCTION struct records source_records(struct records first, uint32_t pitch, uint32_t source) {
  first.data += 4 * (uint64_t)(pitch * source);
  return first;
}

SITE_FUNCTION void load_vector(const struct records *from, uint32_t vector, int path,
                               uint32_t *words) {
  load_words(from->data + 4 * (uint64_t)vector, 4, path, from->texture, from->first_texel + vector,
             words);
}

SITE_FUNCTION void store_vector(const struct records *to, uint32_t vector, int path,
                                const uint32_t *words) {
  store_words(to->data + 4 * (uint64_t)vector, 4, path, words);
}

SITE_FUNCTION uint32_t row_start(const struct records *records, int length, uint32_t block,
                                 int row) {
  return block * (records->stride / 4 * (uint32_t)length) + (uint32_t)row * records->stride;
}

SITE_FUNCTION uint32_t *narrow_row(const struct records *records, int length, uint32_t block,
                                   uint32_t site) {
  return records->data + 4 * (uint64_t)row_start(records, length, block, length / 4) +
         (uint64_t)site * (uint32_t)(length % 4);
}

SITE_FUNCTION void load_record(const struct records *from, int length, uint32_t block,
                               uint32_t site, int path, uint32_t *words) {
  UNROLL
  for (int row = 0; row < length / 4; row++, words += 4)
    load_vector(from, row_start(from, length, block, row) + site, path, words);
  if (length % 4) load_words(narrow_row(from, length, block, site), length % 4, path, 0, 0, words);
}

SITE_FUNCTION void store_record(const struct records *to, int length, uint32_t block, uint32_t site,
                                int path, const uint32_t *words) {
  UNROLL
  for (int row = 0; row < length / 4; row++, words += 4)
    store_vector(to, row_start(to, length, block, row) + site, path, words);
  if (length % 4) store_words(narrow_row(to, length, block, site), length % 4, path, words);
}

/* A precision is the bytes of one real, as in latune_precision. */
enum {
  HALF_BYTES = 2,
  SINGLE_BYTES = 4,
  DOUBLE_BYTES = 8,
  MAX_SITE_VALUES = 12,
  MAX_RECORD_WORDS = 48
};

/* The words of a spinor site with `values` complex numbers. In half the last word is the norm. */
SITE_FUNCTION int spinor_words(int values, int precision) {
  return values * precision / 2 + (precision == HALF_BYTES);
}
