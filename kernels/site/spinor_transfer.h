/* Converts between a piece of a caller's array and a spinor field. */
#pragma once

#include "kernels/site/array.h"
#include "kernels/site/convert.h"

#define SPINOR_TRANSFER_CONSTANTS(X)                                                               \
  X(PRECISION)                                                                                     \
  X(VALUES)
#ifndef __CUDACC__
enum { SPINOR_TRANSFER_CONSTANTS(CONSTANT_INDEX) };
#endif

struct spinor_transfer_arguments {
  struct records field;
  struct array_piece piece; /* a field of one parity counts as even, and not as lexical */
  uint32_t items, uploads;
};

SITE_FUNCTION void transfer_spinor(const int *fixed,
                                   const struct spinor_transfer_arguments *arguments,
                                   uint32_t item) {
  const struct array_piece *piece = &arguments->piece;
  const struct array_site place = array_site_at(piece, piece->first + item);
  const int length = spinor_words(FIXED(VALUES), FIXED(PRECISION));
  uint64_t at = (uint64_t)item * 2 * (uint32_t)FIXED(VALUES);
  uint32_t words[MAX_RECORD_WORDS] = {0};
  if (arguments->uploads) {
    cplx values[MAX_SITE_VALUES];
    UNROLL
    for (int i = 0; i < FIXED(VALUES); i++, at += 2)
      values[i] = make_cplx(array_read(piece->data, piece->is_double, at),
                            array_read(piece->data, piece->is_double, at + 1));
    encode_spinor(values, FIXED(PRECISION), FIXED(VALUES), words);
    store_record(&arguments->field, length, place.parity, place.site, PATH_PLAIN, words);
    return;
  }
  load_record(&arguments->field, length, place.parity, place.site, PATH_PLAIN, words);
  UNROLL
  for (int i = 0; i < FIXED(VALUES); i++, at += 2) {
    const cplx value = decode_spinor(words, FIXED(PRECISION), FIXED(VALUES), i);
    array_write(piece->data, piece->is_double, at, value.re);
    array_write(piece->data, piece->is_double, at + 1, value.im);
  }
}

ITEM_KERNEL(spinor_transfer, struct spinor_transfer_arguments, transfer_spinor)
