/* The files that may hold a module's PTX, which CUPTI does not hand over with its cubin. A failure
 * here costs only the advice on the module's code, so none is reported. */
#pragma once

#include "advise/capture/library/store.h"

/* Saves what the program loaded a module from, if that is a text of PTX. Else `file` stays none. */
void holders_save_ptx(const void *image, struct stored_file *file);

/* Lists them for a cubin, as journal.h says: `ptx` if there is that, and else the program and the
 * libraries that it has loaded. */
void holders_list(const struct stored_file *cubin, const struct stored_file *ptx);
