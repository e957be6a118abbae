/* The host's side of the element-wise kernels and the reductions. */
#include "kernels/cpu/entries.h"
#include "kernels/family.h"
#include "kernels/operands.h"
#include "kernels/scalars.h"
#include "kernels/sums.h"

static const struct code_variant codes[] = {
    {.name = "plain", .path = PATH_PLAIN},
    {.name = "readonly_unrolled", .path = PATH_READONLY, .unrolled = true},
    {.name = "streaming_unrolled", .path = PATH_STREAMING, .unrolled = true},
    {.name = "texture", .path = PATH_TEXTURE},
};

static struct code_table blas_codes(const struct operation_case *c) {
  return (struct code_table){codes,
                             COUNT_OF(codes) - !case_is_plain(c)}; /* no textures for those */
}

/* A thread that takes one vector of each field needs a tenth of the registers of one that takes a
 * site. Only a shared norm, differing layouts or a site-wise sum call for the latter. */
static bool by_site(const struct operation_case *c) {
  return c->precision == LATUNE_HALF || c->y_precision != c->precision ||
         case_operation(c)->flags & SITE_RATIO;
}

static int real_bytes(const struct operation_case *c) {
  return MAX(MAX(c->precision, c->y_precision), LATUNE_SINGLE);
}

static int site_words(const struct operation_case *c) {
  return spinor_words(3 * c->spin, MAX(c->precision, c->y_precision));
}

static int item_words(const struct operation_case *c) { return by_site(c) ? site_words(c) : 4; }

static uint32_t item_count(const struct operation_case *c) {
  return by_site(c) ? case_sites(c) : case_sites(c) / 4 * (uint32_t)site_words(c);
}

/* An item of several vectors has enough loads in flight by itself. A reduction's loads have to
 * cover the latency of its shuffles too, so it keeps more of them. */
static int unroll(const struct operation_case *c, const struct code_variant *code) {
  const struct operation *operation = case_operation(c);
  if (item_words(c) > 4) return 1;
  if (!operation->sums) return code->unrolled ? 2 : 1;
  return code->unrolled || operation->field_count <= 2 ? 4 : 2;
}

/* A reduction's tile decides its rounding, so no code variant may change it. */
static int tile(const struct operation_case *c, const struct code_variant *code) {
  if (!case_operation(c)->sums) return unroll(c, code);
  return item_words(c) > 4 ? 1 : 4;
}

/* Left alone, the assembler saves registers by putting off a reduction's loads until their turn.
 * The unrolled variants leave it so. */
static int register_cap(const struct operation_case *c, const struct code_variant *code) {
  const struct operation *operation = case_operation(c);
  return operation->sums && operation->field_count == 2 && !by_site(c) && !code->unrolled ? 64 : 0;
}

/* A few sizes serve all batches, so that few programs have to be compiled. */
static int factor_rows(const struct operation_case *c) {
  if (!c->later_sources) return c->device_scalars;
  return case_sources(c) <= 16 ? 16 : MAX_SOURCES;
}

static struct program blas_program(const struct operation_case *c,
                                   const struct code_variant *code) {
  static const char *const names[] = {BLAS_CONSTANTS(CONSTANT_NAME) NULL};
  const struct operation *operation = case_operation(c);
  return (struct program){
      .entry = operation->sums ? "reduce" : "elementwise",
      .library = site_files,
      .files = {operation->file,
                operation->sums ? "kernels/site/reduce.cu" : "kernels/site/elementwise.cu"},
      .macro = operation->macro,
      .constant_names = names,
      .constants = {[FIXED_READS] = (int)operation->read,
                    [FIXED_WRITES] = (int)operation->written,
                    [FIXED_SUMS] = operation->sums,
                    [FIXED_SITE_RATIO] = (operation->flags & SITE_RATIO) != 0,
                    [FIXED_PRECISION] = c->precision,
                    [FIXED_Y_PRECISION] = c->y_precision,
                    [FIXED_ACCUMULATOR] = accumulator_of(operation),
                    [FIXED_BY_SITE] = by_site(c),
                    [FIXED_VALUES] = by_site(c) ? 3 * c->spin : 8 / c->precision,
                    [FIXED_WORDS] = item_words(c),
                    [FIXED_TILE] = tile(c, code),
                    [FIXED_IN_FLIGHT] = unroll(c, code),
                    [FIXED_PATH] = (int)code->path,
                    [FIXED_SCALARS] = (int)strlen(operation->scalars),
                    [FIXED_FACTOR_ROWS] = factor_rows(c)},
      .real_bytes = real_bytes(c),
      .register_cap = register_cap(c, code),
      .cpu_entry = real_bytes(c) == LATUNE_DOUBLE ? operation->cpu_double : operation->cpu_float};
}

