/* The signs and sizes of the data on which a winner has been checked, where hard inputs could give
 * it no others. */
#pragma once

#include "core/data/arguments.h"
#include "tuner/check/passes.h"

/* Zero covers no input. */
struct envelope {
  size_t count;
  struct envelope_input {
    size_t argument; /* its index */
    enum element_type element;
    bool has_positive, has_negative;
    double largest;
  } inputs[MAX_ARGUMENTS];
};

/* Widens it to a call's data, and says whether those have a new sign or are much larger. It waits
 * for the device. */
latune_status envelope_widen(struct device *device, const latune_argument *arguments,
                             struct envelope *envelope, bool *has_grown);
