#include "core/types/launch_space.h"
#include "core/types/space_json.h"
#include "tests/support/support.h"

static void volumes_have_three_spellings_and_one_stored_form(void **state) {
  (void)state;
  const char *const spellings[][2] = {{"32x32x32x64", "32x32x32x64"},
                                      {"32^3x64", "32x32x32x64"},
                                      {"32^4", "32x32x32x32"},
                                      {"6X4X10X8", "6x4x10x8"},
                                      {"2x4^2x6", "2x4x4x6"}};
  char text[VOLUME_TEXT_BYTES];
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    assert_string_equal(lattice_format(test_lattice(spellings[i][0]), text), spellings[i][1]);
}

static void bad_volumes_name_their_fault(void **state) {
  (void)state;
  const char *const faults[][2] = {{"15^4", "odd"},
                                   {"8x8x0x8", "z extent is not positive"},
                                   {"99999999999999999999^4", "too large"},
                                   {"256^4", "too large"},
                                   {"8^3", "four extents"},
                                   {"8^5", "four extents"},
                                   {"8^4x", "four extents"},
                                   {"-8^4", "four extents"},
                                   {"", "four extents"}};
  struct lattice lattice;
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    assert_fails(lattice_parse(faults[i][0], &lattice), LATUNE_ERROR_ARGUMENT, faults[i][1]);
}

static void variants_are_sorted_and_omit_defaults(void **state) {
  (void)state;
  struct variant_pair pairs[] = {
      {"spin", "staggered"}, {"recon", "12"}, {"cache", "cold"}, {"y_precision", NULL}};
  char *variant;
  assert_ok(variant_make(pairs, COUNT_OF(pairs), CASE_DEFAULTS, &variant));
  assert_string_equal(variant, "cache=cold,spin=staggered");
  assert_true(variant_has(variant, CASE_DEFAULTS, "SPIN", "Staggered"));
  assert_true(variant_has(variant, CASE_DEFAULTS, "recon", "12"));
  assert_false(variant_has(variant, CASE_DEFAULTS, "spin", "wilson"));
  assert_false(variant_has(variant, CASE_DEFAULTS, "cache", "col"));
  free(variant);
}

static void rule_lists_take_ranges_and_words(void **state) {
  (void)state;
  struct launch_choices choices = {0};
  assert_ok(launch_choices_parse(&choices, KNOB_BLOCK, "64:256:96, 1024"));
  assert_int_equal(choices.rules[KNOB_BLOCK].count, 4);
  assert_memory_equal(choices.rules[KNOB_BLOCK].values, ((int[]){64, 160, 256, 1024}),
                      4 * sizeof(int));
  assert_ok(launch_choices_parse(&choices, KNOB_GRID, "Cover"));
  assert_int_equal(choices.rules[KNOB_GRID].values[0], GRID_COVER);
  assert_fails(launch_choices_parse(&choices, KNOB_BLOCK, "48"), LATUNE_ERROR_ARGUMENT,
               "multiples of 32");
  assert_fails(launch_choices_parse(&choices, KNOB_BLOCK, "32:64:0"), LATUNE_ERROR_ARGUMENT,
               "whole number");
  assert_fails(launch_choices_parse(&choices, KNOB_SHARED, "4:2"), LATUNE_ERROR_ARGUMENT, "empty");
}

static void parameters_round_trip_whatever_their_order(void **state) {
  (void)state;
  struct space space = {0};
  size_t first, second;
  char *params;
  assert_ok(space_add_knob(&space, "tile \"x\"", KNOB_USER));
  assert_ok(space_add_knob(&space, "block", KNOB_BLOCK));
  assert_ok(space_adopt(&space, "{\"tile \\\"x\\\"\": \"a/b\", \"block\": 64}", &first));
  assert_ok(space_params(&space, first, &params));
  assert_string_equal(params, "{\"block\":64,\"tile \\\"x\\\"\":\"a/b\"}");
  assert_ok(space_adopt(&space, params, &second));
  assert_int_equal(second, first);
  assert_fails(space_adopt(&space, "{\"block\":64}", &second), LATUNE_ERROR_ARGUMENT,
               "other knobs");
  free(params);
  space_free(&space);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(volumes_have_three_spellings_and_one_stored_form),
      cmocka_unit_test(bad_volumes_name_their_fault),
      cmocka_unit_test(variants_are_sorted_and_omit_defaults),
      cmocka_unit_test(rule_lists_take_ranges_and_words),
      cmocka_unit_test(parameters_round_trip_whatever_their_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
