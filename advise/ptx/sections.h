/* The sections of an ELF file: a program, a library or a cubin. */
#pragma once

#include "advise/ptx/module.h"

/* The content of the section called `prefix` and then `name`. It is empty if there is none, or if
 * the file is no sound ELF. */
struct span elf_section(struct span file, const char *prefix, const char *name);
