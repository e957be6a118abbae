#include "advise/capture/library/regions.h"

#include "advise/capture/library/fingerprints.h"
#include "advise/capture/library/pump.h"

enum { WORD = 8 };

/* The driver is asked about a region's words until this many in a row have led nowhere, which are
 * counted apart for words near the region's own address. A replay takes only so many buffers, so
 * pointers add no regions past that. */
enum { MOST_FALSE_LEADS = 64, MOST_REGIONS = 64 };
static const uint64_t NEAR_BYTES = (uint64_t)1 << 38;

static size_t pieces_of(const struct region *region) {
  return divide_up(region->range.bytes, PIECE_BYTES);
}

static latune_status add(struct regions *regions, struct region region) {
  TRY(GROW(regions->items, regions->count));
  region.first_piece = regions->piece_count;
  regions->piece_count += pieces_of(&region);
  regions->items[regions->count++] = region;
  return LATUNE_OK;
}

static size_t find(const struct regions *regions, CUdeviceptr address) {
  size_t index = 0;
  while (index < regions->count &&
         address - regions->items[index].range.base >= regions->items[index].range.bytes)
    index++;
  return index;
}

/* A struct's padding may hold the upper half of an old pointer, and so lead into latune's buffers.
 */
static bool is_programs(CUdeviceptr word) { return !pump_holds(word) && is_address(word); }

latune_status regions_add_allocation(struct regions *regions, CUdeviceptr word, size_t *index) {
  struct region region = {0};
  if (word && !is_programs(word)) word--;
  *index = find(regions, word);
  if (*index < regions->count || !is_programs(word)) return LATUNE_OK;
  TRY(allocation_find(word, &region.range));
  return add(regions, region);
}

latune_status regions_add_variable(struct regions *regions, struct region variable) {
  if (is_managed(variable.range.base))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "its module has the managed variable %s",
                variable.symbol);
  variable.is_as_loaded = true;
  return add(regions, variable);
}

bool regions_reach_host(const struct regions *regions) {
  for (size_t i = 0; i < regions->count; i++)
    if (regions->items[i].range.is_on_host) return true;
  return false;
}

static size_t allocation_count(const struct regions *regions) {
  size_t count = 0;
  for (size_t i = 0; i < regions->count; i++) count += !regions->items[i].symbol;
  return count;
}

/* The driver hands out addresses both just above 4 GiB and near the top of the address space, and
 * either kind of memory may point to the other. Two small integers look like the driver's own. */
static bool may_point_far(uint64_t word) {
  const bool is_two_small_integers = !(word >> 40) && !((uint32_t)word >> 25);
  return !(word >> 52) && !is_two_small_integers;
}

/* The kernel may never use a pointer, so one that cannot be followed is left for the replay to
 * fault on. Gives whether the piece has any that could. */
static bool follow_pointers(struct regions *regions, size_t holder, const uint64_t *words,
                            size_t count) {
  const CUdeviceptr base = regions->items[holder].range.base;
  bool has_pointers = false;
  size_t false_leads[2] = {0};
  for (size_t i = 0; i < count; i++) {
    struct region reached = {0};
    const bool is_near = words[i] - base + NEAR_BYTES < 2 * NEAR_BYTES;
    if (!(words[i] >> 32) || !(is_near || may_point_far(words[i])) ||
        false_leads[is_near] == MOST_FALSE_LEADS)
      continue;
    const size_t target = find(regions, words[i]);
    if (target == regions->count && is_programs(words[i])) {
      regions->items[holder].holds_addresses = true;
      if (allocation_count(regions) < MOST_REGIONS &&
          allocation_find(words[i], &reached.range) == LATUNE_OK)
        add(regions, reached);
    }
    false_leads[is_near]++;
    if (target == regions->count) continue;
    false_leads[false] = false_leads[true] = 0;
    regions->items[target].is_pointed_to = true;
    has_pointers = regions->items[holder].holds_addresses = true;
  }
  return has_pointers;
}

static bool is_initial(const struct region *region, size_t start, const char *piece, size_t bytes) {
  return region->initial ? memcmp(piece, region->initial + start, bytes) == 0
                         : !*piece && memcmp(piece, piece + 1, bytes - 1) == 0;
}

/* A table or an array of structs has pointers from its start on, so the search for them ends at the
 * first piece with none. */
