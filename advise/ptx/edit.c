#include "advise/ptx/edit.h"

int ptx_bounded_threads(const struct ptx_function *kernel) {
  struct span rest = after_word(kernel->directives, ".maxntid"), word;
  long threads = rest.start != NULL;
  for (int d = 0; d < 3 && rest.length && (word = next_word(&rest)).length && *word.start != '.';
       d++)
    threads *= (uint16_t)strtol(word.start, NULL, 0);
  return (int)MIN(threads, INT32_MAX);
}

/* Prints the kernel's directives, with `name` in them once and set to `value`. */
static void print_directives(FILE *file, struct span directives, const char *name, int value) {
  struct span rest = after_word(directives, name);
  if (rest.start) {
    fwrite(directives.start, 1, (size_t)(rest.start - directives.start) - strlen(name), file);
    next_word(&rest);
    directives = rest;
  }
  fwrite(directives.start, 1, directives.length, file);
  fprintf(file, "\n%s %d\n", name, value);
}

latune_status ptx_edited(const struct ptx_module *module, const struct ptx_function *kernel,
                         const struct read_only_loads *loads, struct ptx_edit edit, char **text) {
  struct text_builder builder;
  size_t printed = 0;
  TRY(builder_open(&builder));
  if (edit.registers || edit.blocks) {
    fwrite(module->text, 1, (size_t)(kernel->directives.start - module->bare), builder.file);
    print_directives(builder.file, kernel->directives, edit.blocks ? ".minnctapersm" : ".maxnreg",
                     edit.blocks ? edit.blocks : edit.registers);
    printed = (size_t)(span_end(kernel->directives) - module->bare);
  }
  for (size_t i = 0; edit.is_read_only && i < loads->count; printed = loads->places[i++]) {
    fwrite(module->text + printed, 1, loads->places[i] - printed, builder.file);
    fputs(".nc", builder.file);
  }
  fputs(module->text + printed, builder.file);
  return builder_finish(&builder, text);
}
