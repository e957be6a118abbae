#include "reports/analysis/names.h"

#include <stdio.h>

const char *short_name(const char *kernel, char text[128]) {
  snprintf(text, 128, "%.*s", (int)MIN(strcspn(kernel + !!*kernel, "<") + 1, 127), kernel);
  return text;
}

const char *short_volume(const char *volume, char text[32]) {
  const size_t length = strcspn(volume, "x"), part = length + 1;
  if (length > 6 || strlen(volume) <= 3 * part || strncmp(volume, volume + part, 2 * part) != 0 ||
      strchr(volume + 3 * part, 'x'))
    return volume;
  const char *time = volume + 3 * part;
  const bool equal = strlen(time) == length && strncmp(time, volume, length) == 0;
  snprintf(text, 32, "%.*s^%s%.12s", (int)length, volume, equal ? "4" : "3x", equal ? "" : time);
  return text;
}

const char *plot_subject(const struct key *key, bool volume, char text[256]) {
  char extents[32];
  const char *const parts[] = {key->kernel, volume ? short_volume(key->volume, extents) : "",
                               key->precision, key->variant};
  size_t at = 0;
  *text = '\0';
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (*parts[i] && strcmp(parts[i], "unknown") != 0)
      at += (size_t)snprintf(text + at, 256 - at, "%s%.*s", at ? " " : "", i ? 60 : 48, parts[i]);
  return text;
}