static void blas_cover(const struct operation_case *c, const struct code_variant *code,
                       struct launch_target *target) {
  target->threads = LANES * divide_up(item_count(c), LANES * (uint64_t)tile(c, code));
  target->rows = case_sources(c);
}

static void blas_normalize(struct operation_case *c) {
  c->recon = c->dagger = c->fused = c->split = c->part = 0;
  if (!*case_operation(c)->scalars) c->device_scalars = 0;
}

/* A kernel loads all of an item before it stores any, which matches its steps as written only if
 * there is one step, and nothing is summed after it. */
static latune_status check_overlap(const struct operation_call *call, int f, int g) {
  const struct operation *operation = &operations[call->operation];
  const struct latune_field *first = call->fields[f], *second = call->fields[g];
  if (!(operation->written & (1U << f | 1U << g)) || !fields_overlap(first, second))
    return LATUNE_OK;
  const bool one_step = !operation->sums && (operation->written & (operation->written - 1)) == 0;
  if (one_step && fields_coincide(first, second)) return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_ARGUMENT,
      "%s: fields %c and %c share memory, and the kernel writes to it; pass separate fields",
      operation->name, operation->fields[f], operation->fields[g]);
}

static latune_status blas_classify(const struct operation_call *call, struct operation_case *c) {
  const struct operation *operation = &operations[call->operation];
  const struct field_shape *x = &call->fields[0]->shape;
  const int accumulator = operation->field_count > 1 ? accumulator_of(operation) : 0;
  case_assign(
      c, (struct operation_case){.lattice = x->lattice,
                                 .operation = (uint8_t)call->operation,
                                 .precision = (uint8_t)x->precision,
                                 .y_precision = (uint8_t)call->fields[accumulator]->shape.precision,
                                 .spin = (uint8_t)x->spin,
                                 .full = x->parity == LATUNE_FULL,
                                 .later_sources = (uint8_t)(call->fields[0]->sources - 1),
                                 .device_scalars = call->given && scalars_have_terms(call)});
  for (int f = 1; f < operation->field_count; f++) {
    struct field_shape expected = *x;
    if (f == accumulator && operation_mixes(operation, c->precision, c->y_precision))
      expected.precision = c->y_precision;
    if (!shapes_match(&expected, &call->fields[f]->shape))
      return operand_mismatch(call, 0, f, &expected);
    if (call->fields[f]->sources != case_sources(c)) return sources_mismatch(call, f);
    for (int g = 0; g < f; g++) TRY(check_overlap(call, g, f));
  }
  return c->device_scalars ? scalars_check(call) : LATUNE_OK;
}

static void pack_batch(const struct operation_call *call, const struct operation_case *c,
                       struct batch_arguments *packed) {
  packed->sources = case_sources(c);
  for (int f = 0; f < case_operation(c)->field_count; f++)
    packed->pitches[f] = call->fields[f]->pitch;
  scalars_pack(call, packed);
  if (!c->later_sources || !case_operation(c)->sums) return;
  struct batch_scratch *scratch = &call->sums->for_batches[call->sums->current];
  packed->first.limbs = (uint64_t *)scratch->limbs;
  packed->first.count_offset = offsetof(struct batch_scratch, finished_blocks) / sizeof(uint32_t);
}

static void blas_pack(const struct operation_call *call, const struct operation_case *c,
                      union packed_arguments *arguments) {
  struct blas_arguments *packed = &arguments->blas.first;
  packed->site_words = 0;
  for (int f = 0; f < case_operation(c)->field_count; f++) {
    packed->fields[f] = call->fields[f]->storage.records;
    if (call->fields[f]->shape.padding) packed->site_words = (uint32_t)site_words(c);
  }
  pack_reals(call->scalars, COUNT_OF(packed->scalars.as_double), real_bytes(c) == LATUNE_DOUBLE,
             &packed->scalars, 0);
  packed->items = item_count(c);
  packed->sites = lattice_half_volume(c->lattice);
  if (packed->site_words) packed->site_eights = divisor_of(packed->sites / 8);
  if (case_operation(c)->sums) {
    packed->limbs = (uint64_t *)call->sums->scratch->limbs;
    packed->count_offset = offsetof(struct sum_scratch, finished_blocks) / sizeof(uint32_t);
    packed->sent = call->sums->sent;
    packed->rounded = call->device_result;
  }
  if (!case_is_plain(c)) pack_batch(call, c, &arguments->blas);
}

#define BLAS_FAMILY(group)                                                                         \
  { group, blas_codes, blas_normalize, blas_classify, blas_pack, blas_program, blas_cover }

const struct family elementwise_family = BLAS_FAMILY("blas");
const struct family reduce_family = BLAS_FAMILY("reduce");
