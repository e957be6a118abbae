/* Captured memory is stored in pieces, and each content only once. Most of what a kernel reaches is
 * as an earlier kernel left it, and writing is far slower than recognising. */
#pragma once

#include "advise/capture/library/store.h"

/* It is a whole number of pages, so that a reader can map pieces side by side. */
enum { PIECE_BYTES = 4 << 20 };

/* What the GPU makes of a whole piece. It stands in for the hash of its content. */
struct fingerprint {
  uint64_t sums[2];
};

struct piece {
  uint64_t hash[4];
  size_t bytes, holders;
  bool has_room;           /* its file is written, or is being written */
  struct stored_file file; /* none if it did not fit */
};

/* The pieces of one capture; equal contents are one piece. Zero is the empty one. */
struct holding {
  struct piece **items; /* NULL where nothing has been put */
  size_t count;
};

/* Makes the content the holding's item at `index`. `fingerprint` may be NULL. One that does not fit
 * in the limit is no failure, but is missing until it is put again. Threads may call this and the
 * next at once; the others need them to be over. */
latune_status holding_put(struct holding *holding, size_t index, const char *data, size_t bytes,
                          const struct fingerprint *fingerprint);

/* The same with no data, if a piece with that fingerprint is stored. Gives whether one is. */
bool holding_recall(struct holding *holding, size_t index, const struct fingerprint *fingerprint);

/* Empties it, and deletes the pieces that no other has. */
void holding_free(struct holding *holding);

/* What freeing all of these would gain. */
size_t holdings_own_bytes(struct holding *const *holdings, size_t count);

/* Of all the pieces that are held and did not fit. */
size_t pieces_missing_bytes(void);