static latune_status save_region(struct regions *regions, size_t index, struct holding *holding,
                                 bool is_before) {
  latune_status status = LATUNE_OK;
  const struct memory_range range = regions->items[index].range;
  size_t place = regions->items[index].first_piece + (is_before ? 0 : regions->piece_count);
  bool seeks_pointers = is_before && range.base % WORD == 0;
  struct fingerprint *all = regions->items[index].symbol ? NULL : fingerprints_take(&range);
  for (size_t start = 0; start < range.bytes; start += PIECE_BYTES, place++) {
    const size_t bytes = MIN(PIECE_BYTES, range.bytes - start);
    const struct fingerprint *own = all && bytes == PIECE_BYTES ? &all[start / PIECE_BYTES] : NULL;
    if (own && !seeks_pointers && holding_recall(holding, place, own)) continue;
    struct region *region = &regions->items[index];
    char *piece = pump_take();
    status = allocation_read(&range, start, bytes, piece);
    if (status != LATUNE_OK) {
      pump_give_back(piece);
      break;
    }
    region->is_as_loaded = region->is_as_loaded && is_initial(region, start, piece, bytes);
    seeks_pointers =
        seeks_pointers && follow_pointers(regions, index, (const void *)piece, bytes / WORD);
    pump_put(piece, holding, place, bytes, own);
  }
  free(all);
  return status;
}

/* Copies into pinned buffers are several times as fast. The pinning ends with the context, so it is
 * asked for each time, and any answer will do. */
static latune_status save(struct regions *regions, struct holding *holding, bool is_before) {
  latune_status status = LATUNE_OK;
  void *buffers;
  size_t bytes;
  TRY(pump_open(&buffers, &bytes));
  if (!is_address((uintptr_t)buffers))
    calls.cuMemHostRegister(buffers, bytes,
                            CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
  for (size_t i = 0; i < regions->count && status == LATUNE_OK; i++)
    status = save_region(regions, i, holding, is_before);
  TRY(pump_drain());
  return status;
}

latune_status regions_save_before(struct regions *regions, struct holding *holding) {
  return save(regions, holding, true);
}

latune_status regions_save_after(struct regions *regions, struct holding *holding) {
  return save(regions, holding, false);
}

static latune_status count_differences(const struct piece *before, const struct piece *after,
                                       size_t *differences) {
  latune_status status;
  const size_t count = divide_up(before->bytes, WORD);
  uint64_t *words;
  TRY(NEW(words, 2 * count));
  CHECK(store_read(&before->file, words));
  CHECK(store_read(&after->file, words + count));
  for (size_t i = 0; i < count; i++) *differences += words[i] != words[count + i];
done:
  free(words);
  return status;
}

latune_status regions_count_changes(const struct regions *regions, const struct holding *holding,
                                    size_t *changed_words) {
  *changed_words = 0;
  for (const struct region *region = regions->items; region < regions->items + regions->count;
       region++) {
    size_t changed = 0, first = 0, differences = 0;
    for (size_t i = region->first_piece; i < region->first_piece + pieces_of(region); i++)
      if (holding->items[i] != holding->items[regions->piece_count + i] && !changed++) first = i;
    if (changed)
      TRY(count_differences(holding->items[first], holding->items[regions->piece_count + first],
                            &differences));
    *changed_words += changed * differences;
  }
  return LATUNE_OK;
}

static void print_pieces(FILE *file, const char *name, const struct holding *holding, size_t first,
                         size_t count) {
  fprintf(file, ",\"%s\":[", name);
  for (size_t i = 0; i < count; i++)
    fprintf(file, "%s\"%s\"", i ? "," : "", holding->items[first + i]->file.name);
  fputc(']', file);
}

void regions_print(FILE *file, const struct regions *regions, const struct holding *holding) {
  const char *separator = "";
  fputc('[', file);
  for (const struct region *region = regions->items; region < regions->items + regions->count;
       region++) {
    if (region->is_as_loaded && !region->is_pointed_to) continue;
    fprintf(file, "%s{\"base\":%llu,\"bytes\":%zu", separator, region->range.base,
            region->range.bytes);
    print_pieces(file, "before", holding, region->first_piece, pieces_of(region));
    print_pieces(file, "after", holding, regions->piece_count + region->first_piece,
                 pieces_of(region));
    if (region->symbol) fprintf(file, ",\"symbol\":\"%s\"", region->symbol);
    fprintf(file, ",\"holds_addresses\":%s}", region->holds_addresses ? "true" : "false");
    separator = ",";
  }
  fputc(']', file);
}
