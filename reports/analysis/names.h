/* Short names for kernels, volumes and keys. */
#pragma once

#include "core/base/words.h"
#include "core/types/key.h"

/* A kernel's name without its template arguments, which is what a page is for. Returns `text`. */
const char *short_name(const char *kernel, char text[128]);

/* Appends the file name of a kernel's page, with no extension. It has only lower-case letters,
 * digits, underscores and hyphens, and differs from the earlier kernels'. Unless two hashes are
 * equal it depends on no other kernel, so that links last. */
latune_status add_page_name(struct words *names, const char *kernel);

/* The id of a key's section, which depends only on the key. Returns `text`. */
const char *key_anchor(const struct key *key, char text[24]);

/* 32^4 or 32^3x64 where that is shorter. Returns `text`, or else `volume`. */
const char *short_volume(const char *volume, char text[32]);

/* A key as the subject of a plot, with no device; `volume` says whether to name that. Returns
 * `text`. */
const char *plot_subject(const struct key *key, bool volume, char text[256]);

/* The same for all keys that differ from this one only in volume and problem. */
const char *kin_subject(const struct key *key, char text[256]);
