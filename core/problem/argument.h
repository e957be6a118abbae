/* Reading an argument from its description. */
#pragma once

#include "core/data/arguments.h"

struct scope;

/* Reads a description such as "int:512" or "out:float:SIZE_X:atol=1e-3". */
latune_status argument_parse(const char *description, struct argument *argument);

/* Works out `bytes`, a value's content and a tensor map's layout, from its expressions. */
latune_status argument_evaluate(struct argument *argument, const struct scope *scope);

/* Reads "LEAST..MOST", where either may be left out. */
latune_status domain_parse(const char *text, struct domain *domain);
