#include "formats/common/encoding.h"

#include <errno.h>
#include <iconv.h>

latune_status utf8_length(const char *text, size_t bytes, size_t *length, bool *cut) {
  iconv_t decoder = iconv_open("UCS-4", "UTF-8");
  TRY(ALLOCATED((intptr_t)decoder != -1)); /* the C library has both encodings built in */
  char *at = (char *)text, discarded[1 << 16];
  size_t left = strnlen(text, bytes);
  const bool has_zero = left < bytes;
  int error;
  do {
    char *out = discarded;
    size_t room = sizeof discarded;
    error = iconv(decoder, &at, &left, &out, &room) == (size_t)-1 ? errno : 0;
  } while (error == E2BIG);
  iconv_close(decoder);
  *length = (size_t)(at - text);
  *cut = error == EINVAL && !has_zero;
  return LATUNE_OK;
}
