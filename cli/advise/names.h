/* Kernels' names for a table, where they have to be short and still differ. */
#pragma once

#include "advise/capture/recording.h"

enum { TABLE_NAME_BYTES = 104 };

/* Gives a name in `text`; or the whole name, if another kernel's would be shortened to the same. */
const char *table_name(const struct recording *recording, const struct recorded_kernel *kernel,
                       char text[TABLE_NAME_BYTES]);
