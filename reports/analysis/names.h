/* Short names for kernels, volumes and keys. */
#pragma once

#include "core/types/key.h"

/* A kernel's name without its template arguments, which is what a page is for. Returns `text`. */
const char *short_name(const char *kernel, char text[128]);

/* 32^4 or 32^3x64 where that is shorter. Returns `text`, or else `volume`. */
const char *short_volume(const char *volume, char text[32]);

/* A key as the subject of a plot, with no device; `volume` says whether to name that. Returns
 * `text`. */
const char *plot_subject(const struct key *key, bool volume, char text[256]);
