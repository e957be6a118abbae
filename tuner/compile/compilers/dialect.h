/* How the compilers of host code spell their options. */
#pragma once

#include "tuner/compile/recipe.h"

/* Options have spaces between them. */
struct dialect {
  const char *command;     /* the program's name, without its folder */
  const char *only_suffix; /* of a compiler that takes only C++ that is not preprocessed; or NULL */
  const char *include;     /* goes before the source's folder */
  const char *first, *for_cxx, *last; /* go before the user's options, and after them */
  const char *link;                   /* makes a library, and lists the files that went into it */
};

/* That of the recipe's tool. A compiler with no dialect of its own has GCC's. */
const struct dialect *dialect_of(const struct recipe *recipe);
