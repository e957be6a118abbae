/* Passes a search's progress to a program's callback. */
#pragma once

#include "core/base/progress.h"
#include "latune/latune.h"

struct reporter {
  latune_progress_callback callback;
  void *user_data;
  latune_progress latest;
};

/* `callback` may be NULL. The reporter must outlive what this gives. */
struct progress reporter_start(latune_progress_callback callback, void *user_data,
                               struct reporter *reporter);
