#include "advise/ptx/origins.h"

/* A slot of the table of all that instructions write to. */
struct named_value {
  struct span name;
  origin_set origins;
  size_t definitions;
  struct span copied; /* the name that its latest definition copies, or adds a number to */
  long long added;
};

struct flow {
  const struct ptx_function *function;
  const struct ptx_arguments *arguments;
  struct origins *origins;
  bool has_escaped; /* a pointer has gone to memory or to a callee, so anything may come back */
  bool has_grown;
};

/* Gives the name's slot, or the empty one where it belongs. */
static struct named_value *slot_of(const struct origins *origins, struct span name) {
  size_t index = hash_bytes(HASH_START, name.start, name.length) % origins->capacity;
  while (origins->values[index].name.start && !spans_equal(origins->values[index].name, name))
    index = (index + 1) % origins->capacity;
  return &origins->values[index];
}

static bool is_number(struct span word) {
  return word.length && isdigit((unsigned char)*word.start);
}

/* Passes over the components of vectors, as in %tid.x, which are not told apart. */
static struct span next_item(struct span *rest) {
  struct span word;
  do word = next_word(rest);
  while (word.length && *word.start == '.');
  return word;
}

/* Inline assembly may give a register the name of a variable, so such a name counts as both. */
origin_set origins_of(const struct origins *origins, struct span operand) {
  origin_set all = 0;
  for (struct span word; operand.length && (word = next_item(&operand)).length;) {
    const struct named_value *value = slot_of(origins, word);
    const bool may_be_variable = *word.start != '%' && !is_number(word);
    all |= value->origins | (may_be_variable      ? FROM_VARIABLE
                             : value->definitions ? 0
                                                  : FROM_NUMBER);
  }
  return all;
}

static bool has_pointer(origin_set set) { return set & (FROM_POINTERS | FROM_MIXTURE); }

/* A sum is a mere number only if both terms can be. */
static origin_set sum(origin_set a, origin_set b) {
  return ((a | b) & ~FROM_NUMBER) | (a & b & FROM_NUMBER);
}

static origin_set mixed(origin_set all) { return has_pointer(all) ? FROM_MIXTURE : FROM_NUMBER; }

static origin_set all_inputs(const struct flow *flow, const struct instruction *instruction) {
  origin_set all = 0;
  for (size_t i = 1; i < MOST_OPERANDS; i++)
    all |= origins_of(flow->origins, instruction->operands[i]);
  return all;
}

static bool read_integer(struct span operand, long long *number) {
  char *end;
  if (!operand.length) return false;
  *number = strtoll(operand.start, &end, 0);
  return skip_space(end) == span_end(operand);
}

/* A mask that aligns an address, or sets its low bits, keeps it in its allocation. */
static bool only_aligns(const struct instruction *instruction) {
  enum { LARGEST_STEP = 256 };
  long long bits;
  if (!read_integer(instruction->operands[2], &bits)) return false;
  return span_is(instruction->name, "and")
             ? bits < 0 && bits >= -LARGEST_STEP
             : span_is(instruction->name, "or") && bits >= 0 && bits < LARGEST_STEP;
}

static origin_set computed(const struct flow *flow, const struct instruction *instruction) {
  const struct span name = instruction->name, *operands = instruction->operands;
  const origin_set a = origins_of(flow->origins, operands[1]),
                   b = origins_of(flow->origins, operands[2]);
  if (span_is(name, "setp") || span_is(name, "isspacep")) return FROM_NUMBER;
  if (span_is(name, "cvta")) return is_in_private_space(instruction) ? FROM_PRIVATE : a;
  const bool is_whole = has_qualifier(instruction, ".s64") || has_qualifier(instruction, ".u64") ||
                        has_qualifier(instruction, ".b64") || has_qualifier(instruction, ".wide");
  const bool is_packing = memchr(instruction->opcode.start, '{', strcspn(name.start, ";"));
  if (!is_whole || is_packing) return mixed(all_inputs(flow, instruction));
  if (span_is(name, "mov") || only_aligns(instruction)) return a;
  if (span_is(name, "selp")) return a | b;
  if (span_is(name, "add")) return sum(a, b);
  if (span_is(name, "sub") && !(b & ~FROM_NUMBER)) return a;
  if (span_is(name, "sub")) return FROM_MIXTURE;
  if (span_is(name, "mad") && !has_qualifier(instruction, ".hi"))
    return sum(mixed(a | b), origins_of(flow->origins, operands[3]));
  return mixed(all_inputs(flow, instruction));
}

/* The bytes of each value that a load gives, from the bits at the end of its opcode. */
static size_t loaded_bytes(const struct instruction *instruction) {
  const char *digits = span_end(instruction->opcode);
  while (isdigit((unsigned char)digits[-1])) digits--;
  return strtoul(digits, NULL, 10) / 8;
}

