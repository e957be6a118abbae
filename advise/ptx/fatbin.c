#include "advise/ptx/fatbin.h"

#include "core/base/library.h"

static const uint32_t MAGIC = 0xba55ed50;

enum { KIND_PTX = 1, LARGEST_BYTES = 1 << 30 };
enum { BY_LZ4 = 0x2000, BY_ZSTD = 0x8000, FOR_ONE_ARCHITECTURE = 0x100000 };

struct container_header {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t entry_bytes;
};

struct entry_header {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t padded_bytes;
  uint32_t packed_bytes;
  uint32_t options_at; /* where in the header their offset and length are; 0 for none */
  uint16_t minor, major;
  uint32_t architecture, name_at, name_bytes;
  uint64_t flags, unused, unpacked_bytes;
};

/* Takes a header and what follows it off `*rest`, if it has that much. */
static bool take(struct span *rest, size_t header_bytes, uint64_t bytes, struct span *content) {
  if (!header_bytes || header_bytes > rest->length || bytes > rest->length - header_bytes)
    return false;
  *content = (struct span){rest->start + header_bytes, bytes};
  *rest = span_between(span_end(*content), span_end(*rest));
  return true;
}

/* The linker may pad between containers. */
bool fatbin_next(struct span *rest, struct span *entries) {
  struct container_header header;
  while (rest->length && !*rest->start) rest->start++, rest->length--;
  if (rest->length < sizeof header) return false;
  memcpy(&header, rest->start, sizeof header);
  return header.magic == MAGIC && take(rest, header.header_bytes, header.entry_bytes, entries);
}

static struct span options_of(struct span header, size_t at) {
  uint32_t place[2];
  if (!at || at + sizeof place > header.length) return (struct span){0};
  memcpy(place, header.start + at, sizeof place);
  return (size_t)place[0] + place[1] <= header.length
             ? (struct span){header.start + place[0], place[1]}
             : (struct span){0};
}

bool fatbin_next_entry(struct span *entries, struct fatbin_entry *entry) {
  struct entry_header header;
  struct span payload;
  const char *start = entries->start;
  if (entries->length < sizeof header) return false;
  memcpy(&header, start, sizeof header);
  if (!take(entries, header.header_bytes, header.padded_bytes, &payload)) return false;
  const bool is_packed = header.flags & (BY_LZ4 | BY_ZSTD);
  if (is_packed) payload.length = MIN(payload.length, header.packed_bytes);
  *entry = (struct fatbin_entry){header.kind == KIND_PTX,
                                 header.architecture,
                                 header.flags & FOR_ONE_ARCHITECTURE,
                                 options_of(span_between(start, payload.start), header.options_at),
                                 payload,
                                 header.flags,
                                 is_packed ? header.unpacked_bytes : payload.length};
  return true;
}

static latune_status load(const char *library, const char *name, void *function) {
  if (library_load_path(library, &(struct library_symbol){name, 0}, 1, function) == LATUNE_OK)
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "the program's PTX is compressed, and %s is not installed",
              library);
}

static latune_status unpack(const struct fatbin_entry *entry, char *content, size_t *bytes) {
  size_t (*by_zstd)(void *to, size_t room, const void *from, size_t bytes) = NULL;
  int (*by_lz4)(const char *from, char *to, int bytes, int room) = NULL;
  const struct span payload = entry->payload;
  if (entry->flags & BY_ZSTD) {
    TRY(load("libzstd.so.1", "ZSTD_decompress", (void *)&by_zstd));
    *bytes = by_zstd(content, entry->bytes, payload.start, payload.length);
  } else if (entry->flags & BY_LZ4) {
    TRY(load("liblz4.so.1", "LZ4_decompress_safe", (void *)&by_lz4));
    *bytes = (size_t)by_lz4(payload.start, content, (int)payload.length, (int)entry->bytes);
  } else {
    memcpy(content, payload.start, *bytes = payload.length);
  }
  return LATUNE_OK;
}

latune_status fatbin_unpack(const struct fatbin_entry *entry, char **content) {
  latune_status status = LATUNE_OK;
  size_t bytes = 0;
  *content = NULL;
  if (entry->bytes <= LARGEST_BYTES) {
    TRY(NEW(*content, entry->bytes + 1));
    status = unpack(entry, *content, &bytes);
  }
  if (status == LATUNE_OK && bytes != entry->bytes)
    status =
        FAIL(LATUNE_ERROR_FILE, "the program's PTX is packed in a way that latune cannot read");
  if (status != LATUNE_OK) free(*content), *content = NULL;
  return status;
}
