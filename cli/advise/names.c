#include "cli/advise/names.h"

enum { LONGEST_NAME = TABLE_NAME_BYTES - sizeof "..." };

/* A lambda's name has that of the function around it, with all its parameters, before the number
 * that tells it from its neighbours. This gives the length of such a list at `text`, or 0. */
static size_t enclosing_parameters(const char *text) {
  size_t length = 1;
  if (*text != '(' || text_starts_with(text, "(anonymous namespace)")) return 0;
  for (int depth = 1; depth && text[length]; length++)
    depth += (text[length] == '(') - (text[length] == ')');
  return text_starts_with(text + length, "::") || text_starts_with(text + length, " const::")
             ? length
             : 0;
}

static void shorten(const char *name, char text[TABLE_NAME_BYTES]) {
  const bool is_long = strlen(name) > LONGEST_NAME;
  size_t length = 0;
  while (*name && length < LONGEST_NAME) {
    const size_t list = is_long ? enclosing_parameters(name) : 0;
    text[length++] = *name;
    name += list ? list - 1 : 1;
  }
  snprintf(text + length, sizeof "...", "%s", *name ? "..." : "");
}

const char *table_name(const struct recording *recording, const struct recorded_kernel *kernel,
                       char text[TABLE_NAME_BYTES]) {
  shorten(kernel->signature.name, text);
  for (size_t i = 0; i < recording->kernel_count; i++) {
    const char *name = recording->kernels[i].signature.name;
    char other[TABLE_NAME_BYTES];
    shorten(name, other);
    if (strcmp(other, text) == 0 && strcmp(name, kernel->signature.name) != 0)
      return kernel->signature.name;
  }
  return text;
}
