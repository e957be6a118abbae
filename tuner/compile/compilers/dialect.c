#include "tuner/compile/compilers/dialect.h"

/* Symbols are hidden, since visible statics of templates would be shared by all candidates in a
 * process. -Bsymbolic keeps a function called `step` or `index` from being taken for the C
 * library's. With no symbols and no build id, equal code gives equal bytes. */
#define LINKER_OPTIONS "-Bsymbolic,--build-id=none,-t,-t"

static const struct dialect gcc = {.include = "-iquote",
                                   .first = "-O3 -fopenmp -fPIC",
                                   .for_cxx = "-fvisibility=hidden -lstdc++",
                                   .last = "-lm -Wno-unused-command-line-argument",
                                   .link = "-shared -s -Wl," LINKER_OPTIONS};

/* The offloading runtime of nvc++ keeps pointers into a library, which therefore stays loaded. */
static const struct dialect others[] = {{.command = "nvcc",
                                         .only_suffix = ".cu",
                                         .include = "-I",
                                         .first = "-Xcompiler=-O3,-fopenmp,-fPIC",
                                         .for_cxx = "-Xcompiler=-fvisibility=hidden",
                                         .last = "",
                                         .link = "-shared -Xlinker=-s," LINKER_OPTIONS},
                                        {.command = "nvc++",
                                         .only_suffix = ".cpp",
                                         .include = "-I",
                                         .first = "-fPIC",
                                         .for_cxx = "",
                                         .last = "",
                                         .link = "-shared -Wl,-s,-z,nodelete," LINKER_OPTIONS}};

const struct dialect *dialect_of(const struct recipe *recipe) {
  const char *end = recipe->tool + strcspn(recipe->tool, " "), *name = end;
  while (name > recipe->tool && name[-1] != '/') name--;
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (strlen(others[i].command) == (size_t)(end - name) &&
        text_starts_with(name, others[i].command))
      return &others[i];
  return &gcc;
}
