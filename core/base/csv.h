/* Writing CSV that a spreadsheet shows and does not run. */
#pragma once

#include <stdio.h>

/* Each writes one field and then `end`, a comma or a newline. Text that would start a formula gets
 * an apostrophe before it; NaN is an empty field. */
void csv_text(FILE *file, const char *text, char end);
void csv_number(FILE *file, double value, char end);
