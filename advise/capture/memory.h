/* A captured region's memory, put together from its pieces. */
#pragma once

#include "advise/capture/capture.h"

/* Reads a region's item of a capture's event, and finds the part that the launch changed. Whatever
 * the result, region_close must follow. */
latune_status region_open(const char *directory, struct json_object *item,
                          struct captured_region *region);
void region_close(struct captured_region *region);

/* Lists the pointers that lie in a capture's regions, once all of those are open. */
latune_status capture_find_links(struct capture *capture);
