/* Kernel Tuner's caches and T4 results. */
#pragma once

#include "formats/formats.h"

/* Makes the file's one run. Of a file that ends early it keeps the whole rows, as a partial run. */
text_importer import_json;
