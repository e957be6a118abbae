#include "advise/ptx/instructions.h"

/* Each entry is the start of an opcode, up to a dot. What is missing here is not understood, on
 * purpose: bulk copies and surfaces write through descriptors, and griddepcontrol lets another
 * launch write meanwhile. */
static const char *const opcodes[] = {
    [EFFECT_NONE] =
        "abs activemask add addc and bar barrier bfe bfi bfind bmsk bra brev brkpt brx clz cnot "
        "copysign cos cp.async.commit_group cp.async.wait_all cp.async.wait_group cvt cvta div "
        "dp2a dp4a elect ex2 exit fence fma fns getctarank isspacep lg2 lop3 mad mad24 madc mapa "
        "match max membar min mma mov movmatrix mul mul24 nanosleep neg not or pmevent popc "
        "prefetch prefetchu prmt rcp redux rem ret rsqrt sad selp set setp shf shfl shl shr sin "
        "slct sqrt sub subc szext tanh testp trap vote wmma.mma xor",
    [EFFECT_LOAD] = "cp.async.ca.shared cp.async.cg.shared ld ldmatrix ldu tex tld4 txq wmma.load",
    [EFFECT_STORE] = "red st stmatrix wmma.store",
    [EFFECT_UPDATE] = "atom",
    [EFFECT_CALL] = "call"};

static latune_status not_understood(struct span text) {
  return FAIL(LATUNE_ERROR_COMPILE, "its PTX has '%.*s', whose effect latune does not follow",
              (int)MIN(MIN(text.length, strcspn(text.start, " \t\r\n")), 60), text.start);
}

static latune_status find_effect(struct instruction *instruction) {
  const struct span opcode = instruction->opcode;
  for (size_t effect = 0; effect < COUNT_OF(opcodes); effect++)
    for (const char *at = opcodes[effect]; *at; at = skip_space(at + strcspn(at, " "))) {
      if (*at != *opcode.start) continue;
      const size_t length = strcspn(at, " ");
      if (length > opcode.length || memcmp(at, opcode.start, length) != 0) continue;
      instruction->effect = (enum effect)effect;
      if (length == opcode.length || strchr(".:", opcode.start[length])) return LATUNE_OK;
    }
  return not_understood(opcode);
}

static latune_status read_operands(struct span text, struct instruction *instruction) {
  const char *end = span_end(text), *at = skip_space(text.start);
  for (size_t count = 0; at < end; at = skip_space(at + 1)) {
    const char *start = at;
    for (int depth = 0; at < end && (*at != ',' || depth); at++)
      depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    if (count == MOST_OPERANDS) return not_understood(instruction->opcode);
    instruction->operands[count++] = span_between(start, at);
  }
  return LATUNE_OK;
}

static size_t word_length(const char *at, const char *also) {
  size_t length = 0;
  while (at[length] && (is_identifier_character(at[length]) || strchr(also, at[length]))) length++;
  return length;
}

static latune_status read_instruction(struct span statement, struct instruction *instruction) {
  const char *at = statement.start;
  if (*at == '@') {
    at += strspn(at, "@! \t");
    at = skip_space(at + word_length(at, "%$"));
  }
  instruction->opcode = (struct span){at, word_length(at, ".:")};
  instruction->name = (struct span){at, word_length(at, "")};
  if (!instruction->name.length) return not_understood(statement);
  TRY(find_effect(instruction));
  return read_operands(span_between(span_end(instruction->opcode), span_end(statement)),
                       instruction);
}

/* Names are told apart by their spelling alone, so none may hide a parameter's. */
static latune_status check_declaration(const struct ptx_function *function, struct span statement) {
  size_t index;
  while (statement.length) {
    const struct span word = next_word(&statement);
    if (ptx_find_parameter(function, word, &index)) return not_understood(word);
  }
  return LATUNE_OK;
}

/* Passes braces, labels, and the one directive that has no semicolon. */
static const char *next_statement(const char *at, const char *end) {
  while ((at += strspn(at, " \t\r\n{}")) < end) {
    const char *colon = skip_space(at + word_length(at, "%$"));
    if (colon > at && *colon == ':')
      at = colon + 1;
    else if (text_starts_with(at, ".loc") && isspace((unsigned char)at[4]))
      at += strcspn(at, "\n");
    else
      break;
  }
  return at;
}

/* The compilers put comments around the user's own PTX. */
static void follow_marks(const struct ptx_module *module, struct span gap, bool *is_inside) {
  static const char mark[] = " inline asm";
  const char *at = module->text + (gap.start - module->bare), *end = at + gap.length;
  for (; (at = memmem(at, (size_t)(end - at), mark, strlen(mark))); at++)
    *is_inside = at[-1] == 'n';
}

latune_status instructions_read(const struct ptx_module *module,
                                const struct ptx_function *function, struct instructions *list) {
  const char *end = span_end(function->body), *last = function->body.start;
  bool is_inline_assembly = false;
  for (const char *at; (at = next_statement(last, end)) < end;) {
    const struct span statement = {at, strcspn(at, ";")};
    if (span_end(statement) > end) return not_understood(statement);
    follow_marks(module, span_between(last, at), &is_inline_assembly);
    last = span_end(statement) + 1;
    if (*at == '.' || !statement.length) {
      TRY(check_declaration(function, statement));
      continue;
    }
    TRY(GROW(list->items, list->count));
    list->items[list->count].is_inline_assembly = is_inline_assembly;
    TRY(read_instruction(statement, &list->items[list->count++]));
  }
  return LATUNE_OK;
}

bool is_in_private_space(const struct instruction *instruction) {
  return has_qualifier(instruction, ".shared") || has_qualifier(instruction, ".local") ||
         has_qualifier(instruction, ".param") || has_qualifier(instruction, ".const");
}

bool address_read(struct span operand, struct span *base, long long *offset) {
  if (!operand.length || *operand.start != '[') return false;
  *base = next_word(&operand);
  char *end = (char *)skip_space(operand.start);
  *offset = *end == '+' ? strtoll(end + 1, &end, 0) : 0;
  return base->length && *skip_space(end) == ']';
}
