/* A checker's launches: on some input, with the guards up, and in a fork where that is safer. */
#pragma once

#include "tuner/check/checker_state.h"

/* Leaves the outputs for judging. A breach is LATUNE_ERROR_CHECK, unless the inputs are moved. */
latune_status launch_once(struct checker *checker, struct candidate *candidate, enum input input,
                          int move, double *time_us);

/* As launch_once with no move, but a breach is surely this candidate's own. */
latune_status launch_checked(struct checker *checker, struct candidate *candidate, enum input input,
                             double *time_us);

/* What keeps a fault of the truth, or of this candidate, from harming the program. */
latune_status find_safety(struct checker *checker, struct candidate *candidate,
                          enum safety *safety);
