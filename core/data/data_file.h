/* A buffer's content from a file: NumPy's .npy format, recognised by its start, or else raw. */
#pragma once

#include "core/expression/element.h"

/* Fills `to`. The file must hold exactly `bytes` of such elements, which may be the parts of
 * complex numbers or the fields of records. */
latune_status data_file_read(const char *path, enum element_type element, char *to, size_t bytes);
