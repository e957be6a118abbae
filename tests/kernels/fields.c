#include "core/portable/random.h"
#include "tests/support/support.h"

#define VOLUME "6x4x2x4"
enum { SITES = 6 * 4 * 2 * 4, REALS = SITES * 24 };

static double host[REALS], back[REALS];

static void fill_host(void) {
  uint64_t random = 5;
  for (size_t i = 0; i < REALS; i++) host[i] = random_signed(&random);
}

static void fields_come_back_to_within_their_precision(void **state) {
  (void)state;
  const double tolerances[] = {0, 6e-8, 1.6e-5};
  fill_host();
  for (int i = 0; i < 3 * 2 * 3 * 2; i++) {
    const struct field_shape shape = {test_lattice(VOLUME), all_precisions[i % 3],
                                      i / 3 % 2 ? LATUNE_WILSON : LATUNE_STAGGERED,
                                      (latune_parity)(i / 6 % 3), i / 18 ? 20 : 0};
    struct latune_field *field;
    assert_ok(field_create(device, &shape, 1, NULL, &field));
    assert_ok(field_upload(field, lexical_doubles(host)));
    assert_ok(field_download(field, lexical_doubles(back)));
    for (int r = 0; r < SITES * field_blocks(&shape) * field_values(&shape); r++)
      assert_near(back[r], host[r], tolerances[i % 3]);
    field_destroy(field);
  }
}

static void the_halves_of_a_full_field_are_its_even_and_odd_sites(void **state) {
  (void)state;
  struct latune_field *field = test_field(VOLUME, LATUNE_SINGLE, LATUNE_STAGGERED, LATUNE_FULL);
  static float numbered[SITES][6], half[SITES / 2][6];
  for (int site = 0; site < SITES; site++) numbered[site][5] = (float)site;
  assert_ok(
      field_upload(field, (struct caller_array){numbered, LATUNE_SINGLE, LATUNE_ORDER_LEXICAL}));
  for (int parity = 0; parity < 2; parity++) {
    assert_ok(field_download(&field->halves[parity],
                             (struct caller_array){half, LATUNE_SINGLE, LATUNE_ORDER_LEXICAL}));
    for (int site = 0; site < SITES; site++)
      if ((site % 6 + site / 6 % 4 + site / 24 % 2 + site / 48) % 2 == parity)
        assert_near(half[site / 2][5], site, 0);
  }
  field_destroy(field);
}

static void half_is_fixed_point_with_a_norm_in_the_documented_layout(void **state) {
  (void)state;
  enum { STRIDE = SITES / 2 };
  struct latune_field *field = test_field(VOLUME, LATUNE_HALF, LATUNE_WILSON, LATUNE_EVEN);
  static struct {
    int16_t vectors[3][STRIDE][8];
    float norms[STRIDE];
  } stored;
  fill_host();
  assert_ok(field_upload(field, lexical_doubles(host)));
  assert_int_equal(field->storage.bytes, sizeof stored);
  assert_ok(device_copy_now(device, &stored, field->storage.records.data, sizeof stored));
  for (int site = 0; site < STRIDE; site++) {
    double norm = 0;
    for (int r = 0; r < 24; r++) norm = fmax(norm, fabs(host[site * 24 + r]));
    assert_near(stored.norms[site], (float)norm, 0);
    for (int r = 0; r < 24; r++) {
      const int16_t value = stored.vectors[r / 8][site][r % 8];
      assert_near(value, 32767 * host[site * 24 + r] / norm, 0.51);
    }
  }
  const uint64_t first = field_checksum(field);
  assert_ok(field_download(field, lexical_doubles(back)));
  assert_ok(field_upload(field, lexical_doubles(back)));
  assert_true(field_checksum(field) == first);
  field_destroy(field);
}

static void half_keeps_zeros_extremes_and_what_is_not_finite(void **state) {
  (void)state;
  struct latune_field *field = test_field(VOLUME, LATUNE_HALF, LATUNE_STAGGERED, LATUNE_EVEN);
  double sites[SITES / 2][6] = {
      {0}, {1, NAN, 2}, {1, -INFINITY, 2}, {3e38, -1e38}, {2e-38, -1e-38}};
  assert_ok(field_upload(field, lexical_doubles(sites)));
  assert_ok(field_download(field, lexical_doubles(sites)));
  for (int r = 0; r < 6; r++) assert_near(sites[0][r], 0, 0);
  assert_false(isfinite(sites[1][1]) || isfinite(sites[2][1]));
  assert_near(sites[3][1], -1e38, 1e34);
  assert_near(sites[4][1], -1e-38, 1e-42);
  field_destroy(field);
}

static void a_seed_gives_the_same_numbers_in_any_precision(void **state) {
  (void)state;
  struct latune_field *wide = test_field(VOLUME, LATUNE_DOUBLE, LATUNE_WILSON, LATUNE_FULL);
  struct latune_field *narrow = test_field(VOLUME, LATUNE_HALF, LATUNE_WILSON, LATUNE_FULL);
  double mean = 0, square = 0;
  assert_ok(field_randomize(wide, 11));
  for (int parity = 0; parity < 2; parity++)
    assert_ok(field_randomize(&narrow->halves[parity], 11));
  assert_ok(field_download(wide, lexical_doubles(host)));
  assert_ok(field_download(narrow, lexical_doubles(back)));
  for (size_t r = 0; r < REALS; r++) {
    assert_near(back[r], host[r], 1.6e-5);
    mean += host[r] / REALS, square += host[r] * host[r] / REALS;
  }
  assert_near(mean, 0, 0.03);
  assert_near(square, 1.0 / 3, 0.02);
  const uint64_t first = field_checksum(wide);
  assert_ok(field_randomize(wide, 12));
  assert_true(field_checksum(wide) != first);
  field_destroy(wide);
  field_destroy(narrow);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fields_come_back_to_within_their_precision),
      cmocka_unit_test(the_halves_of_a_full_field_are_its_even_and_odd_sites),
      cmocka_unit_test(half_is_fixed_point_with_a_norm_in_the_documented_layout),
      cmocka_unit_test(half_keeps_zeros_extremes_and_what_is_not_finite),
      cmocka_unit_test(a_seed_gives_the_same_numbers_in_any_precision)};
  return RUN_ON_DEVICE(tests);
}
