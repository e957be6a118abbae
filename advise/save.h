/* Keeping a captured launch as a problem file with its data, for tuning the kernel's source. */
#pragma once

#include "advise/capture/capture.h"
#include "core/types/run.h"

/* Writes a new folder in `directory`, for this user alone, and gives the path of its problem file,
 * which the caller frees. It fails, and leaves nothing, for a launch that such a file cannot
 * describe. The file has the time of the default of `run`, which tuned the capture. */
latune_status capture_save(const struct capture *capture, const struct run *run,
                           const char *directory, char **path);
