/* The directory that captures go to, and its limit. Any thread may call these. */
#pragma once

#include "core/base/text.h"

/* Reads the settings. False means that the library was not loaded by latune. */
bool store_open(void);

/* Appends whole lines to the journal. */
void store_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Appends to another file, which is small. */
void store_append(const char *name, const char *text);

/* Notes an event with the thread's error message as its reason. `kernel` may be NULL. */
void store_note_error(const char *event, const char *kernel);

/* Prints `,"name":[x,y,z]`. */
void print_extents(FILE *file, const char *name, const unsigned extents[3]);

/* A file's name is enough to find it again, so none stays open while the program runs. */
struct stored_file {
  char name[33]; /* empty for none */
  size_t bytes;
};

/* The data of captures leave a part of the limit free, for the code of modules that load later. */
enum stored_kind { STORED_CODE, STORED_DATA };

/* Writes a new file. Past the limit this is LATUNE_ERROR_MEMORY. After a failure there is none. */
latune_status store_add(enum stored_kind kind, const void *data, size_t bytes,
                        struct stored_file *file);
void store_delete(struct stored_file *file); /* which may be none */

size_t store_limit_bytes(void);
size_t store_free_bytes(void); /* for data, beside what all processes have stored */

latune_status store_read(const struct stored_file *file, void *data);

/* Maps a file for the rest of the process; NULL if that fails. */
const char *store_map(const struct stored_file *file);
