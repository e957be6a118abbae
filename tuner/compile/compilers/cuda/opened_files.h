/* Which files NVRTC reads. It has no option that lists them, but it opens each one, and each place
 * where it looks for one, with fopen. The worker defines that function, and so sees them all. */
#pragma once

/* From now on this thread's attempts to open a file for reading are reported; with NULL, no more.
 */
typedef void open_observer(void *context, const char *path);
void observe_opening(open_observer *observer, void *context);
