#include "cli/common/json_output.h"

#include <stdio.h>

latune_status add_plan_row(json_object *rows, const struct key *key, size_t points,
                           size_t memory_bytes) {
  json_object *row = json_object_new_object();
  TRY(ALLOCATED(row && json_object_array_add(rows, row) == 0));
  json_object_object_add(row, "kernel", json_object_new_string(key->kernel));
  json_object_object_add(row, "volume", json_object_new_string(key->volume));
  json_object_object_add(row, "precision", json_object_new_string(key->precision));
  json_object_object_add(row, "variant", json_object_new_string(key->variant));
  json_object_object_add(row, "points", json_object_new_int64((int64_t)points));
  json_object_object_add(row, "memory_bytes", json_object_new_int64((int64_t)memory_bytes));
  return LATUNE_OK;
}

latune_status print_json(json_object *value) {
  const char *text =
      json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
  TRY(ALLOCATED(text));
  puts(text);
  return LATUNE_OK;
}
