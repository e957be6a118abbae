/* The way of every call of a stencil on a split lattice. */
#pragma once

#include "api/context.h"

/* Collective, as in api/ranks.h. Unless it `launches`, it only plans. */
latune_status split_stencil(latune_context *context, const struct operation_call *call,
                            bool launches);
