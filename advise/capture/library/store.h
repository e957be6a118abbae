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
  char name[40]; /* empty for none */
  int descriptor;
};

/* Creates an empty file. Unless that fails, store_close or store_delete must follow. */
latune_status store_create(struct stored_file *file);
void store_close(struct stored_file *file);
void store_delete(struct stored_file *file); /* whether it is open, closed or none */

/* Makes an open file that long. Past the limit this is LATUNE_ERROR_MEMORY. */
latune_status store_reserve(const struct stored_file *file, size_t bytes);
size_t store_limit_bytes(void);
size_t store_used_bytes(void); /* by all processes, with what has been asked for */
size_t store_file_bytes(const struct stored_file *file); /* 0 for none */

latune_status store_write(const struct stored_file *file, size_t at, const void *data,
                          size_t bytes);
latune_status store_read(const struct stored_file *file, size_t at, void *data, size_t bytes);

/* Maps the start of a closed file for the rest of the process; NULL if that fails. */
const char *store_map(const struct stored_file *file, size_t bytes);
