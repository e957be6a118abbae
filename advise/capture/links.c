#include "advise/capture/links.h"

/* A pointer may be one past the end, unless another region starts there. */
static bool find_target(const struct captured_region *regions, size_t count, uint64_t word,
                        struct address *link) {
  for (size_t past = 0; past < 2; past++)
    for (link->buffer = 0; link->buffer < count; link->buffer++) {
      link->offset = word - regions[link->buffer].base;
      if (link->offset < regions[link->buffer].bytes + past) return true;
    }
  return false;
}

/* Two neighbouring indices may well look like an address. */
static bool may_hold_pointers(struct parameter_type type) {
  return !type.is_known || element_bytes(type.element) == 1 || type.element == ELEMENT_LONG ||
         type.element == ELEMENT_ULONG;
}

/* What is compared has to hold the program's bits, so a pointer there stays as it is. That is right
 * for a stale one, and any other faults. */
latune_status links_find(struct captured_region *regions, size_t count, struct address **links,
                         size_t *link_count) {
  for (size_t holder = 0; holder < count; holder++) {
    struct captured_region *region = &regions[holder];
    region->holds_addresses &= may_hold_pointers(region->type);
    for (size_t at = 0; region->holds_addresses && at + sizeof(uint64_t) <= region->bytes;
         at += sizeof(uint64_t)) {
      struct address link = {holder, .at = at};
      uint64_t word;
      memcpy(&word, region->before + at, sizeof word);
      if (!(word >> 32) || at - region->written_start < region->written_bytes ||
          !find_target(regions, count, word, &link))
        continue;
      TRY(GROW(*links, *link_count));
      (*links)[(*link_count)++] = link;
      regions[link.buffer].is_const = false;
    }
  }
  return LATUNE_OK;
}
