#include "core/types/hints.h"

#include <stdio.h>

const char *hints_format(struct hints hints, char text[HINTS_TEXT_BYTES]) {
  snprintf(text, HINTS_TEXT_BYTES, "%s%s%s%.0d", hints.restricts ? "restrict" : "",
           hints.restricts && hints.registers ? "," : "", hints.registers ? "maxrregcount=" : "",
           hints.registers);
  return text;
}

latune_status hints_parse(const char *text, struct hints *hints) {
  const char *number = strchr(text, '=');
  char again[HINTS_TEXT_BYTES];
  *hints = (struct hints){*text == 'r', number ? (uint8_t)strtoul(number + 1, NULL, 10) : 0};
  return has_hints(*hints) && strcmp(hints_format(*hints, again), text) == 0
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is no hint for a compiler", text);
}
