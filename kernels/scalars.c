#include "kernels/scalars.h"

#include "kernels/operands.h"

_Static_assert(MAX_TERMS == COUNT_OF(((latune_scalar *)NULL)->times), "the terms all fit");

static int scalar_count(const struct operation_call *call) {
  return (int)strlen(operations[call->operation].scalars);
}

/* The terms of all scalars are numbered in a row. */
enum { TERMS_OF_A_SCALAR = 2 * MAX_TERMS };

static const latune_term *term_at(const struct operation_call *call, int index) {
  const latune_scalar *scalar = &call->given[index / TERMS_OF_A_SCALAR];
  return &(index / MAX_TERMS % 2 ? scalar->over : scalar->times)[index % MAX_TERMS];
}

static size_t term_bytes(const struct operation_call *call, const latune_term *term) {
  return ((call->fields[0]->sources - 1) * (size_t)term->stride + 1 + (term->is_complex != 0)) *
         sizeof *term->values;
}

bool scalars_have_terms(const struct operation_call *call) {
  for (int i = 0; i < scalar_count(call) * TERMS_OF_A_SCALAR; i++)
    if (term_at(call, i)->values) return true;
  return false;
}

static const char *fault_of(const struct operation_call *call, const latune_term *term) {
  const struct operation *operation = &operations[call->operation];
  if (term->stride < 0) return "has a negative stride";
  if (term->is_complex && term->stride == 1 && call->fields[0]->sources > 1)
    return "is complex, and its stride counts doubles, so it must be 2 or more";
  if ((uintptr_t)term->values % sizeof *term->values) return "is not aligned to 8 bytes";
  const struct storage sums = {.records.data = (void *)call->device_result,
                               .bytes = call->fields[0]->sources * (size_t)operation->sums *
                                        sizeof *call->device_result};
  if (call->device_result && storage_overlaps(&sums, term->values, term_bytes(call, term)))
    return "shares memory with the sums; give them another place";
  return NULL;
}

latune_status scalars_check(const struct operation_call *call) {
  for (int i = 0; i < scalar_count(call) * TERMS_OF_A_SCALAR; i++) {
    const char *fault = term_at(call, i)->values ? fault_of(call, term_at(call, i)) : NULL;
    if (fault)
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s: a term of scalar %c %s",
                  operations[call->operation].name, 'a' + i / TERMS_OF_A_SCALAR, fault);
  }
  return LATUNE_OK;
}

latune_status scalars_check_memory(struct device *device, const struct operation_call *call) {
  for (int i = 0; i < scalar_count(call) * TERMS_OF_A_SCALAR; i++) {
    const latune_term *term = term_at(call, i);
    if (term->values &&
        device->backend->check_memory(device, term->values, term_bytes(call, term)) != LATUNE_OK)
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s: a term of scalar %c: %s",
                  operations[call->operation].name, 'a' + i / TERMS_OF_A_SCALAR, error_message());
  }
  return LATUNE_OK;
}

static struct scalar_term packed_term(const latune_term *term) {
  return (struct scalar_term){term->values, (uint32_t)term->stride, term->is_complex != 0};
}

void scalars_pack(const struct operation_call *call, struct batch_arguments *packed) {
  for (int i = 0; i < scalar_count(call); i++) {
    const latune_scalar scalar =
        call->given ? call->given[i]
                    : (latune_scalar){.factor = {call->scalars[i][0], call->scalars[i][1]}};
    for (int term = 0; term < MAX_TERMS; term++) {
      packed->times[i][term] = packed_term(&scalar.times[term]);
      packed->over[i][term] = packed_term(&scalar.over[term]);
    }
    for (uint32_t source = 0; source < packed->sources; source++) {
      const latune_complex factor = scalar.factors ? scalar.factors[source] : scalar.factor;
      packed->factors[source][i][0] = factor.re, packed->factors[source][i][1] = factor.im;
    }
  }
}
