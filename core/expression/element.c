#include "core/expression/element.h"

#include "core/base/parsing.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

/* Each type's own name stands at its own index, and other spellings follow. */
static const struct spelling {
  const char *name;
  enum element_type element;
} spellings[] = {{"uchar", ELEMENT_BYTE},        {"bool", ELEMENT_BOOL},
                 {"char", ELEMENT_CHAR},         {"short", ELEMENT_SHORT},
                 {"ushort", ELEMENT_USHORT},     {"int", ELEMENT_INT},
                 {"uint", ELEMENT_UINT},         {"long", ELEMENT_LONG},
                 {"ulong", ELEMENT_ULONG},       {"half", ELEMENT_HALF},
                 {"bfloat16", ELEMENT_BFLOAT16}, {"float", ELEMENT_FLOAT},
                 {"double", ELEMENT_DOUBLE},     {"float8_e4m3", ELEMENT_E4M3},
                 {"float8_e5m2", ELEMENT_E5M2},  {"longdouble", ELEMENT_LONG_DOUBLE},
                 {"int8", ELEMENT_CHAR},         {"uint8", ELEMENT_BYTE},
                 {"byte", ELEMENT_BYTE},         {"int16", ELEMENT_SHORT},
                 {"uint16", ELEMENT_USHORT},     {"int32", ELEMENT_INT},
                 {"uint32", ELEMENT_UINT},       {"unsigned", ELEMENT_UINT},
                 {"int64", ELEMENT_LONG},        {"uint64", ELEMENT_ULONG},
                 {"size_t", ELEMENT_ULONG},      {"float16", ELEMENT_HALF},
                 {"bf16", ELEMENT_BFLOAT16},     {"float32", ELEMENT_FLOAT},
                 {"float64", ELEMENT_DOUBLE}};

/* `char` and `short` take the unsigned values of their size too. */
static const struct {
  size_t bytes;
  int64_t least, most;
} facts[] = {{1, 0, UCHAR_MAX},
             {1, 0, 1},
             {1, SCHAR_MIN, UCHAR_MAX},
             {2, SHRT_MIN, USHRT_MAX},
             {2, 0, USHRT_MAX},
             {4, INT32_MIN, INT32_MAX},
             {4, 0, UINT32_MAX},
             {8, INT64_MIN, INT64_MAX},
             {8, 0, INT64_MAX},
             {.bytes = 2},
             {.bytes = 2},
             {.bytes = 4},
             {.bytes = 8},
             {.bytes = 1},
             {.bytes = 1},
             {.bytes = 16}};

size_t element_bytes(enum element_type element) { return facts[element].bytes; }

const char *element_name(enum element_type element) { return spellings[element].name; }

const char *element_spell(enum element_type element, size_t lanes, char text[32]) {
  static const char *const sized[] = {"uint8", "bool",   "int8",  "int16", "uint16",
                                      "int32", "uint32", "int64", "uint64"};
  const bool by_size = !element_is_real(element) && (lanes == 1 || lanes > 4);
  snprintf(text, 32, "%s%.0zu", by_size ? sized[element] : element_name(element),
           lanes > 1 ? lanes : 0);
  return text;
}

latune_status element_parse(const char *name, enum element_type *element, size_t *lanes) {
  static const char *const lengths[] = {"", "2", "3", "4", "8", "16"};
  size_t row;
  for (size_t i = 0; i < COUNT_OF(lengths); i++)
    for (row = 0; row < COUNT_OF(spellings); row++) {
      const size_t stem = strlen(spellings[row].name);
      if (strncasecmp(name, spellings[row].name, stem) != 0 || strcmp(name + stem, lengths[i]) != 0)
        continue;
      *element = spellings[row].element;
      *lanes = i ? strtoul(lengths[i], NULL, 10) : 1;
      return LATUNE_OK;
    }
  name_find(NAME_TABLE(spellings), "type", name, &row); /* for its message */
  return LATUNE_ERROR_ARGUMENT;
}

latune_status element_write_value(void *array, enum element_type element, size_t index,
                                  struct value number) {
  int64_t value = 0;
  if (element == ELEMENT_ULONG && value_is_whole(number) && number.integer >> 63 == 1) {
    memcpy((uint64_t *)array + index, &(uint64_t){(uint64_t)number.integer}, sizeof(uint64_t));
    return LATUNE_OK;
  }
  if (!element_is_real(element)) TRY(value_integer(number, &value));
  if (element_is_real(element))
    element_write(array, (int)element, index, value_real(number));
  else if (value >= facts[element].least && value <= facts[element].most)
    memcpy((char *)array + index * facts[element].bytes, &value, facts[element].bytes);
  else
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s %lld is not valid; give a whole number from %lld to %lld",
                element_name(element), (long long)value, (long long)facts[element].least,
                (long long)facts[element].most);
  return LATUNE_OK;
}
