#include "tuner/worker/program/cuda/cubin_names.h"

#include <ctype.h>
#include <elf.h>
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

/* A cubin is ELF, and each kernel has a section for its parameters. */
latune_status cubin_find_kernel(const struct cubin *cubin, const char *name, const char **symbol) {
  static const char prefix[] = ".nv.constant0.";
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin->data;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(cubin->data + header->e_shoff);
  char listed[1024] = "", readable[256];
  size_t matches = 0;
  for (size_t i = 0; i < header->e_shnum; i++) {
    const char *section =
        cubin->data + sections[header->e_shstrndx].sh_offset + sections[i].sh_name;
    if (strncmp(section, prefix, strlen(prefix)) != 0) continue;
    section += strlen(prefix);
    source_name(section, readable, sizeof readable);
    if (strcmp(section, name) == 0 || ends_with_name(readable, name)) matches++, *symbol = section;
    snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s%s", *listed ? ", " : "",
             ends_with_name(readable, name) ? section : readable);
  }
  if (matches == 1) return LATUNE_OK;
  if (matches)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "several kernels are called '%s'; name one by its symbol: %s", name, listed);
  return FAIL(LATUNE_ERROR_ARGUMENT, "the source has no kernel '%.100s'; it has %s", name,
              *listed ? listed : "none (name a template with its arguments, or use the CPU for C)");
}
