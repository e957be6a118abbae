#include "tuner/check/evidence.h"

/* The first piece nearly always settles it. */
enum { PIECE_BYTES = 256 << 10 };

/* What has been seen among the elements that a launch changed. */
struct findings {
  bool zero, nan, number;
};

/* A buffer of unknown type is read as words. Those that arithmetic gives for NaN count as that, and
 * the low half of a double's NaN as zero. */
static void note_element(const struct rig_buffer *buffer, const char *element, size_t bytes,
                         struct findings *findings) {
  union {
    long double widest;
    uint64_t bits;
  } copy;
  memset(&copy, 0, sizeof copy);
  memcpy(&copy, element, bytes);
  const uint64_t bits = copy.bits;
  const uint64_t size = bits & 0x7fffffff;
  const double number = element_read(&copy, (int)buffer->element, 0);
  const bool untyped = buffer->element == ELEMENT_BYTE;
  if (untyped ? size == 0x7fc00000 || size == 0x7ff80000 || bits == 0x7fffffff : isnan(number))
    findings->nan = true;
  else if (untyped ? size == 0 : number == 0)
    findings->zero = true;
  else
    findings->number = true;
}

static latune_status examine(const struct stage *stage, size_t index, char *pieces,
                             struct findings *findings) {
  struct device *device = stage->rig->device;
  const struct rig_buffer *buffer = &stage->each[index].buffer;
  const size_t step = buffer->element == ELEMENT_BYTE ? 4 : element_bytes(buffer->element);
  char *now = pieces, *before = pieces + PIECE_BYTES;
  memset(before, POISON, PIECE_BYTES);
  for (size_t start = 0; start < buffer->bytes && !findings->number; start += PIECE_BYTES) {
    const size_t bytes = MIN(PIECE_BYTES, buffer->bytes - start);
    TRY(device_copy_now(device, now, buffer->memory + start, bytes));
    if (buffer->role & LATUNE_IN)
      TRY(device_copy_now(device, before, buffer->original + start, bytes));
    for (size_t at = 0; at < bytes && !findings->number; at += step)
      if (memcmp(now + at, before + at, MIN(step, bytes - at)) != 0)
        note_element(buffer, now + at, MIN(step, bytes - at), findings);
  }
  return LATUNE_OK;
}

static latune_status judge(const struct stage *stage, char *pieces, bool *is_unchanged) {
  const struct rig *rig = stage->rig;
  bool zero = false, number = false, has_inputs = false, may_write = false;
  for (size_t i = 0; i < rig->count; i++) {
    struct findings findings = {0};
    has_inputs |= rig->buffers[i].role == LATUNE_IN && rig->buffers[i].place == PLACE_ARGUMENT;
    may_write |= buffer_is_compared(&rig->buffers[i]);
    if (!buffer_is_compared(&stage->each[i].buffer)) continue;
    TRY(examine(stage, i, pieces, &findings));
    if (findings.nan && !findings.number)
      return FAIL(
          LATUNE_ERROR_CHECK,
          "all that it writes to argument %zu is NaN or zero; give inputs in the range that the "
          "kernel needs",
          rig->buffers[i].argument);
    zero |= findings.zero, number |= findings.number;
  }
  if (!may_write)
    return FAIL(LATUNE_ERROR_CHECK, "no argument is out, inout, append or sum and nothing is "
                                    "returned, so no result can be compared");
  *is_unchanged = !number && !zero;
  if (number || (zero && !has_inputs)) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_CHECK,
              "%s; check the arguments' order, values and contents, and the launch's size",
              zero ? "it writes nothing but zeros"
                   : "its outputs were never written, or only with what they held, such as zeros");
}

latune_status evidence_require(const struct stage *stage, bool *is_unchanged) {
  char *pieces;
  *is_unchanged = false;
  TRY(NEW(pieces, 2 * PIECE_BYTES));
  const latune_status status = judge(stage, pieces, is_unchanged);
  free(pieces);
  return status == LATUNE_ERROR_CHECK
             ? FAIL(status, "the reference proves nothing: %s", error_message())
             : status;
}
