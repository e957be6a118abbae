/* Times in a file's own unit, to a record's milliseconds. */
#pragma once

#include "core/base/basics.h"

#include <json.h>

/* Gives the length of a unit such as "us". An empty name leaves `*milliseconds` as it is. */
latune_status duration_unit(const char *name, double *milliseconds);

/* Returns a new reference to a number or a list of them, converted in place. */
json_object *in_milliseconds(json_object *value, double unit);
