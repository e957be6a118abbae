#include "kernels/fields/lattice.h"

#include <ctype.h>
#include <stdio.h>

const char *const split_names[16] = {"none", "x",  "y",  "xy",  "z",  "xz",  "yz",  "xyz",
                                     "t",    "xt", "yt", "xyt", "zt", "xzt", "yzt", "xyzt"};

latune_status lattice_make(const int extent[4], struct lattice *lattice) {
  uint64_t sites = 1;
  for (int mu = 0; mu < 4; mu++) {
    if (extent[mu] < 2 || extent[mu] > MAX_EXTENT || extent[mu] % 2)
      return FAIL(LATUNE_ERROR_ARGUMENT, "the %c extent is %s; use an even number from 2 to %d",
                  "xyzt"[mu],
                  extent[mu] > MAX_EXTENT ? "too large"
                  : extent[mu] < 1        ? "not positive"
                                          : "odd",
                  MAX_EXTENT);
    lattice->extent[mu] = (uint16_t)extent[mu];
    sites *= (uint64_t)extent[mu];
  }
  if (sites > MAX_SITES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "the lattice is too large; use at most %d sites (128^4)",
                MAX_SITES);
  return LATUNE_OK;
}

/* Reads digits, saturating; -1 where there are none. */
static int read_number(const char **at) {
  int value = -1;
  for (; isdigit((unsigned char)**at); ++*at)
    value = MIN(MAX(value, 0) * 10 + (**at - '0'), 1000000);
  return value;
}

static bool read_extents(const char *at, int extent[4]) {
  for (int count = 0;; at++) {
    const int value = read_number(&at);
    int repeats = 1;
    if (*at == '^') at++, repeats = read_number(&at);
    if (value < 0 || repeats < 1 || count + repeats > 4) return false;
    while (repeats--) extent[count++] = value;
    if (tolower((unsigned char)*at) != 'x') return !*at && count == 4;
  }
}

latune_status lattice_parse(const char *text, struct lattice *lattice) {
  int extent[4];
  if (!read_extents(text, extent))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "volume '%.100s' is not four extents; write 32x32x32x64, 32^3x64 or 32^4", text);
  if (lattice_make(extent, lattice) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT, "volume '%.100s': %s", text, error_message());
  return LATUNE_OK;
}

const char *lattice_format(struct lattice lattice, char text[VOLUME_TEXT_BYTES]) {
  const uint16_t *extent = lattice.extent;
  snprintf(text, VOLUME_TEXT_BYTES, "%ux%ux%ux%u", extent[0], extent[1], extent[2], extent[3]);
  return text;
}
