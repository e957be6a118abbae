/* The measurement by which a file's configurations are ranked. */
#pragma once

#include "formats/formats.h"

#include <json.h>

/* Sets a run's objective to the user's, or else to the file's: `stated` is a name, a list of names
 * or NULL. `maximize` is a JSON boolean if the file says which way is better, and else NULL. Where
 * that is not known, or there are several objectives, the file is refused. */
latune_status objective_choose(json_object *stated, json_object *maximize,
                               const struct import_labels *labels, struct run *run);

/* Whether more is better. The run's objective is then the name with a minus sign before it, and its
 * trials have the negated values. */
bool objective_is_maximized(const struct run *run);

/* The name of the measurement, which may be "time". */
const char *objective_name(const struct run *run);

/* A measured value as the run minimises it, or the reverse. */
double objective_signed(const struct run *run, double value);

/* What a trial is ranked by, least first; NaN if it cannot win. */
double objective_of(const struct run *run, const struct trial *trial);

/* Gives `stated` a pair for the run's objective in place of any that it has, so that files with
 * different objectives have different keys. The caller frees `*variant`. */
latune_status objective_variant(const struct run *run, const char *stated, char **variant);
