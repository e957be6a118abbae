/* All that a compiler needs to make one binary of a user's source. */
#pragma once

#include "core/base/words.h"
#include "core/problem/shape.h"

/* The macros that a point gets only if the source mentions one of them, so that points which differ
 * in nothing else share their code. These are the bits of a binary's `mentions`. */
enum optional_macros {
  MACROS_BLOCK = 1,     /* BLOCK_X, BLOCK_Y and BLOCK_Z */
  MACROS_OWN_BLOCK = 2, /* the problem's own names for the block */
  MACROS_GRID = 4,      /* Kernel Tuner's grid_size_x and its kin */
  MACROS_LAUNCH = 8,    /* knobs that shape the launch, and that the source file does not mention */
};

/* A recipe owns all that it points to. Zero is a valid one to free. */
struct recipe {
  enum language language;
  bool by_nvcc;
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

/* How a problem's recipes are made. */
struct recipe_choices {
  unsigned optional_macros;
  bool by_nvcc;
};

/* Makes the recipe of the point that `shape` is at, whose launch is `launch`; or with `reference`
 * that of the reference kernel. Whatever the result, recipe_free must follow. */
latune_status recipe_make(const struct shape *shape, const struct launch *launch, bool reference,
                          const struct device *device, struct recipe_choices choices,
                          struct recipe *recipe);

/* Appends the flags that set a recipe's knobs. */
latune_status recipe_flags(const struct recipe *recipe, struct words *flags);

/* The groups of optional macros that `text` mentions. */
unsigned recipe_mentions(const struct recipe *recipe, const char *text);

void recipe_pack(struct packet *packet, struct recipe *recipe);
void recipe_free(struct recipe *recipe);
