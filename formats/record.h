/* What the JSON formats share. Each turns its rows into records and back: objects with Kernel
 * Tuner's names and milliseconds, such as {"time": 0.5, "times": [...], "compile_time": 900}. */
#pragma once

#include "formats/formats.h"

#include <json.h>

/* A run being read. The readers fill in the labels that the file has. */
struct recording {
  struct run *run;
  char device[128], kernel[256], volume[128];
  json_object *about; /* what an export of ours says of the run; or NULL */
  json_object *seen;  /* the points so far, as a set */
  size_t repeated;
};

struct json_format {
  const char *origin;
  bool (*recognise)(json_object *file);
  latune_status (*read)(json_object *file, struct recording *recording);
  bool may_be_open; /* it is written as it grows, and may lack its closing braces */
};

extern const struct json_format kernel_tuner_format, t4_format;

/* A member of an object if it has that type, and else NULL; `object` may be anything. */
json_object *member(json_object *object, const char *name, json_type type);
const char *member_text(json_object *object, const char *name);
/* NaN unless it is a number. */
double number_of(json_object *value);

/* Loops over an object's members. */
#define EACH_MEMBER(entry, object)                                                                 \
  for (struct lh_entry *entry = json_object_get_object(object)->head; entry; entry = entry->next)

/* Reads the device_name, kernel_name, problem_size and latune members that `header` has. */
void recording_read_header(struct recording *recording, json_object *header);

latune_status recording_add_knob(struct recording *recording, const char *name);

/* Adds a trial with the knobs' values in `configuration`. A TRIAL_OK whose record has no usable
 * time becomes TRIAL_UNMEASURED. What a trial has no member for is kept as its `extra`. Takes
 * members out of `record`. */
latune_status recording_add(struct recording *recording, json_object *configuration,
                            json_object *record, enum trial_status status);

/* The reverse of those. Each returns a new object, or NULL if memory ran out. */
json_object *header_of(const struct run *run);
json_object *configuration_of(const struct run *run, const struct trial *trial);
json_object *record_of(const struct trial *trial);

/* Reads Kernel Tuner's word for a failure, which stands in place of the time. Any other text gives
 * TRIAL_OK. */
enum trial_status failure_status(const char *word);
