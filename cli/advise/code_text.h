/* The part of a kernel's advice, for people, that is about its code. */
#pragma once

#include "advise/advice.h"

/* Prints what to type in, with each part's gain, unless the advice is only a launch. */
void print_parts(FILE *file, const struct advice *advice);

/* Prints what kept other code from being tried, if anything did. */
void print_code_findings(FILE *file, const struct code_findings *findings);

/* Prints what limits a kernel, if that is known. */
void print_bottleneck(FILE *file, struct bottleneck bottleneck);

/* The attribute that gives the advised limit on registers; empty if there is none. */
const char *limit_attribute(const struct advice *advice, char text[48]);

/* Whether a pointer lies in a struct or a lambda, and is no parameter itself. */
bool is_member(const struct advice *advice, const struct ptx_pointer *pointer);
