/* A Hopper card that is compiled for, and is not there. It is inline, since it needs the toolkit.
 */
#pragma once

#include "core/device/cuda/compiler.h"
#include "tests/support/support.h"

/* Gives the card its compiler, or skips the whole program if there is none. */
static inline void equip_card(struct device *card) {
  static struct compiler compiler;
  if (compiler_choose(ANY_DRIVER, 90, &compiler) != LATUNE_OK) {
    printf("skipped: %s\n", error_message());
    exit(EXIT_SKIPPED);
  }
  card->compiler_path = compiler.path, card->compiler_target = compiler.target;
}
