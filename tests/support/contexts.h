/* Contexts of the public interface, on the test's device, with a database of their own. */
#pragma once

#include "latune/latune.h"
#include "tests/support/support.h"

extern char test_database[64];
extern int warning_count;
extern char last_warning[ERROR_MESSAGE_BYTES];

/* A cmocka set-up and tear-down: the database's path is new for each test. */
int new_database(void **state);
int remove_database(void **state);

#define DATABASE_TEST(test) cmocka_unit_test_setup_teardown(test, new_database, remove_database)

latune_context *open_context(latune_policy policy);
latune_info info_of(latune_context *context);

/* A random Wilson field in single precision on the even sites of extent^4. */
latune_field *random_field(latune_context *context, int extent, uint64_t seed);

/* Runs SQL on the database behind latune's back, and returns the last value that it gave. */
int64_t run_sql(const char *sql);
