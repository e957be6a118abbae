/* Stencils on one device that is its own neighbour, beside the same stencils unsplit. */
#pragma once

#include "api/context.h"
#include "kernels/selection.h"

/* Times the cases, which are unsplit stencils, and prints them as a table, tsv or csv. */
latune_status time_halos(latune_context *context, const struct case_list *cases,
                         double loop_seconds, const char *format);
