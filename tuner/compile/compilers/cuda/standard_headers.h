/* The headers of C and C++ that device code includes, and that NVRTC lacks. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Appends each header's name and its text. */
latune_status standard_headers(struct words *names, struct words *texts);
