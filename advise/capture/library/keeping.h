/* Which captures are kept, and which make way when the limit is reached. Only the thread that may
 * capture calls these. */
#pragma once

#include "advise/capture/library/tally.h"

/* Withdraws lesser captures until that many more bytes fit for one of `shape`. If they would not
 * fit even then, this is LATUNE_ERROR_MEMORY and none is withdrawn. */
latune_status keeping_make_room(const struct launch_shape *shape, size_t bytes);

/* The failure for a capture that lacks so many bytes. */
latune_status keeping_refuse(size_t bytes);

/* Whether a capture is better than the one that its shape has. */
bool keeping_wants(const struct launch_shape *shape, const struct kept *capture);

/* Takes over a capture that is wanted, and leaves none in its place. */
void keeping_add(struct launch_shape *shape, struct kept *capture);

/* Deletes a capture, which may be none. */
void kept_delete(struct kept *capture);