/* A parameter is read by its name, or through a register that only ever holds one place in it. */
static bool reads_parameter(const struct flow *flow, const struct instruction *instruction,
                            size_t *parameter, long long *offset) {
  enum { MOST_STEPS = 8 };
  struct span base;
  if (!span_is(instruction->name, "ld") || !has_qualifier(instruction, ".param") ||
      !address_read(instruction->operands[1], &base, offset))
    return false;
  for (int step = 0; step < MOST_STEPS && base.length; step++) {
    const struct named_value *value = slot_of(flow->origins, base);
    if (!value->definitions) return ptx_find_parameter(flow->function, base, parameter);
    if (value->definitions > 1) break;
    base = value->copied, *offset += value->added;
  }
  return false;
}

/* `lane` counts the values of a vector. */
static origin_set loaded(const struct flow *flow, const struct instruction *instruction,
                         size_t lane) {
  size_t parameter;
  long long offset;
  if (!reads_parameter(flow, instruction, &parameter, &offset))
    return flow->has_escaped ? FROM_MIXTURE : FROM_NUMBER;
  const size_t bytes = loaded_bytes(instruction), start = (size_t)offset + lane * bytes;
  for (size_t i = 0; i < flow->arguments->count; i++) {
    const struct ptx_pointer *pointer = &flow->arguments->pointers[i];
    if (pointer->parameter == parameter && pointer->at < start + bytes &&
        start < pointer->at + sizeof(void *))
      return pointer->at == start && bytes == sizeof(void *) ? UINT64_C(1) << i : FROM_MIXTURE;
  }
  return FROM_NUMBER;
}

/* A call's results come back through parameters, which the instructions after it load. Taking a
 * mere input for a result, as in `bar.sync %r1`, only widens its origins. */
static struct span results_of(const struct instruction *instruction) {
  const struct span first = instruction->operands[0];
  return first.length && *first.start != '[' && instruction->effect != EFFECT_CALL
             ? first
             : (struct span){0};
}

static void follow(struct flow *flow, const struct instruction *instruction) {
  struct span rest = results_of(instruction), word;
  const size_t first_stored = instruction->effect == EFFECT_UPDATE ? 2 : 1;
  for (size_t i = first_stored; instruction->effect >= EFFECT_STORE && i < MOST_OPERANDS; i++)
    if (!flow->has_escaped && has_pointer(origins_of(flow->origins, instruction->operands[i])))
      flow->has_escaped = flow->has_grown = true;
  for (size_t lane = 0; rest.length && (word = next_item(&rest)).length; lane++) {
    struct named_value *value = slot_of(flow->origins, word);
    if (!value->definitions) continue;
    const origin_set more = instruction->effect == EFFECT_NONE ? computed(flow, instruction)
                                                               : loaded(flow, instruction, lane);
    flow->has_grown |= (more & ~value->origins) != 0;
    value->origins |= more;
  }
}

static void note_copy(struct named_value *value, const struct instruction *instruction) {
  struct span source = instruction->operands[1];
  long long added = 0;
  const bool adds = span_is(instruction->name, "add") &&
                    read_integer(instruction->operands[2], &added) && added == (int)added;
  if (!source.length || !(adds || span_is(instruction->name, "mov"))) return;
  const struct span name = next_word(&source);
  if (*skip_space(source.start) == (adds ? ',' : ';')) value->copied = name, value->added = added;
}

static void define_results(struct origins *origins, const struct instruction *instruction) {
  struct span rest = results_of(instruction), word;
  while (rest.length && (word = next_item(&rest)).length) {
    if (is_number(word)) continue;
    struct named_value *value = slot_of(origins, word);
    value->name = word, value->definitions++;
    note_copy(value, instruction);
  }
}

latune_status origins_find(const struct ptx_function *function, const struct instructions *list,
                           const struct ptx_arguments *arguments, struct origins *origins) {
  struct flow flow = {function, arguments, origins, arguments->memory_has_pointers,
                      .has_grown = true};
  *origins = (struct origins){.capacity = 1};
  for (size_t i = 0; i < list->count; i++)
    for (struct span rest = results_of(&list->items[i]); rest.length; next_word(&rest))
      origins->capacity += 2;
  TRY(NEW(origins->values, origins->capacity));
  for (size_t i = 0; i < list->count; i++) define_results(origins, &list->items[i]);
  while (flow.has_grown) {
    flow.has_grown = false;
    for (size_t i = 0; i < list->count; i++) follow(&flow, &list->items[i]);
  }
  return LATUNE_OK;
}

void origins_free(struct origins *origins) {
  free(origins->values);
  *origins = (struct origins){0};
}
