/* Capturing one launch. One thread at a time may call these. */
#pragma once

#include "advise/capture/library/request.h"

/* Tells that the process has begun to use CUDA. */
void launch_start_clock(void);

/* Counts a launch that is about to be made, and saves what it starts from if it is due. If this
 * returns true, launch_end must follow once the driver has answered. */
bool launch_begin(const struct request *request, const char *symbol, CUcontext context);
void launch_end(CUresult answer);

/* Tells of the handle of a new texture or surface. */
void launch_note_texture(uint64_t handle);
