/* Gathers the links of one direction and parity that lead out of a rank's high side. */
#pragma once

#include "kernels/site/face.h"
#include "kernels/site/record.h"

#define LINK_FACE_CONSTANTS(X) X(WORDS)
#ifndef __CUDACC__
enum { LINK_FACE_CONSTANTS(CONSTANT_INDEX) };
#endif

struct link_face_arguments {
  struct records links, face;
  struct geometry geometry;
  uint32_t items, plane_sites, mu, parity;
};

SITE_FUNCTION void gather_link(const int *fixed, const struct link_face_arguments *arguments,
                               uint32_t item) {
  const int mu = (int)arguments->mu;
  const uint32_t coordinate =
      plane_coordinate(&arguments->geometry, mu, 1, item / arguments->plane_sites);
  const uint32_t site = site_in_plane(&arguments->geometry, mu, coordinate,
                                      item % arguments->plane_sites, arguments->parity);
  uint32_t words[MAX_RECORD_WORDS] = {0};
  load_record(&arguments->links, FIXED(WORDS), arguments->mu, site, PATH_PLAIN, words);
  store_record(&arguments->face, FIXED(WORDS), 0, item, PATH_PLAIN, words);
}

ITEM_KERNEL(link_face, struct link_face_arguments, gather_link)
