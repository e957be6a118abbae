/* What a kernel's symbol tells of it: its name, and its parameters' types. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/expression/element.h"

/* Zero is a valid one to free. */
struct signature {
  char *name;              /* with namespaces and template arguments */
  struct words parameters; /* as C++ writes them; none if the symbol does not tell them */
};

/* Reads a kernel's or a variable's symbol. On a machine without the C++ runtime, none counts as
 * mangled. Whatever the result, signature_free must follow. */
latune_status signature_read(const char *symbol, struct signature *signature);
void signature_free(struct signature *signature);

/* The same for a symbol that has been demangled, whose text it cuts up. */
latune_status signature_parse(char *text, struct signature *signature);

/* What is known of a parameter's type, or of a result's. It is known if it is a number, a vector or
 * a complex number, or a pointer to such; typedefs do not hide that. Otherwise `lanes` is 0, and
 * only a signature tells the flags. */
struct parameter_type {
  bool is_known, is_pointer;
  bool is_const; /* what it points to is */
  enum element_type element;
  size_t lanes;
};

/* Reads a type as a signature has it, such as "unsigned int const*". */
struct parameter_type parameter_type_read(const char *spelling);

/* Nothing is known of a parameter that the signature does not have. */
struct parameter_type signature_type(const struct signature *signature, size_t parameter);

/* Adds to `words` a part of `name` that the symbol of every kernel with that in its name has too.
 */
latune_status signature_add_clue(const char *name, struct words *words);
