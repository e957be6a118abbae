/* What a kernel's symbol tells of it: its name, and its parameters' types. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/data/element.h"

/* Zero is a valid one to free. */
struct signature {
  char *name;              /* with namespaces and template arguments */
  struct words parameters; /* as C++ writes them; none if the symbol is not mangled */
};

/* Reads a kernel's or a variable's symbol. Whatever the result, signature_free must follow. */
latune_status signature_read(const char *symbol, struct signature *signature);
void signature_free(struct signature *signature);

/* The type of a parameter that is a number or a vector, or a pointer to such. */
struct plain_type {
  bool is_known, is_pointer, is_constant;
  enum element_type element;
  size_t lanes;
};
struct plain_type signature_type(const struct signature *signature, size_t parameter);

/* Adds to `words` a part of `name` that the symbol of every kernel with that in its name has too.
 */
latune_status signature_add_clue(const char *name, struct words *words);
