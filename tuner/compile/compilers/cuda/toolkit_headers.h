/* The toolkit's headers that go with an NVRTC library. Another version's may not compile with it.
 */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Adds the real paths of the folders that hold them, which may be none. */
latune_status toolkit_header_folders(const char *nvrtc_path, struct words *folders);
