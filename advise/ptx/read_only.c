#include "advise/ptx/read_only.h"

#include "core/base/words.h"

#define GLOBAL_LOAD "ld.global"

/* Zero is a valid one to free. */
struct analysis {
  struct instructions list;
  struct origins origins;
  origin_set written;
};

static void analysis_free(struct analysis *analysis) {
  free(analysis->list.items);
  origins_free(&analysis->origins);
}

static origin_set target_of(const struct analysis *analysis,
                            const struct instruction *instruction) {
  struct span base;
  long long offset;
  if (is_in_private_space(instruction)) return FROM_PRIVATE;
  const origin_set target =
      address_read(instruction->operands[instruction->effect != EFFECT_STORE], &base, &offset)
          ? origins_of(&analysis->origins, base)
          : 0;
  return target ? target : FROM_NUMBER;
}

/* What it waits for may be the host's or another launch's word that an input is ready. */
static bool may_wait_for_others(const struct analysis *analysis,
                                const struct instruction *instruction) {
  static const char *const marks[] = {".volatile", ".acquire", ".acq_rel", ".mmio", ".cv"};
  bool is_marked = span_is(instruction->name, "ld") && has_qualifier(instruction, ".relaxed");
  for (size_t i = 0; i < COUNT_OF(marks); i++) is_marked |= has_qualifier(instruction, marks[i]);
  if (instruction->effect == EFFECT_NONE) return has_qualifier(instruction, ".sys");
  return is_marked && instruction->effect != EFFECT_STORE &&
         target_of(analysis, instruction) != FROM_PRIVATE;
}

/* The name is the first operand that is not a list in brackets. */
static latune_status note_callee(const struct instruction *call, struct words *called) {
  struct span operand = call->operands[call->operands[0].length && *call->operands[0].start == '('];
  const struct span name = operand.length ? next_word(&operand) : operand;
  if (!name.length || *name.start == '%')
    return FAIL(LATUNE_ERROR_COMPILE, "it calls a function through a pointer");
  if (span_is(name, "vprintf") || span_is(name, "__assertfail")) return LATUNE_OK;
  for (size_t i = 0; i < called->count; i++)
    if (span_is(name, called->items[i])) return LATUNE_OK;
  return words_add_part(called, name.start, name.length);
}

static latune_status analyse(const struct ptx_module *module, const struct ptx_function *function,
                             const struct ptx_arguments *arguments, struct words *called,
                             struct analysis *analysis) {
  TRY(instructions_read(module, function, &analysis->list));
  TRY(origins_find(function, &analysis->list, arguments, &analysis->origins));
  for (size_t i = 0; i < analysis->list.count; i++) {
    const struct instruction *instruction = &analysis->list.items[i];
    if (may_wait_for_others(analysis, instruction))
      return FAIL(LATUNE_ERROR_COMPILE, "it may wait for data from outside its launch, with '%.*s'",
                  (int)instruction->opcode.length, instruction->opcode.start);
    if (instruction->effect == EFFECT_CALL) TRY(note_callee(instruction, called));
    if (instruction->effect == EFFECT_STORE || instruction->effect == EFFECT_UPDATE)
      analysis->written |= target_of(analysis, instruction);
  }
  if (!(analysis->written & (FROM_NUMBER | FROM_MIXTURE))) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_COMPILE, "it writes through a pointer that cannot be traced to a "
                                    "parameter, and so might write any input");
}

/* A callee's arguments are not followed, so it passes only if it writes through none of them. */
static latune_status check_callee(const struct ptx_module *module, size_t index,
                                  struct words *called) {
  const char *name = called->items[index];
  struct ptx_function function;
  struct analysis analysis = {0};
  if (!ptx_find_function(module, ".func", (struct span){name, strlen(name)}, &function))
    return FAIL(LATUNE_ERROR_COMPILE, "it calls %.100s, whose code is not in its PTX", name);
  const latune_status status =
      analyse(module, &function, &(struct ptx_arguments){0}, called, &analysis);
  analysis_free(&analysis);
  if (status != LATUNE_ERROR_COMPILE) return status;
  return FAIL(status, "it calls %.100s, where %s", name, error_message());
}

static origin_set unwritten_pointers(const struct ptx_arguments *arguments, origin_set written) {
  const struct ptx_pointer *pointers = arguments->pointers;
  origin_set unwritten = (UINT64_C(1) << arguments->count) - 1;
  for (size_t writer = 0; writer < arguments->count; writer++)
    for (size_t i = 0; i < arguments->count; i++)
      if ((written >> writer & 1 || pointers[writer].is_written) &&
          pointers[i].allocation == pointers[writer].allocation)
        unwritten &= ~(UINT64_C(1) << i);
  return unwritten;
}

/* It has a type and perhaps a vector's length. Any other qualifier is the author's own choice, as
 * inline assembly is, and a keyword in the source would not change it. */
static bool is_plain_load(const struct instruction *instruction) {
  if (!text_starts_with(instruction->opcode.start, GLOBAL_LOAD ".")) return false;
  struct span rest =
      span_between(instruction->opcode.start + strlen(GLOBAL_LOAD), span_end(instruction->opcode));
  while (rest.length) {
    const struct span word = next_word(&rest);
    if (word.length < 3 || !strchr("vbusf", word.start[1]) ||
        !isdigit((unsigned char)word.start[2]))
      return false;
  }
  return !instruction->is_inline_assembly;
}

static latune_status choose_loads(const struct ptx_module *module, const struct analysis *analysis,
                                  origin_set unwritten, struct read_only_loads *loads) {
  for (size_t i = 0; i < analysis->list.count; i++) {
    const struct instruction *instruction = &analysis->list.items[i];
    if (!is_plain_load(instruction) || target_of(analysis, instruction) & ~unwritten) continue;
    TRY(GROW(loads->places, loads->count));
    loads->places[loads->count++] =
        (size_t)(instruction->opcode.start - module->bare) + strlen(GLOBAL_LOAD);
    loads->pointers |= target_of(analysis, instruction);
  }
  return LATUNE_OK;
}

latune_status read_only_find(const struct ptx_module *module, const struct ptx_function *kernel,
                             const struct ptx_arguments *arguments, struct read_only_loads *loads) {
  latune_status status;
  struct analysis analysis = {0};
  struct words called = {0}; /* the functions that it may reach, each once */
  *loads = (struct read_only_loads){0};
  CHECK(analyse(module, kernel, arguments, &called, &analysis));
  for (size_t i = 0; i < called.count; i++) CHECK(check_callee(module, i, &called));
  CHECK(choose_loads(module, &analysis, unwritten_pointers(arguments, analysis.written), loads));
done:
  words_free(&called);
  analysis_free(&analysis);
  return status;
}
