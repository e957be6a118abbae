/* Failures: a status for the code, and a message for the person. */
#pragma once

#include "latune/types.h"

enum { ERROR_MESSAGE_BYTES = 4096 };

/* A trial's message is stored, and databases get passed around. So what quotes a program's data or
 * source goes after this mark or after the first line: that part is shown, and never stored. */
#define SHOWN_ONLY " | "

/* Sets the calling thread's message. The arguments may include error_message() itself. */
void error_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The calling thread's last message. Like errno it belongs to the thread, so that a failure has a
 * message even when there is no context to hold one. */
const char *error_message(void);

/* Sets the message and evaluates to `status`. */
#define FAIL(status, ...) (error_format(__VA_ARGS__), (latune_status)(status))
#define FAIL_MEMORY() FAIL(LATUNE_ERROR_MEMORY, "out of host memory; free some or use less data")

/* Returns from the function if `call` fails. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    const latune_status try_status = (call);                                                       \
    if (try_status != LATUNE_OK) return try_status;                                                \
  } while (0)

/* Sets the function's `status`, and jumps to its `done` label if `call` fails. */
#define CHECK(call)                                                                                \
  do {                                                                                             \
    status = (call);                                                                               \
    if (status != LATUNE_OK) goto done;                                                            \
  } while (0)

/* For TRY and CHECK around an allocation. */
#define ALLOCATED(pointer) ((pointer) ? LATUNE_OK : FAIL_MEMORY())
