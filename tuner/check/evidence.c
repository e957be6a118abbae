#include "tuner/check/evidence.h"

/* The first piece nearly always settles it. */
enum { PIECE_BYTES = 256 << 10 };

/* What has been seen among the elements that a launch changed. */
struct findings {
  bool zero, nan, number;
};

/* A buffer of unknown type is read as words. Those that arithmetic gives for NaN count as that, and
 * the low half of a double's NaN as zero. */
static void note_element(const struct written_buffer *buffer, const char *element, size_t bytes,
                         struct findings *findings) {
  uint64_t bits = 0;
  memcpy(&bits, element, bytes);
  const uint64_t size = bits & 0x7fffffff;
  const double number = element_read(&bits, (int)buffer->element, 0);
  const bool untyped = buffer->element == ELEMENT_BYTE;
  if (untyped ? size == 0x7fc00000 || size == 0x7ff80000 || bits == 0x7fffffff : isnan(number))
    findings->nan = true;
  else if (untyped ? size == 0 : number == 0)
    findings->zero = true;
  else
    findings->number = true;
}

static latune_status examine(const struct snapshot *snapshot, size_t index, char *pieces,
                             struct findings *findings) {
  struct device *device = snapshot->rig->device;
  const struct written_buffer *buffer = &snapshot->rig->written[index];
  const size_t step = buffer->element == ELEMENT_BYTE ? 4 : element_bytes(buffer->element);
  char *now = pieces, *before = pieces + PIECE_BYTES;
  memset(before, POISON, PIECE_BYTES);
  for (size_t start = 0; start < buffer->bytes && !findings->number; start += PIECE_BYTES) {
    const size_t bytes = MIN(PIECE_BYTES, buffer->bytes - start);
    TRY(device_copy_now(device, now, (char *)buffer->memory + start, bytes));
    if (buffer->also_read)
      TRY(device_copy_now(device, before, (char *)snapshot->copies[index].memory + start, bytes));
    for (size_t at = 0; at < bytes && !findings->number; at += step)
      if (memcmp(now + at, before + at, MIN(step, bytes - at)) != 0)
        note_element(buffer, now + at, MIN(step, bytes - at), findings);
  }
  return LATUNE_OK;
}

static latune_status judge(const struct snapshot *snapshot, char *pieces) {
  const struct rig *rig = snapshot->rig;
  bool compared = false, zero = false, number = false;
  for (size_t i = 0; i < rig->written_count; i++) {
    struct findings findings = {0};
    if (rig->written[i].comparison == COMPARE_NOTHING) continue;
    TRY(examine(snapshot, i, pieces, &findings));
    if (findings.nan && !findings.number)
      return FAIL(
          LATUNE_ERROR_CHECK,
          "all that it writes to argument %zu is NaN or zero; give inputs in the range that the "
          "kernel needs",
          rig->written[i].argument);
    compared = true, zero |= findings.zero, number |= findings.number;
  }
  if (!compared || number || (zero && !rig->has_inputs)) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_CHECK,
              "%s; check the arguments' order, values and contents, and the launch's size",
              zero ? "it writes nothing but zeros"
                   : "its outputs were never written, or only with what they held, such as zeros");
}

latune_status evidence_require(const struct snapshot *snapshot) {
  char *pieces;
  TRY(NEW(pieces, 2 * PIECE_BYTES));
  const latune_status status = judge(snapshot, pieces);
  free(pieces);
  return status == LATUNE_ERROR_CHECK
             ? FAIL(status, "the reference proves nothing: %s", error_message())
             : status;
}

latune_status memory_is_zero(struct device *device, const void *memory, size_t bytes, bool *zero) {
  latune_status status = LATUNE_OK;
  char *piece;
  TRY(NEW(piece, MIN(bytes, PIECE_BYTES)));
  *zero = true;
  for (size_t start = 0; start < bytes && *zero; start += PIECE_BYTES) {
    const size_t length = MIN(PIECE_BYTES, bytes - start);
    CHECK(device_copy_now(device, piece, (const char *)memory + start, length));
    *zero = !*piece && memcmp(piece, piece + 1, length - 1) == 0;
  }
done:
  free(piece);
  return status;
}
