/* The C++ runtime refuses to demangle a symbol of over 1,024 characters, which template libraries
 * pass with ease. The c++filt of binutils can be told to take any. */
#pragma once

#include "core/device/signature.h"

/* As signature_read, at any length. Where there is no c++filt, a long symbol stays as it is. */
latune_status long_signature_read(const char *symbol, struct signature *signature);
