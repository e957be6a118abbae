/* The data that all replays of a capture start from. Making them takes longer than most searches,
 * so they are made once, and on the GPU if it has room. */
#pragma once

#include "advise/capture/capture.h"

/* Lends a problem that the capture has filled its image, which the capture keeps. If the problem
 * has other outputs than the one before, the earlier image is freed, so no replay may be open on
 * it. */
latune_status capture_lend_image(struct capture *capture, struct device *device,
                                 struct problem *problem);
