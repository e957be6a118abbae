/* The cases that a program used, and how often. As a file, a line for each has its kernel, volume,
 * precision, variant if any, and calls. */
#pragma once

#include "kernels/selection.h"

/* Zero is the empty profile; the owner frees `entries`. */
struct profile {
  struct profile_entry {
    struct operation_case c;
    uint64_t calls;
  } * entries;
  size_t count;
};

/* Adds calls to a case, which is appended if it is new. */
latune_status profile_add(struct profile *profile, const struct operation_case *c, uint64_t calls);

/* Adds lines to a file in one write, so that threads and processes can share it. */
latune_status profile_append(const struct profile *profile, const char *path);

/* Adds lines of text to a profile, and cuts the text up. An error names the line. */
latune_status profile_parse(char *text, struct profile *profile);

/* Adds a file's lines to a profile. An error names the line. */
latune_status profile_read(const char *path, struct profile *profile);

/* Lists the cases of a profile's file. The caller frees their items, whatever the result. */
latune_status profile_read_cases(const char *path, struct case_list *cases);
