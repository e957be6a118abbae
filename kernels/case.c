#include "kernels/case.h"

#include "core/types/objective.h"

#include <stdio.h>

const char *const part_names[STENCIL_PARTS] = {"whole", "pack", "interior", "boundary"};

struct field_shape case_field_shape(const struct operation_case *c, int field) {
  return (struct field_shape){
      .lattice = c->lattice,
      .precision = field == accumulator_of(case_operation(c)) ? c->y_precision : c->precision,
      .spin = c->spin,
      .parity = c->full ? LATUNE_FULL : LATUNE_EVEN};
}

latune_status case_key(const struct operation_case *c, const char *device, bool cold,
                       const char *objective, struct key *key) {
  char volume[VOLUME_TEXT_BYTES], recon[4], sources[4], label[OBJECTIVE_LABEL_BYTES], *variant;
  snprintf(recon, sizeof recon, "%d", c->recon);
  snprintf(sources, sizeof sources, "%u", case_sources(c));
  struct variant_pair pairs[] = {
      {"spin", spin_name(c->spin)},
      {"parity", c->full ? "full" : "one"},
      {"y_precision", c->y_precision == c->precision ? NULL : precision_name(c->y_precision)},
      {"recon", c->recon ? recon : NULL},
      {"dagger", c->dagger ? "1" : "0"},
      {"fused", c->fused ? "1" : "0"},
      {"sources", sources},
      {"scalars", c->device_scalars ? "device" : "host"},
      {"split", split_names[c->split]},
      {"part", part_names[c->part]},
      {OBJECTIVE_PAIR, objective_label(objective, label)},
      {"cache", cold ? "cold" : "hot"}};
  TRY(variant_make(pairs, COUNT_OF(pairs), CASE_DEFAULTS, &variant));
  const latune_status status =
      key_make(device, case_operation(c)->name, lattice_format(c->lattice, volume),
               precision_name(c->precision), variant, key);
  free(variant);
  return status;
}
