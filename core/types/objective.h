/* What a tuning minimises. As text it is NULL for time, or else "energy", "edp", "energy within P%"
 * or an expression over `time` in microseconds, `energy` in joules, knobs and counters. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/expression/expression.h"
#include "core/types/space.h"

/* Gives the one spelling of what a user wrote, which may be NULL. The caller frees it. */
latune_status objective_normalize(const char *given, char **text);

/* What a key's variant calls it: NULL for time, and a hash for an expression that would not fit. */
#define OBJECTIVE_PAIR "objective"
enum { OBJECTIVE_LABEL_BYTES = 48 };
const char *objective_label(const char *text, char label[OBJECTIVE_LABEL_BYTES]);

/* Adds the counters that it reads to `names`, unless they are there. */
latune_status objective_add_counters(const char *text, struct words *names);

/* Zero is the time, and is valid to close. */
struct objective {
  struct expression *expression;
  const struct space *space;
  struct variable *variables; /* the knobs, the time, the energy, and then the counters */
  struct words counters;
  bool uses_energy;
  bool is_bounded; /* a winner may take only `most_slowdown` times as long as the fastest */
  double most_slowdown;
};

/* Parses it for a space, which must outlive it. Whatever the result, objective_close must follow.
 */
latune_status objective_open(const char *text, const struct space *space,
                             struct objective *objective);
void objective_close(struct objective *objective);

bool objective_uses_knob(const struct objective *objective, size_t knob);

/* Checks it against a space's knobs. Unless `needs_sweep` is NULL, that says whether it reads
 * energy or counters, which a running program does not stop to measure. */
latune_status objective_check(const char *text, const struct space *space, bool *needs_sweep);

struct measures {
  double time_us, energy_j;
  const double *counters; /* one for each of the objective's */
};

/* Gains are ratios, so a value that is not a positive number is given as NaN. */
latune_status objective_evaluate(struct objective *objective, size_t point,
                                 struct measures measures, double *value);

/* Whether it goes without saying which way a measurement is better; `*maximize` then says which. */
bool objective_is_known(const char *name, bool *maximize);
