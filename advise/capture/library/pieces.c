#include "advise/capture/library/pieces.h"

#include <pthread.h>
#include <search.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t missing_bytes;

/* Each step can be undone, so no change of one word is ever lost. The turn brings the high bits of
 * the first product down, where the second spreads them. */
static inline uint64_t absorb(uint64_t hash, const char *data) {
  uint64_t word;
  memcpy(&word, data, sizeof word);
  hash += word * UINT64_C(0x9e3779b97f4a7c15);
  return (hash << 29 | hash >> 35) * UINT64_C(0xd6e8feb86659fd93);
}

/* Four independent lanes keep the multiplier busy. Should two contents ever meet in all four, the
 * replay would not give the program's output, and the kernel would get no advice. */
static void find_hash(const char *data, size_t bytes, uint64_t hash[4]) {
  uint64_t a = 1, b = 2, c = 3, d = 4;
  size_t at = 0;
  for (; at + 32 <= bytes; at += 32) {
    a = absorb(a, data + at), b = absorb(b, data + at + 8);
    c = absorb(c, data + at + 16), d = absorb(d, data + at + 24);
  }
  hash[0] = a, hash[1] = b, hash[2] = c, hash[3] = hash_bytes(d, data + at, bytes - at);
}

static int by_content(const void *a, const void *b) {
  const struct piece *first = a, *second = b;
  const int order = memcmp(first->hash, second->hash, sizeof first->hash);
  return order ? order : COMPARE(first->bytes, second->bytes);
}

static void release(struct piece *piece) {
  if (!piece || --piece->holders) return;
  if (!piece->has_room) missing_bytes -= piece->bytes;
  tdelete(piece, &tree, by_content);
  store_delete(&piece->file);
  free(piece);
}

static latune_status hold(struct holding *holding, size_t index, const struct piece *content) {
  for (; holding->count <= index; holding->count++) TRY(GROW(holding->items, holding->count));
  struct piece **found = tfind(content, &tree, by_content), *piece = found ? *found : NULL;
  if (!piece) {
    TRY(NEW(piece, 1));
    *piece = *content;
    if (!tsearch(piece, &tree, by_content)) return free(piece), FAIL_MEMORY();
    missing_bytes += piece->bytes;
  }
  piece->holders++;
  release(holding->items[index]);
  holding->items[index] = piece;
  return LATUNE_OK;
}

static struct piece known_by(const struct fingerprint *fingerprint) {
  return (struct piece){{fingerprint->sums[0], fingerprint->sums[1]}, .bytes = PIECE_BYTES};
}

bool holding_recall(struct holding *holding, size_t index, const struct fingerprint *fingerprint) {
  const struct piece content = known_by(fingerprint);
  pthread_mutex_lock(&lock);
  struct piece **found = tfind(&content, &tree, by_content);
  const bool is_held = found && (*found)->has_room && hold(holding, index, &content) == LATUNE_OK;
  pthread_mutex_unlock(&lock);
  return is_held;
}

/* The file is written outside the lock, by the first thread that finds it missing. */
latune_status holding_put(struct holding *holding, size_t index, const char *data, size_t bytes,
                          const struct fingerprint *fingerprint) {
  struct piece content = fingerprint ? known_by(fingerprint) : (struct piece){.bytes = bytes};
  if (!fingerprint) find_hash(data, bytes, content.hash);
  pthread_mutex_lock(&lock);
  latune_status status = hold(holding, index, &content);
  struct piece *piece = status == LATUNE_OK ? holding->items[index] : NULL;
  const bool writes = piece && !piece->has_room;
  if (writes) piece->has_room = true, missing_bytes -= bytes;
  pthread_mutex_unlock(&lock);
  if (!writes) return status;
  status = store_add(STORED_DATA, data, bytes, &piece->file);
  if (status == LATUNE_OK) return status;
  pthread_mutex_lock(&lock);
  piece->has_room = false, missing_bytes += bytes;
  pthread_mutex_unlock(&lock);
  return status == LATUNE_ERROR_MEMORY ? LATUNE_OK : status;
}

void holding_free(struct holding *holding) {
  while (holding->count) release(holding->items[--holding->count]);
  free(holding->items);
  holding->items = NULL;
}

size_t holdings_own_bytes(struct holding *const *holdings, size_t count) {
  size_t bytes = 0;
  for (size_t h = 0; h < count; h++)
    for (size_t i = 0; i < holdings[h]->count; i++) {
      struct piece *piece = holdings[h]->items[i];
      if (piece && !--piece->holders) bytes += piece->bytes;
    }
  for (size_t h = 0; h < count; h++)
    for (size_t i = 0; i < holdings[h]->count; i++)
      if (holdings[h]->items[i]) holdings[h]->items[i]->holders++;
  return bytes;
}

size_t pieces_missing_bytes(void) { return missing_bytes; }
