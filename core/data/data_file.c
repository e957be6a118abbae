#include "core/data/data_file.h"

#include "core/base/files.h"
#include "core/base/words.h"

enum { LONGEST_HEADER = 4096 };

/* NumPy's letter for each element type. It has none for bfloat16 and the 8-bit reals, which it
 * saves as bytes. */
static const char kinds[] = "ubiiuiuiufVffVVf";

/* The text after `'key':` in the header, which is a Python dictionary. */
static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key);
  return found ? found + strlen(key) + strspn(found + strlen(key), "': ") : "";
}

/* Whether one of NumPy's types, such as <f4, is made of such elements. A complex is two reals. */
static bool type_fits(const char *type, enum element_type element) {
  if (!type[0] || !strchr("<|=", type[0]) || !type[1]) return false;
  const bool is_whole = !element_is_real(element) && element != ELEMENT_BOOL,
             is_complex = type[1] == 'c';
  return ((is_complex ? 'f' : type[1]) == kinds[element] || (is_whole && strchr("iu", type[1]))) &&
         strtoul(type + 2, NULL, 10) == (is_complex ? 2 : 1) * element_bytes(element);
}

static latune_status refuse_type(const char *path, const char *type, enum element_type element) {
  const bool is_complex = *type && type[1] == 'c';
  error_format("%s holds NumPy's type '%.*s', and the buffer %s; ", path,
               (int)MIN(strcspn(type, "'"), 20), type, element_name(element));
  if (is_complex && kinds[element] == 'f' && element != ELEMENT_HALF)
    return FAIL(LATUNE_ERROR_FILE, "%sconvert it with astype('<c%zu')", error_message(),
                2 * element_bytes(element));
  return FAIL(LATUNE_ERROR_FILE, "%sconvert %s with astype", error_message(),
              is_complex ? "numpy.stack([z.real, z.imag], -1)" : "it");
}

/* A structured type is a list of fields, such as [('x', '<f4'), ('y', '<f4')]. Of its strings,
 * those that start with a byte order are types. */
static latune_status check_type(const char *path, const char *type, enum element_type element) {
  if (*type != '[') return type_fits(type, element) ? LATUNE_OK : refuse_type(path, type, element);
  const char *end = type + length_outside_brackets(type, ',');
  for (const char *at = type; (at = strchr(at, '\'')) && ++at < end;)
    if (strchr("<>|=", *at) && !type_fits(at, element)) return refuse_type(path, at, element);
  return LATUNE_OK;
}

static latune_status check_header(const char *path, const char *header, enum element_type element) {
  const char *shape = value_of(header, "'shape'");
  TRY(check_type(path, value_of(header, "'descr'"), element));
  const char *comma = strchr(shape, ',');
  if (text_starts_with(value_of(header, "'fortran_order'"), "True") && comma && comma[1] != ')')
    return FAIL(LATUNE_ERROR_FILE,
                "%s is in Fortran order; save numpy.ascontiguousarray of it, or its ravel('F')",
                path);
  return LATUNE_OK;
}

/* Gives the length of the .npy header at the start of `data`; 0 if there is none. */
static latune_status read_header(const char *path, const unsigned char *data, size_t bytes,
                                 enum element_type element, size_t *length) {
  char header[LONGEST_HEADER];
  *length = 0;
  if (bytes < 12 || memcmp(data, "\x93NUMPY", 6) != 0) return LATUNE_OK;
  const size_t start = data[6] == 1 ? 10 : 12, own = data[8] + 256U * data[9];
  if ((start == 12 && (data[10] || data[11])) || own >= sizeof header || start + own > bytes)
    return FAIL(LATUNE_ERROR_FILE, "%s has a .npy header that is cut short or too long", path);
  snprintf(header, sizeof header, "%.*s", (int)own, data + start);
  *length = start + own;
  return check_header(path, header, element);
}

latune_status data_file_read(const char *path, enum element_type element, char *to, size_t bytes) {
  latune_status status;
  char *data;
  size_t whole, header;
  TRY(file_read(path, MAX(2 * bytes + LONGEST_HEADER, 1 << 20), &data, &whole));
  CHECK(read_header(path, (unsigned char *)data, whole, element, &header));
  if (whole - header != bytes)
    CHECK(FAIL(LATUNE_ERROR_FILE,
               "%s has %zu bytes, and the buffer %zu; it is read as raw or .npy data", path,
               whole - header, bytes));
  memcpy(to, data + header, bytes);
done:
  free(data);
  return status;
}
