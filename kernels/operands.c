#include "kernels/operands.h"

const char *operand_name(const struct operation *operation, int field, char letter[2]) {
  static const char *const stencil_names[] = {"out", "in", "x"};
  letter[0] = operation->fields[field], letter[1] = '\0';
  return operation->link_count ? stencil_names[field] : letter;
}

latune_status operand_mismatch(const struct operation_call *call, int model, int field,
                               const struct field_shape *expected) {
  static const char *const parities[] = {"even", "odd", "full"};
  const struct operation *operation = &operations[call->operation];
  const struct field_shape *a = &call->fields[model]->shape, *b = &call->fields[field]->shape;
  char volumes[2][VOLUME_TEXT_BYTES], letters[2][2];
  const char *what = "precision", *first = precision_name(a->precision),
             *second = precision_name(b->precision);
  const char *remedy =
      operation->flags & ACCUMULATES_IN_Z     ? "only z may differ, by being more precise"
      : operation->flags & HIGHER_Y_PRECISION ? "only y may differ, by being more precise"
                                              : "this mix is not offered; convert one with copy";
  if (!lattice_equal(expected->lattice, b->lattice)) {
    what = "lattice", remedy = "they must be the same";
    first = lattice_format(a->lattice, volumes[0]), second = lattice_format(b->lattice, volumes[1]);
  } else if (expected->spin != b->spin) {
    what = "spin", remedy = "they must be the same";
    first = spin_name(a->spin), second = spin_name(b->spin);
  } else if (expected->parity != b->parity) {
    what = "parity",
    remedy = expected->parity == a->parity ? "they must be the same" : "they must be opposite";
    first = parities[a->parity], second = parities[b->parity];
  }
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s: field %s has %s %s and field %s has %s; %s",
              operation->name, operand_name(operation, model, letters[0]), what, first,
              operand_name(operation, field, letters[1]), second, remedy);
}

latune_status sources_mismatch(const struct operation_call *call, int field) {
  const struct operation *operation = &operations[call->operation];
  const uint32_t first = call->fields[0]->sources;
  char letters[2][2];
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "%s: field %s has %u source%s and field %s has %u; they must be the same",
              operation->name, operand_name(operation, 0, letters[0]), first, first == 1 ? "" : "s",
              operand_name(operation, field, letters[1]), call->fields[field]->sources);
}
