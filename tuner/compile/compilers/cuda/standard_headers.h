/* The headers of C and C++ that device code includes, and that NVRTC lacks. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Appends each header's name and its text, for a compile with those options. */
latune_status standard_headers(const struct words *options, struct words *names,
                               struct words *texts);
