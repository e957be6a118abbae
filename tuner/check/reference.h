/* The output that every launch must reproduce on one input, and how far rounding moves it. */
#pragma once

#include "tuner/check/stage.h"

struct expectation {
  uint64_t checksum; /* which settles most comparisons */
  struct room copy;  /* of an output that may differ and still be right */
  struct room given; /* what the user expects in its place */
  uint64_t given_checksum;
  double typical_size; /* NaN until it is needed */
  /* What moving the inputs' last digits does to it: to each group of neighbours, and to all. */
  struct room noise;
  struct room opposite; /* the output of the first of a pair of wide moves */
  double largest_move, moved_count, gross_count;
  bool is_exact; /* on INPUT_WHOLE, it shows no rounding */
};

/* Zero is none yet, and is valid to free. */
struct reference {
  const struct stage *stage;
  struct expectation *each; /* for each of the rig's buffers */
  double not_finite;        /* how many of its numbers are */
  bool has_noise, has_wide_noise;
  bool spares_whole; /* as its noise was measured */
};

/* Takes what the outputs hold now. Whatever the result, reference_free must follow. */
latune_status reference_take(const struct stage *stage, struct reference *reference);
void reference_free(struct reference *reference);

/* Adds to the noise how far the outputs are from it now; with `anew` that replaces the noise. */
latune_status reference_add_noise(struct reference *reference, bool anew);

/* Takes the outputs of a wide move. What the second of a pair does not undo of the first is
 * rounding, and is added to the noise. */
latune_status reference_add_wide_noise(struct reference *reference, bool is_second);

/* Whether it has been taken, on INPUT_WHOLE, and no output shows any rounding. */
bool reference_is_exact(const struct reference *reference);

/* Whether much of the noise is too large for rounding. */
bool reference_noise_is_gross(const struct reference *reference);
