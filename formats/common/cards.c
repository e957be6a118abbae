#include "formats/common/cards.h"

#include <ctype.h>

/* The first match counts. A name must start a word, and not be followed by a digit; a ? is any
 * digit. */
static const struct {
  const char *arch, *names;
} cards[] = {
    {"sm_89", "Ada,RTX 40?0,L4,L40,L20"},
    {"sm_120", "RTX 5050,RTX 5060,RTX 5070,RTX 5080,RTX 5090,Blackwell"},
    {"sm_100", "B100,B200,GB200"},
    {"sm_90", "H100,H200,H800,H20,GH200"},
    {"sm_86", "RTX 30?0,A2000,A4000,A4500,A5000,A5500,A6000,A40,A10,A16"},
    {"sm_80", "A100,A800,A30"},
    {"sm_75", "RTX 20?0,GTX 16?0,TITAN RTX,T4"},
    {"sm_70", "V100,GV100,TITAN V"},
    {"sm_61", "GTX 10?0,TITAN Xp,TITAN X (Pascal),P4,P40,P4000,P5000,P6000"},
    {"sm_60", "P100,GP100"},
    {"sm_52", "GTX 9?0,GTX TITAN X,M40,M60"},
    {"sm_37", "K80"},
    {"sm_35", "K20,K40,GTX 780"},
    {"gfx942", "MI300"},
    {"gfx90a", "MI210,MI250"},
    {"gfx908", "MI100"},
    {"gfx906", "MI50,MI60"},
    {"gfx1032", "W6600"},
    {"gfx1100", "W7800,W7900"},
};

static bool starts_with(const char *text, const char *name, size_t length) {
  for (size_t i = 0; i < length; i++) {
    const int letter = text[i] == '_' ? ' ' : tolower((unsigned char)text[i]);
    if (name[i] == '?' ? !isdigit(letter) : letter != tolower((unsigned char)name[i])) return false;
  }
  return !isdigit((unsigned char)text[length]);
}

static bool has_word(const char *text, const char *name, size_t length) {
  for (const char *at = text; *at; at++)
    if ((at == text || !isalnum((unsigned char)at[-1])) && starts_with(at, name, length))
      return true;
  return false;
}

static const char *card_architecture(const char *name) {
  if (has_word(name, "Quadro RTX", strlen("Quadro RTX")))
    return "sm_75"; /* numbered like later GeForces */
  for (size_t i = 0; i < COUNT_OF(cards); i++)
    for (const char *at = cards[i].names; *at; at += *at == ',') {
      const size_t length = strcspn(at, ",");
      if (has_word(name, at, length)) return cards[i].arch;
      at += length;
    }
  return NULL;
}

latune_status describe_card(const char *name, const char *arch, const struct logger *logger,
                            struct device_model *model) {
  if (!arch || !*arch) arch = card_architecture(name);
  if (strlen(name) >= sizeof model->name)
    return FAIL(LATUNE_ERROR_FILE,
                "the card's name is past the limit of %zu bytes; give a shorter --device",
                sizeof model->name - 1);
  if (arch && strlen(arch) >= sizeof model->arch)
    return FAIL(LATUNE_ERROR_FILE,
                "the architecture is past the limit of %zu bytes; give a shorter --arch",
                sizeof model->arch - 1);
  if (!arch)
    log_line(logger, LATUNE_LOG_WARNING,
             "the architecture of '%s' is stored as unknown; --arch names it", name);
  snprintf(model->name, sizeof model->name, "%s", name);
  snprintf(model->arch, sizeof model->arch, "%s", arch ? arch : "unknown");
  return LATUNE_OK;
}
