/* Finding one's way in preprocessed C. */
#pragma once

#include "core/base/text.h"

/* Gives the start of the next token. A literal is one token, so that its brackets do not count. */
const char *next_token(const char *at);

/* From an opening bracket to the token after its closing one. */
const char *skip_brackets(const char *at);

bool is_token(const char *at, const char *word);

/* Gives the opening parenthesis of the function's definition, or NULL. */
const char *find_definition(const char *source, const char *name);

/* These give the start of a parameter in the list that such a parenthesis opens, or NULL. */
const char *first_parameter(const char *list);
const char *next_parameter(const char *start);

/* Gives the comma or parenthesis after a parameter. */
const char *parameter_end(const char *start);
