/* What the signals that end a command do, so that none of them leaves a temporary file. */
#pragma once

#include "core/base/progress.h"

/* Makes them delete the temporary files and end the process. One that is ignored stays so. A file
 * that passes its size limit becomes an error of the write. */
void signals_install(void);

/* Makes the first SIGINT or SIGTERM only ask for a stop; a second one ends the process. */
void signals_ask_to_stop(void);

/* Makes all of them only ask for a stop until signals_resume, where one that came ends the process.
 */
void signals_defer(void);
void signals_resume(void);

bool signals_want_stop(void);

/* The opposite, for a struct progress. */
progress_callback signals_allow_going_on;
