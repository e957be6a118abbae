/* Tests that write files: each runs in a new directory, with a new database. */
#pragma once

#include "tests/support/contexts.h"

int enter_scratch(void **state);
int leave_scratch(void **state);

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

/* Writes a file, and the directories above it. */
void write_file(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));
