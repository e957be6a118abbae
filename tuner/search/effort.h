/* Guessing how long a point takes to compile, from those that share its knobs' values. */
#pragma once

#include "latune/strategy.h"

struct effort;

/* NULL if memory ran out. The caller frees it. */
struct effort *effort_create(const latune_search *search);

/* Learns from a point that has been told. */
void effort_note(struct effort *effort, size_t point);

/* As a multiple of the usual time. */
double effort_of(const struct effort *effort, size_t point);
