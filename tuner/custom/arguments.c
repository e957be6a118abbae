/* The arguments of a user's kernel. */
#include "tuner/custom/custom.h"

enum { ROLE_MASK = LATUNE_INOUT };

latune_status custom_check_arguments(const struct custom *custom, const struct launch *launch) {
  const struct function *function = launch->function;
  const char *name = custom->tunable.key.kernel;
  if (function->parameter_count != custom->argument_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s has %zu parameters, and %zu arguments were given", name,
                function->parameter_count, custom->argument_count);
  for (size_t i = 0; i < custom->argument_count; i++) {
    const bool by_value = custom->arguments[i].kind == LATUNE_VALUE;
    const size_t bytes = by_value ? custom->arguments[i].bytes : sizeof(void *);
    if (bytes != function->parameter_bytes[i])
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "parameter %zu of %s has %zu bytes, and its argument is %s of %zu", i + 1, name,
                  function->parameter_bytes[i], by_value ? "a value" : "a pointer", bytes);
  }
  return LATUNE_OK;
}

latune_status custom_bind(struct custom *custom, const latune_argument *arguments, size_t count) {
  struct tunable *tunable = &custom->tunable;
  if (count > MAX_PARAMETERS || (count && !arguments))
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the arguments are NULL, or more than the limit of %d",
                tunable->key.kernel, MAX_PARAMETERS);
  tunable->written_count = 0;
  tunable->footprint_bytes = 0;
  for (custom->argument_count = 0; custom->argument_count < count; custom->argument_count++) {
    const latune_argument *argument = &arguments[custom->argument_count];
    const unsigned kind = argument->kind, manner = kind & ~(unsigned)ROLE_MASK;
    if ((!argument->data && kind != LATUNE_IN) || (kind & LATUNE_OUT && !argument->bytes) ||
        manner > LATUNE_ANY_ORDER || manner & (manner - 1) || (manner && kind == manner))
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s: argument %zu is NULL, is empty, or has no such kind",
                  tunable->key.kernel, custom->argument_count + 1);
    custom->arguments[custom->argument_count] = *argument;
    if (kind != LATUNE_VALUE) tunable->footprint_bytes += (double)argument->bytes;
    if (!(kind & LATUNE_OUT)) continue;
    if (tunable->written_count == MAX_WRITTEN_BUFFERS)
      return FAIL(LATUNE_ERROR_ARGUMENT, "%s writes more than %d buffers, which is the limit",
                  tunable->key.kernel, MAX_WRITTEN_BUFFERS);
    tunable->written[tunable->written_count++] =
        (struct written_buffer){(void *)argument->data, argument->bytes, kind & LATUNE_IN,
                                manner == LATUNE_FLOATS    ? COMPARE_FLOATS
                                : manner == LATUNE_DOUBLES ? COMPARE_DOUBLES
                                : manner                   ? COMPARE_ANY_ORDER
                                                           : COMPARE_BITS};
  }
  return LATUNE_OK;
}
