/* Tuning the launches that a program was seen to make. */
#pragma once

#include "advise/bottleneck.h"
#include "advise/freedom.h"
#include "advise/parts.h"
#include "advise/schedule.h"
#include "core/base/words.h"
#include "tuner/sweep/sweep.h"

struct adviser {
  const struct recording *recording;
  struct device *device;
  const char *database;
  struct sweep_settings settings; /* with no `seconds`, they follow from the schedule */
  struct schedule schedule;       /* it has each kernel with a capture that is to get advice */
  struct capture_terms terms;
  const char *save_directory; /* NULL to keep no capture */
  struct worker worker;       /* the caller stops it */
  struct replay_image image;  /* the caller frees it */
};

/* Zero is a valid one to free. */
struct advice {
  const struct recorded_kernel *kernel;
  char *refusal; /* why it was not tuned, in which case it has no run or gain; or NULL */
  struct run run;
  struct usage present, best;
  struct freedom freedom;
  double deviation; /* of the present and the advised launch, as in deviation.h */
  char *rejection;  /* why a faster launch is not advised; or NULL */
  struct gain gain;
  struct parts parts; /* of the gain, if that is worthwhile */
  struct code_findings code;
  struct bottleneck bottleneck;       /* of the present launch */
  struct timed_shape alike;           /* the program's launches with the present block */
  double saved_seconds, program_gain; /* of all its time on the GPU, if those gain as much */
  double usual_us; /* the mean of its launches with the present grid too; 0 if none was timed */
  double seconds, search_seconds; /* that all this took, and the part that a budget bounded */
  char *saved, *unsaved; /* the problem file, or why there is none; both NULL unless asked for */
};

/* Whether a kernel has one of the `names` in its own, or with no names took enough of the time or
 * was never timed. */
bool is_chosen(const struct recorded_kernel *kernel, const struct words *names);

/* Replays, tunes and stores a kernel. What is wrong with only this kernel is its refusal, and no
 * failure. With no captures the adviser needs no device. The caller frees the advice, whatever the
 * result. */
latune_status advise(struct adviser *adviser, const struct recorded_kernel *kernel,
                     struct advice *advice);
void advice_free(struct advice *advice);
