#include "formats/kernel_tuner/durations.h"

#include "core/base/parsing.h"
#include "formats/kernel_tuner/record.h"

#include <math.h>

/* Real T4 files have the first spelling. */
static const struct {
  const char *name;
  double milliseconds;
} units[] = {{"miliseconds", 1}, {"milliseconds", 1},    {"ms", 1},    {"seconds", 1e3},
             {"s", 1e3},         {"microseconds", 1e-3}, {"us", 1e-3}, {"nanoseconds", 1e-6},
             {"ns", 1e-6}};

latune_status duration_unit(const char *name, double *milliseconds) {
  size_t row;
  if (!*name) return LATUNE_OK;
  TRY(name_find(NAME_TABLE(units), "time unit", name, &row));
  *milliseconds = units[row].milliseconds;
  return LATUNE_OK;
}

json_object *in_milliseconds(json_object *value, double unit) {
  if (unit == 1 || !value) return json_object_get(value);
  if (!json_object_is_type(value, json_type_array))
    return isnan(number_of(value)) ? json_object_get(value)
                                   : json_object_new_double(unit * number_of(value));
  for (size_t i = 0; i < json_object_array_length(value); i++)
    json_object_array_put_idx(
        value, i, json_object_new_double(unit * number_of(json_object_array_get_idx(value, i))));
  return json_object_get(value);
}
