/* Keeping a captured launch as a problem file with its data, for tuning the kernel's source. */
#pragma once

#include "advise/capture/capture.h"

/* Writes a new folder in `directory`, for this user alone, and gives the path of its problem file,
 * which the caller frees. It fails, and leaves nothing, for a launch that such a file cannot
 * describe. */
latune_status capture_save(const struct capture *capture, const char *directory, char **path);
