/* All that a compiler needs to make one binary of a user's source. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/device/binary.h"

/* A recipe owns all that it points to. Zero is a valid one to free. */
struct recipe {
  enum language language;
  bool by_nvcc;
  bool as_cxx;       /* for the host, whatever the text looks like */
  bool is_generated; /* the text is the point's own, so it counts as an input */
  char *tool;        /* the NVRTC library's path, or a compiler's command */
  char arch[160];
  char *directory, *path, *text;
  char *name;             /* of the kernel, with its template arguments' values */
  struct words options;   /* the problem's */
  struct words settings;  /* the point's: -DNAME=value, and options that knobs choose */
  struct words constants; /* declarations that go before the text */
  struct words symbols;   /* the variables that the problem fills */
  struct words probes;    /* the names of each group of optional macros, with commas between */
};

/* Appends the flags that set a recipe's knobs. */
latune_status recipe_flags(const struct recipe *recipe, struct words *flags);

/* The groups of optional macros that `text` mentions. */
unsigned recipe_mentions(const struct recipe *recipe, const char *text);

void recipe_pack(struct packet *packet, struct recipe *recipe);
void recipe_free(struct recipe *recipe);
