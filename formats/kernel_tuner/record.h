/* What the JSON formats share. Each turns its rows into records and back: objects with Kernel
 * Tuner's names and milliseconds, such as {"time": 0.5, "times": [...], "compile_time": 900}. */
#pragma once

#include "formats/formats.h"

#include <json.h>

/* A run being read. */
struct recording {
  struct run *run;
  const struct import_labels *labels;
  json_object *file; /* all of the file but its rows */
  json_object
      *header;        /* the part of that with device_name, kernel_name and problem_size; or NULL */
  json_object *about; /* what an export of ours says of the run; or NULL */
  bool cut;           /* the file ends early, and may have lost what followed its rows */
  json_object *objectives; /* those of the first row, if rows state them; a reference */
  uint32_t *seen;          /* a hash table of the points so far, each as one more than its index */
  size_t slots;            /* of `seen`: more than the file has rows */
  size_t repeated;
};

/* A file is an object, one of whose members holds the rows. */
struct json_format {
  const char *origin;
  const char *rows;     /* that member's name */
  char bracket;         /* and its first character */
  const char *header;   /* the member that is the recording's header; NULL for the file itself */
  const char *row_word; /* what messages call a row */
  latune_status (*begin)(struct recording *recording); /* before any row; may be NULL */
  latune_status (*read_row)(json_object *row, struct recording *recording);
};

extern const struct json_format kernel_tuner_format, t4_format, ktt_format;

/* A member of an object if it has that type, and else NULL; `object` may be anything. */
json_object *member(json_object *object, const char *name, json_type type);
const char *member_text(json_object *object, const char *name);
/* NaN unless it is a number. */
double number_of(json_object *value);

/* Loops over an object's members. */
#define EACH_MEMBER(entry, object)                                                                 \
  for (struct lh_entry *entry = json_object_get_object(object)->head; entry; entry = entry->next)

/* Gives the run the user's objective, or else the one that the file has `stated`. `time_name` is
 * the file's own name for the time, or NULL. */
latune_status recording_set_objective(struct recording *recording, json_object *stated,
                                      const char *time_name);

/* Gives the header a member such as device_name, unless it has one or `text` is empty. */
latune_status recording_suggest(struct recording *recording, const char *name, const char *text);

/* The first row's configuration gives the knobs, and a later one may have no more. */
latune_status recording_take_knobs(struct recording *recording, json_object *configuration);

latune_status recording_add_knob(struct recording *recording, const char *name);

/* Adds a trial with the knobs' values in `configuration`. A TRIAL_OK whose record has neither a
 * usable time nor the objective becomes TRIAL_UNMEASURED. What a trial has no member for is kept as
 * its `extra`. Takes members out of `record`. */
latune_status recording_add(struct recording *recording, json_object *configuration,
                            json_object *record, enum trial_status stated);

/* Gives the run its key, its winner and its id. It is dated `now` if the file has no date. */
latune_status recording_finish(const struct recording *recording, const char *now,
                               const struct logger *logger);

/* The reverse of those. Each returns a new object, or NULL if memory ran out. */
json_object *header_of(const struct run *run);
json_object *configuration_of(const struct run *run, const struct trial *trial);
json_object *record_of(const struct run *run, const struct trial *trial);

/* Reads Kernel Tuner's word for a failure, which stands in place of the time. Any other text gives
 * TRIAL_OK. */
enum trial_status failure_status(const char *word);
