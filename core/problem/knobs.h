/* A problem's knobs: those that the user lists, and those that its launch shape implies. */
#pragma once

#include "core/device/device.h"
#include "core/expression/expression.h"
#include "core/problem/problem.h"

extern const char *const block_names[3];              /* BLOCK_X and so on */
extern const char *const kernel_tuner_block_names[3]; /* block_size_x and so on */

/* The knob of that name, or NULL. */
struct problem_knob *problem_find_knob(const struct problem *problem, const char *name);

/* Gives a knob with no values yet: a new one, or the emptied one of that name. The pointer lasts
 * until the next knob is added. */
latune_status problem_add_knob(struct problem *problem, const char *name,
                               struct problem_knob **knob);

/* Appends a value, unless the knob has it. */
latune_status problem_knob_add(struct problem_knob *knob, struct value value);

/* A number, boolean or text as JSON, the same for equal values. The caller frees it. */
latune_status value_json(struct value value, char **json);

/* Sets the knobs of a text such as "TILE=1,2,4 T=float,double BLOCK_X=32:256:32". */
latune_status problem_parse_knobs(struct problem *problem, const char *text);

/* Makes the carve-out a knob, with a list such as "auto,25,100". */
latune_status problem_set_carveouts(struct problem *problem, const char *list);

/* Sets the problem's `block`, and adds the knobs for the block and the grid that it lacks. */
latune_status problem_add_implied_knobs(struct problem *problem);

/* The block of a kernel that states none: 256 threads, in as many dimensions as the extents. */
const unsigned *usual_block(const struct problem *problem);
