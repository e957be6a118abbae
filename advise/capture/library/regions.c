#include "advise/capture/library/regions.h"

#include "core/data/image.h"

/* Data pass through the host in pieces, which bounds the memory that capturing takes. */
enum { PIECE_BYTES = 8 << 20, WORD = 8 };

/* The driver is asked about this many of a region's words that lie near its own address. */
enum { MOST_SUSPECTS = 64 };
static const uint64_t NEAR_BYTES = (uint64_t)1 << 38;

static int attribute_of(CUdeviceptr address, CUpointer_attribute which) {
  int value = 0;
  calls.cuPointerGetAttribute(&value, which, address);
  return value;
}

static latune_status require_plain(CUdeviceptr address) {
  CUdevice device;
  TRY(driver_said(calls.cuCtxGetDevice(&device)));
  const char *kind = attribute_of(address, CU_POINTER_ATTRIBUTE_IS_MANAGED) ? "managed memory"
                     : attribute_of(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_HOST
                         ? "the host's memory"
                     : attribute_of(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) != device
                         ? "another GPU's memory"
                         : NULL;
  return kind ? FAIL(LATUNE_ERROR_UNAVAILABLE, "it is given %s", kind) : LATUNE_OK;
}

static latune_status add(struct regions *regions, struct region region) {
  TRY(GROW(regions->items, regions->count));
  region.before = regions->file_bytes;
  regions->file_bytes += divide_up(region.bytes, WORD) * WORD;
  regions->items[regions->count++] = region;
  return LATUNE_OK;
}

latune_status regions_add_allocation(struct regions *regions, CUdeviceptr word, size_t *index) {
  struct region region = {0};
  *index = regions->count;
  if (word && !attribute_of(word, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)) word--;
  if (!attribute_of(word, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)) return LATUNE_OK;
  TRY(require_plain(word));
  TRY(driver_said(calls.cuMemGetAddressRange(&region.base, &region.bytes, word)));
  for (*index = 0; *index < regions->count; ++*index)
    if (regions->items[*index].base == region.base) return LATUNE_OK;
  return add(regions, region);
}

latune_status regions_add_variable(struct regions *regions, struct region variable) {
  if (attribute_of(variable.base, CU_POINTER_ATTRIBUTE_IS_MANAGED))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "its module has the managed variable %s",
                variable.symbol);
  variable.is_as_loaded = true;
  return add(regions, variable);
}

static void examine(struct region *region, size_t start, const uint64_t *words, size_t bytes,
                    size_t *suspects) {
  const char *piece = (const char *)words;
  if (region->is_as_loaded)
    region->is_as_loaded = region->initial ? memcmp(piece, region->initial + start, bytes) == 0
                                           : !*piece && memcmp(piece, piece + 1, bytes - 1) == 0;
  for (size_t i = 0; i < bytes / WORD && *suspects < MOST_SUSPECTS && !region->holds_addresses; i++)
    if (words[i] >> 32 && words[i] - region->base + NEAR_BYTES < 2 * NEAR_BYTES) {
      region->holds_addresses = attribute_of(words[i], CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
      ++*suspects;
    }
}

latune_status regions_save_before(struct regions *regions, const struct stored_file *file) {
  latune_status status;
  uint64_t *piece;
  CHECK(NEW(piece, PIECE_BYTES / WORD));
  for (struct region *region = regions->items; region < regions->items + regions->count; region++)
    for (size_t start = 0, suspects = 0; start < region->bytes; start += PIECE_BYTES) {
      const size_t bytes = MIN(PIECE_BYTES, region->bytes - start);
      CHECK(driver_said(calls.cuMemcpyDtoH(piece, region->base + start, bytes)));
      CHECK(store_write(file, region->before + start, piece, bytes));
      examine(region, start, piece, bytes, &suspects);
    }
done:
  free(piece);
  return status;
}

static latune_status compare(struct region *region, const struct stored_file *file, uint64_t *now,
                             uint64_t *before, size_t *changed_words) {
  for (size_t start = 0; start < region->bytes; start += PIECE_BYTES) {
    const size_t bytes = MIN(PIECE_BYTES, region->bytes - start), words = divide_up(bytes, WORD);
    now[words - 1] = before[words - 1] = 0;
    TRY(driver_said(calls.cuMemcpyDtoH(now, region->base + start, bytes)));
    TRY(store_read(file, region->before + start, before, bytes));
    for (size_t i = 0; i < words; i++) {
      if (now[i] == before[i]) continue;
      if (!region->changed_end) region->changed_start = start + i * WORD;
      region->changed_end = MIN(start + (i + 1) * WORD, region->bytes);
      ++*changed_words;
    }
  }
  if (region->symbol && region->changed_end)
    region->changed_start = 0, region->changed_end = region->bytes;
  return LATUNE_OK;
}

latune_status regions_compare(struct regions *regions, const struct stored_file *file,
                              size_t *changed_words) {
  latune_status status;
  uint64_t *pieces;
  CHECK(NEW(pieces, 2 * PIECE_BYTES / WORD));
  for (struct region *region = regions->items; region < regions->items + regions->count; region++) {
    CHECK(compare(region, file, pieces, pieces + PIECE_BYTES / WORD, changed_words));
    region->after = regions->file_bytes;
    regions->file_bytes += divide_up(region->changed_end - region->changed_start, WORD) * WORD;
  }
done:
  free(pieces);
  return status;
}

latune_status regions_save_after(const struct regions *regions, const struct stored_file *file) {
  latune_status status;
  char *piece;
  CHECK(NEW(piece, PIECE_BYTES));
  for (const struct region *region = regions->items; region < regions->items + regions->count;
       region++)
    for (size_t start = region->changed_start; start < region->changed_end; start += PIECE_BYTES) {
      const size_t bytes = MIN(PIECE_BYTES, region->changed_end - start);
      CHECK(driver_said(calls.cuMemcpyDtoH(piece, region->base + start, bytes)));
      CHECK(store_write(file, region->after + start - region->changed_start, piece, bytes));
    }
done:
  free(piece);
  return status;
}

void regions_print(FILE *file, const struct regions *regions) {
  const char *separator = "";
  fputc('[', file);
  for (const struct region *region = regions->items; region < regions->items + regions->count;
       region++) {
    if (region->is_as_loaded && !region->changed_end) continue;
    fprintf(file, "%s{\"bytes\":%zu,\"misalignment\":%llu,\"before\":%zu,\"after\":%zu", separator,
            region->bytes, region->base % IMAGE_ALIGNMENT, region->before, region->after);
    fprintf(file, ",\"changed_start\":%zu,\"changed_bytes\":%zu", region->changed_start,
            region->changed_end - region->changed_start);
    if (region->symbol) fprintf(file, ",\"symbol\":\"%s\"", region->symbol);
    fprintf(file, ",\"holds_addresses\":%s}", region->holds_addresses ? "true" : "false");
    separator = ",";
  }
  fputc(']', file);
}
