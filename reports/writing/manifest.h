/* The list, kept in a report, of the files that latune wrote there and what each held. */
#pragma once

#include "core/base/basics.h"

#define MANIFEST_NAME "written.txt"

/* Writes into `folder` the manifest of its files and of the page `index`. */
latune_status manifest_write(const char *folder, const char *index);

/* Gives the text of a folder's manifest, which the caller frees; NULL if it cannot be read. */
char *manifest_read(const char *folder);

/* Whether the manifest, which may be NULL, lists the file under its name and as it is now. */
bool manifest_has(const char *manifest, const char *path);
