#include "advise/capture/region.h"

#include "advise/capture/event.h"
#include "core/data/image.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORD = 8 };

static const char *piece_name(json_object *item, const char *side, size_t index) {
  json_object *name = event_item(item, side, index);
  return json_object_is_type(name, json_type_string) ? json_object_get_string(name) : "";
}

/* Gives the piece's bytes, or 0 if it cannot be mapped or has more than `room`. */
static size_t map_piece(const char *directory, const char *name, char *place, size_t room) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", directory, name);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
  const bool is_mapped =
      bytes <= room && mmap(place, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) == place;
  close(file);
  return is_mapped ? bytes : 0;
}

/* Maps the region as it was on one side of the launch. `differing` gets the span of the pieces that
 * are others on the other side, and `pieces` all of them unless it is NULL. */
static latune_status map_side(const char *directory, json_object *item, const char *side,
                              size_t bytes, const char **memory, size_t differing[2],
                              struct captured_piece *pieces) {
  char *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  size_t at = 0;
  if (start == MAP_FAILED) return FAIL_DAMAGED("data");
  *memory = start;
  differing[0] = differing[1] = 0;
  for (size_t i = 0; i < event_length(item, side); i++) {
    const size_t added = map_piece(directory, piece_name(item, side, i), start + at, bytes - at);
    if (!added) return FAIL_DAMAGED("data");
    if (pieces) pieces[i] = (struct captured_piece){piece_name(item, side, i), added};
    if (strcmp(piece_name(item, "before", i), piece_name(item, "after", i)) != 0) {
      if (!differing[1]) differing[0] = at;
      differing[1] = at + added;
    }
    at += added;
  }
  return at == bytes ? LATUNE_OK : FAIL_DAMAGED("data");
}

/* A variable is compared whole, where it is. */
static void find_written(struct captured_region *region, size_t start, size_t end) {
  const char *before = region->before, *after = region->whole_after;
  while (start < end && before[start] == after[start]) start++;
  while (start < end && before[end - 1] == after[end - 1]) end--;
  if (start < end) {
    region->written_start = region->symbol ? 0 : start / WORD * WORD;
    end = region->symbol ? region->bytes : MIN(divide_up(end, WORD) * WORD, region->bytes);
    region->written_bytes = end - region->written_start;
  }
  region->after = after + region->written_start;
}

latune_status region_open(const char *directory, json_object *item,
                          struct captured_region *region) {
  const char *symbol = event_text(item, "symbol");
  size_t differing[2];
  *region = (struct captured_region){.symbol = *symbol ? symbol : NULL,
                                     .base = event_count(item, "base"),
                                     .bytes = event_count(item, "bytes"),
                                     .misalignment = event_count(item, "base") % IMAGE_ALIGNMENT,
                                     .holds_addresses = event_count(item, "holds_addresses")};
  region->piece_count = event_length(item, "before");
  TRY(NEW(region->pieces, region->piece_count));
  TRY(map_side(directory, item, "before", region->bytes, &region->before, differing,
               region->pieces));
  TRY(map_side(directory, item, "after", region->bytes, &region->whole_after, differing, NULL));
  find_written(region, differing[0], differing[1]);
  return LATUNE_OK;
}

void region_close(struct captured_region *region) {
  if (region->before) munmap((void *)region->before, region->bytes);
  if (region->whole_after) munmap((void *)region->whole_after, region->bytes);
  free(region->pieces);
}
