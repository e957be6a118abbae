/* Gauge fields to and from host arrays, whose links include all their factors. */
#define REAL_BYTES 8
#include "kernels/fields/gauge.h"

#include "kernels/site/link.h"

/* Links are numbered 4 * site + mu within a parity. */
struct place {
  int mu, coordinate[4];
  uint32_t site;
  size_t host_offset;
  double factor; /* the link over what is stored */
};

static struct place locate(const struct latune_gauge *gauge, int parity, uint32_t link) {
  const struct gauge_shape *shape = &gauge->shape;
  struct place place = {.mu = (int)(link % 4), .site = link / 4, .factor = gauge->scales[link % 4]};
  place.host_offset =
      18 * (4 * lattice_locate(shape->lattice, parity, place.site, place.coordinate) + link % 4);
  const bool is_long = shape->kind == LATUNE_LONG_LINKS;
  const int t = place.coordinate[3];
  for (int crossing = shape->lattice.extent[3]; place.mu == 3 && crossing <= t + (is_long ? 3 : 1);
       crossing += shape->lattice.extent[3])
    place.factor *= gauge->boundary;
  if (is_long && shape->recon != 18 && place.mu < 3) {
    int exponent = t;
    for (int nu = 0; nu < place.mu; nu++) exponent += place.coordinate[nu];
    place.factor *= exponent % 2 ? -1 : 1;
  }
  return place;
}

/* Stores a link, and returns the error of reading it back; infinity if it is not finite. */
static double pack_link(const struct latune_gauge *gauge, const void *host,
                        latune_precision precision, struct place place, const struct records *to) {
  const struct gauge_shape *shape = &gauge->shape;
  link_matrix u;
  struct link l;
  double error = 0, size = 1;
  for (size_t i = 0; i < 9; i++)
    u.at[i / 3][i % 3] =
        make_cplx(host_read(host, precision, place.host_offset + 2 * i) / place.factor,
                  host_read(host, precision, place.host_offset + 2 * i + 1) / place.factor);
  store_link(to, shape->recon, (int)shape->precision, place.mu, place.site, &u);
  load_link(to, shape->recon, (int)shape->precision, place.mu, place.site, PATH_PLAIN, &l);
  link_matrix back = matrix_of(&l, shape->recon);
  for (int i = 0; i < 9; i++) {
    const double square = plus_square(0, minus(back.at[i / 3][i % 3], u.at[i / 3][i % 3]));
    error = isnan(square) ? INFINITY : MAX(error, square);
    if (shape->recon == 18) size = MAX(size, plus_square(0, u.at[i / 3][i % 3]));
  }
  return isinf(error) ? error : sqrt(error / size);
}

static latune_status pack_parity(const struct latune_gauge *gauge, const void *host,
                                 latune_precision precision, int parity, const struct records *to) {
  /* Real links are unitary only to about 2e-7, and 8 reals take a square root of that. */
  const double tolerance = gauge->shape.precision == LATUNE_HALF ? 2e-2 : 1e-3;
  const uint32_t links = 4 * lattice_half_volume(gauge->shape.lattice);
  uint32_t first_bad = links;
#pragma omp parallel for reduction(min : first_bad)
  for (uint32_t link = 0; link < links; link++)
    if (pack_link(gauge, host, precision, locate(gauge, parity, link), to) > tolerance)
      first_bad = MIN(first_bad, link);
  if (first_bad == links) return LATUNE_OK;
  const struct place place = locate(gauge, parity, first_bad);
  const int *at = place.coordinate;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the %c link at site (x, y, z, t) = (%d, %d, %d, %d) does not fit %d reals in %s "
              "precision (it errs by %.2g); %s",
              "xyzt"[place.mu], at[0], at[1], at[2], at[3], gauge -> shape.recon,
              precision_name(gauge->shape.precision), pack_link(gauge, host, precision, place, to),
              gauge->shape.recon == 18
                  ? "check that its numbers are finite"
                  : "check the anisotropy, time boundary and Naik coefficient, or use more reals");
}

/* Half precision holds any matrices by dividing the whole field by its largest number. */
static void scale_to_fit(struct latune_gauge *gauge, const void *host, latune_precision precision) {
  const size_t count = (size_t)lattice_half_volume(gauge->shape.lattice) * 2 * 4 * 18;
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (size_t i = 0; i < count; i++) {
    const double size = fabs(host_read(host, precision, i));
    if (size > largest && isfinite((float)size)) largest = size;
  }
  for (int mu = 0; mu < 4; mu++) gauge->scales[mu] = largest > 0 ? largest : 1;
}

latune_status gauge_upload(struct latune_gauge *gauge, const void *host,
                           latune_precision precision) {
  latune_status status;
  struct latune_gauge updated = *gauge;
  struct records mirrors[2] = {0};
  TRY(host_array_check(host, precision));
  if (gauge->shape.recon == 18 && gauge->shape.precision == LATUNE_HALF)
    scale_to_fit(&updated, host, precision);
  for (int parity = 0; parity < 2; parity++) {
    CHECK(storage_mirror(&gauge->parities[parity], &mirrors[parity]));
    CHECK(pack_parity(&updated, host, precision, parity, &mirrors[parity]));
  }
  *gauge = updated;
  for (int parity = 0; parity < 2; parity++)
    CHECK(device_copy_now(gauge->device, gauge->parities[parity].records.data, mirrors[parity].data,
                          gauge->parities[parity].bytes));
done:
  free(mirrors[0].data);
  free(mirrors[1].data);
  return status;
}

static void unpack_link(const struct gauge_shape *shape, const struct records *from,
                        struct place place, void *host, latune_precision precision) {
  struct link l;
  load_link(from, shape->recon, (int)shape->precision, place.mu, place.site, PATH_PLAIN, &l);
  const link_matrix u = matrix_of(&l, shape->recon);
  for (size_t i = 0; i < 9; i++) {
    host_write(host, precision, place.host_offset + 2 * i, place.factor * u.at[i / 3][i % 3].re);
    host_write(host, precision, place.host_offset + 2 * i + 1,
               place.factor * u.at[i / 3][i % 3].im);
  }
}

latune_status gauge_download(const struct latune_gauge *gauge, void *host,
                             latune_precision precision) {
  latune_status status;
  const uint32_t links = 4 * lattice_half_volume(gauge->shape.lattice);
  struct records mirror;
  TRY(host_array_check(host, precision));
  TRY(storage_mirror(&gauge->parities[0], &mirror));
  for (int parity = 0; parity < 2; parity++) {
    CHECK(device_copy_now(gauge->device, mirror.data, gauge->parities[parity].records.data,
                          gauge->parities[parity].bytes));
#pragma omp parallel for
    for (uint32_t link = 0; link < links; link++)
      unpack_link(&gauge->shape, &mirror, locate(gauge, parity, link), host, precision);
  }
done:
  free(mirror.data);
  return status;
}
