/* A launch as the program asks for it, whichever of the driver's functions it calls. */
#pragma once

#include "advise/capture/library/calls.h"

struct request {
  CUfunction function; /* or a CUkernel, as the runtime gives */
  unsigned grid[3], block[3], cluster[3], shared_bytes;
  int carveout; /* CARVEOUT_AUTOMATIC unless the launch sets one */
  bool is_cooperative;
  CUstream stream;
  void **parameters;  /* a pointer to each; or NULL if they are packed */
  const char *packed; /* all at their offsets; or NULL */
};

/* The driver's functions that launch a kernel. */
extern const CUpti_CallbackId launch_calls[6];

/* `arguments` are those of one of them. */
struct request request_read(CUpti_CallbackId call, const void *arguments);
