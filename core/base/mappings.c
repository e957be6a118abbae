#include "core/base/mappings.h"

#include <stdio.h>

bool mapping_find(const void *address, struct mapping *mapping) {
  FILE *file = fopen("/proc/self/maps", "re");
  char *line = NULL, *rest;
  size_t room = 0;
  bool found = false;
  while (file && !found && getline(&line, &room, file) > 0) {
    const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    found = (uintptr_t)address >= start && (uintptr_t)address < end;
    if (found) *mapping = (struct mapping){rest[2] == 'w', rest[4] == 's'};
  }
  free(line);
  if (file) fclose(file);
  return found;
}
