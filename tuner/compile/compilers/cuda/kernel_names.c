#include "tuner/compile/compilers/cuda/kernel_names.h"

#include <ctype.h>
#include <stdio.h>

/* Of _Z4blurPf or _ZN5image4blurEPf, "blur" or "image::blur". */
static void source_name(const char *symbol, char *name, size_t bytes) {
  snprintf(name, bytes, "%s", strncmp(symbol, "_Z", 2) == 0 ? "" : symbol);
  if (*name) return;
  const bool nested = symbol[2] == 'N';
  char *at = (char *)symbol + 2 + strspn(symbol + 2, "NL");
  do {
    size_t length = strtoul(at, &at, 10);
    length = strnlen(at, length);
    snprintf(name + strlen(name), bytes - strlen(name), "%s%.*s", *name ? "::" : "", (int)length,
             at);
    at += length;
  } while (nested && isdigit((unsigned char)*at));
}

static bool ends_with_name(const char *qualified, const char *name) {
  const size_t whole = strlen(qualified), part = strlen(name);
  return whole >= part && strcmp(qualified + whole - part, name) == 0 &&
         (whole == part || qualified[whole - part - 1] == ':');
}

latune_status ptx_find_kernel(const char *ptx, const char *name, char **symbol) {
  static const char heading[] = ".entry ";
  char listed[1024] = "", readable[256];
  size_t matches = 0;
  for (const char *at = ptx; (at = strstr(at, heading));) {
    char *entry;
    at += strlen(heading);
    TRY(text_format(&entry, "%.*s", (int)strcspn(at, "( \n"), at));
    source_name(entry, readable, sizeof readable);
    snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s%s", *listed ? ", " : "",
             ends_with_name(readable, name) ? entry : readable);
    const bool fits = strcmp(entry, name) == 0 || ends_with_name(readable, name);
    if (fits && !matches++)
      *symbol = entry;
    else
      free(entry);
  }
  if (matches == 1) return LATUNE_OK;
  if (matches)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "several kernels are called '%s'; name one by its symbol: %s", name, listed);
  return FAIL(LATUNE_ERROR_ARGUMENT, "the source has no kernel '%.100s'; it has %s", name,
              *listed ? listed : "none (name a template with its arguments, or use the CPU for C)");
}
