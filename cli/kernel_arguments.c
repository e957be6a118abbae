#include "cli/kernel_arguments.h"

#include "core/files.h"
#include "core/site/random.h"
#include "core/storage.h"

#include <limits.h>

static const struct type {
  const char *name;
  size_t bytes;
  unsigned manner; /* 0 for integers */
  long long least, most;
} types[] = {{"float", 4, LATUNE_FLOATS, 0, 0},    {"double", 8, LATUNE_DOUBLES, 0, 0},
             {"int", 4, 0, INT_MIN, INT_MAX},      {"uint", 4, 0, 0, UINT_MAX},
             {"long", 8, 0, LLONG_MIN, LLONG_MAX}, {"ulong", 8, 0, 0, LLONG_MAX},
             {"short", 2, 0, SHRT_MIN, USHRT_MAX}, {"char", 1, 0, SCHAR_MIN, UCHAR_MAX}};

/* Outputs start as zeros and are restored like inputs, so a histogram or a counter needs no more.
 */
static const struct {
  const char *name;
  unsigned kind;
  bool random;
} roles[] = {{"in", LATUNE_IN, true},
             {"out", LATUNE_INOUT, false},
             {"inout", LATUNE_INOUT, true},
             {"append", LATUNE_INOUT | LATUNE_ANY_ORDER, false}};

static void store(const struct type *type, char *array, size_t index, double real,
                  long long integer) {
  if (type->manner)
    host_write(array, (latune_precision)type->bytes, index, real);
  else
    memcpy(array + index * type->bytes, &integer, type->bytes); /* its low bytes come first */
}

static latune_status read_value(const struct type *type, const char *text, uint64_t *value) {
  long long integer = 0;
  double real = 0;
  TRY(type->manner ? parse_number(text, type->name, -INFINITY, &real)
                   : parse_integer(text, type->name, type->least, type->most, &integer));
  union {
    double aligned;
    char bytes[sizeof(double)];
  } stored = {0};
  store(type, stored.bytes, 0, real, integer);
  memcpy(value, stored.bytes, sizeof *value);
  return LATUNE_OK;
}

/* `source` is NULL, "below=N" or a raw file. */
static latune_status host_content(const struct type *type, size_t count, bool random,
                                  const char *source, uint64_t seed, char **host) {
  long long below = type->manner ? 1 : 256;
  size_t bytes;
  if (source && strncmp(source, "below=", strlen("below=")) != 0) {
    TRY(file_read(source, MAX(count * type->bytes, 1 << 20), host, &bytes));
    return bytes == count * type->bytes
               ? LATUNE_OK
               : FAIL(LATUNE_ERROR_FILE, "%s has %zu bytes, and the buffer %zu", source, bytes,
                      count * type->bytes);
  }
  if (source) TRY(parse_integer(source + strlen("below="), "below", 1, LLONG_MAX, &below));
  TRY(NEW(*host, count * type->bytes));
  for (size_t i = 0; (random || source) && i < count; i++) {
    const double value = random_unit(&seed) * (double)below;
    store(type, *host, i, (float)value < (float)below ? value : 0, (long long)value);
  }
  return LATUNE_OK;
}

static latune_status add_buffer(struct argument_list *list, const char *role_name, char *rest,
                                uint64_t seed) {
  latune_status status;
  const char *type_name = strsep(&rest, ":"), *count_text = strsep(&rest, ":");
  size_t role, type;
  long long count;
  char *host = NULL;
  void *memory;
  TRY(name_find(NAME_TABLE(roles), "buffer role", role_name, &role));
  TRY(name_find(NAME_TABLE(types), "type", type_name, &type));
  TRY(parse_integer(count_text, "the count", 1, 1LL << 40, &count));
  const size_t bytes = (size_t)count * types[type].bytes;
  const unsigned kind = roles[role].kind;
  TRY(list->device->backend->allocate(list->device, bytes, &memory));
  list->items[list->count++] =
      (latune_argument){memory, bytes, kind == LATUNE_INOUT ? kind | types[type].manner : kind};
  CHECK(host_content(&types[type], (size_t)count, roles[role].random, rest, seed, &host));
  CHECK(device_copy_now(list->device, memory, host, bytes));
done:
  free(host);
  return status;
}

static latune_status add_argument(struct argument_list *list, char *spec, uint64_t seed) {
  const char *first = strsep(&spec, ":");
  size_t type;
  if (!spec)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "write TYPE:VALUE, or in, out, inout or append and then :TYPE:COUNT");
  if (list->count == MAX_PARAMETERS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d arguments, which is the limit",
                MAX_PARAMETERS);
  if (strchr(spec, ':')) return add_buffer(list, first, spec, seed);
  TRY(name_find(NAME_TABLE(types), "type", first, &type));
  list->items[list->count] =
      (latune_argument){&list->values[list->count], types[type].bytes, LATUNE_VALUE};
  return read_value(&types[type], spec, &list->values[list->count++]);
}

latune_status argument_list_create(struct device *device, const struct words *specs, uint64_t seed,
                                   struct argument_list *list) {
  *list = (struct argument_list){.device = device};
  for (size_t i = 0; i < specs->count; i++) {
    char *copy = strdup(specs->items[i]);
    TRY(ALLOCATED(copy));
    const latune_status status = add_argument(list, copy, random_stream(seed, i));
    free(copy);
    if (status != LATUNE_OK)
      return FAIL(status, "--arg %.200s: %s", specs->items[i], error_message());
  }
  return LATUNE_OK;
}

void argument_list_free(struct argument_list *list) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].kind != LATUNE_VALUE)
      list->device->backend->release(list->device, (void *)list->items[i].data);
}
