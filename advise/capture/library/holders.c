#include "advise/capture/library/holders.h"

#include "advise/capture/journal.h"

#include <limits.h>
#include <link.h>

/* Cubins and fat binaries start with none of those characters, and need not end in a zero. */
void holders_save_ptx(const void *image, struct stored_file *file) {
  const char *text = image;
  if (!text || !*text || !strchr("/. \t\r\n", *text) || !strstr(text, ".entry")) return;
  store_add(STORED_CODE, text, strlen(text), file);
}

/* The program itself has no name here. */
static int print_object(struct dl_phdr_info *object, size_t bytes, void *file) {
  char path[PATH_MAX];
  (void)bytes;
  if (realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", path))
    fprintf(file, "%s\n", path);
  return 0;
}

void holders_list(const struct stored_file *cubin, const struct stored_file *ptx) {
  struct text_builder builder;
  char name[sizeof cubin->name + sizeof HOLDERS_SUFFIX], *lines;
  if (builder_open(&builder) != LATUNE_OK) return;
  if (*ptx->name)
    fprintf(builder.file, "%s\n", ptx->name);
  else
    dl_iterate_phdr(print_object, builder.file);
  if (builder_finish(&builder, &lines) != LATUNE_OK) return;
  snprintf(name, sizeof name, "%s" HOLDERS_SUFFIX, cubin->name);
  store_append(name, lines);
  free(lines);
}
