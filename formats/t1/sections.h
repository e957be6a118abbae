/* The readers of a problem file's parts, in the order in which they are needed. */
#pragma once

#include "formats/t1/field.h"

latune_status t1_read_knobs(struct t1_reader *reader, struct t1_field space);
latune_status t1_read_code(struct t1_reader *reader, struct t1_field kernel);
latune_status t1_read_launch(struct t1_reader *reader, struct t1_field kernel);
latune_status t1_read_conditions(struct t1_reader *reader, struct t1_field space);
latune_status t1_read_arguments(struct t1_reader *reader, struct t1_field kernel);
latune_status t1_read_search(struct t1_reader *reader, struct t1_field file);
latune_status t1_read_objective(struct t1_reader *reader, struct t1_field general);

/* Reads the pointers in the `entry` of the argument with index `holder`, once all have their
 * `names`. */
latune_status t1_read_pointers(struct t1_reader *reader, struct t1_field entry, size_t holder,
                               const struct words *names);
