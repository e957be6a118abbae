/* The symbols of a cubin, which is an ELF file. */
#pragma once

#include "core/base/basics.h"

/* It points into the cubin. A symbol that is only declared there is of neither kind. */
struct cubin_symbol {
  const char *name;
  bool is_function, is_variable;
  size_t bytes;
  const char *initial; /* a variable's first content; NULL for zeros */
};

/* Gives the symbol with that index, or false after the last. */
bool cubin_symbol_at(const char *cubin, size_t bytes, size_t index, struct cubin_symbol *symbol);
