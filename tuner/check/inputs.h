/* The inputs that a candidate meets besides its own data, and what each makes of a buffer. */
#pragma once

#include "tuner/check/staged.h"

enum input {
  INPUT_OWN,
  /* The hard inputs, which a winner has to pass. */
  INPUT_FILLED_OUTPUTS,
  INPUT_TWICE,
  INPUT_SIGNED,
  INPUT_NEGATIVE,
  INPUT_POSITIVE,
  INPUT_LARGER,
  INPUT_WIDE,
  INPUT_SPIKES,
  INPUT_LARGE_HALVES, /* whose squares are too large for a half */
  INPUT_SMALL,
  INPUT_OFFSET,
  INPUT_GAPS,
  INPUT_WHOLE,
  INPUT_TIES,
  INPUT_SCALARS,
  INPUT_ALL_OTHER, /* since tame data may hide what a scalar does */
  INPUT_HUGE_BANDS,
  INPUT_INTEGERS,
  INPUT_NEGATIVE_INTEGERS,

  /* These only settle near misses, as INPUT_WHOLE does too. */
  INPUT_THIN,
  INPUT_THIN_AND_SMALL,
  INPUT_THIN_AND_LARGER,
  INPUTS
};

/* The size of an input's reals, beside that of the given ones. */
enum magnitude { MAGNITUDE_OWN, MAGNITUDE_SMALL, MAGNITUDE_LARGER, MAGNITUDE_HUNDREDS };

/* After the moves of the last digit come wide ones, in opposite pairs. */
enum { FINE_MOVES = 3, WIDE_PAIRS = 4 };

/* For messages, such as "on inputs of both signs". */
const char *input_phrase(enum input input);

enum magnitude input_magnitude(int input);

/* The input with short sums whose numbers are as large as this one's. */
enum input input_thinned(enum input input);

/* Whether an input changes anything of a surveyed stage, and is safe to run there. */
bool input_applies(const struct stage *stage, enum input input);

/* Whether a buffer has reals that are read, and that may be replaced. */
bool input_has_reals(const struct stage *stage, const struct staged *staged);

/* How many times the usual tolerance floats and doubles get on the stage's input. */
double input_leniency(const struct stage *stage, bool is_exact);

/* The binary digits of the narrowest reals that are read. */
int input_digits(const struct stage *stage);

/* Whether a buffer has other data on one stage than on another. */
bool input_differs(const struct stage *a, const struct stage *b, const struct staged *staged);

/* How an input replaces a buffer's numbers. */
enum manner input_manner(const struct stage *stage, int input, const struct staged *staged);

/* Whether a buffer's reals may only shrink, and have to keep their signs. */
bool input_is_gentle(const struct stage *stage, const struct rig_buffer *buffer);

/* The largest size that a user's integers may get, or 0 if they have to stay, as indices do. */
double input_integer_bound(const struct stage *stage, const struct staged *staged);

bool input_has_other_scalars(int input);

/* About how many terms the kernel's longest sum has, by the sizes of its buffers. */
double input_terms(const struct stage *stage);
