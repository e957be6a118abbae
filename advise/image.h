/* The data that all replays of a capture start from. Sending them to the GPU takes longer than most
 * searches, so they are made once, and a piece that is there already is copied there. */
#pragma once

#include "advise/capture/capture.h"
#include "core/data/image.h"

/* It lasts from one capture of a recording to the next. Zero is none. */
struct replay_image {
  struct image image;
  uint64_t layout; /* tells which outputs it was made for; set it to 0 for a new capture */
  struct json_object *places; /* the offset of each piece, by its name */
};

/* Lends the image to a problem that the capture has filled. If the problem has another layout than
 * the one before, the earlier image is freed, so no replay may be open on it. */
latune_status replay_image_lend(struct replay_image *kept, const struct capture *capture,
                                struct device *device, struct problem *problem);
void replay_image_free(struct replay_image *kept);
