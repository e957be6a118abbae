#include "tuner/compile/compilers/cuda/inspect.h"

#include "core/device/device.h"
#include "tuner/compile/compilers/cuda/architecture.h"
#include "tuner/compile/compilers/cuda/kernel_names.h"
#include "tuner/compile/compilers/cuda/kernel_types.h"

#include <ctype.h>

/* An SM's registers are in four banks, and a warp takes whole units of 256 from one of them. */
enum { BANKS = 4, BANK_REGISTERS = 16384, REGISTER_UNIT = 256 };

latune_status add_cuda_options(const struct recipe *recipe, bool with_macros,
                               struct words *options) {
  TRY(words_extend(options, &recipe->options));
  for (size_t i = 0; i < recipe->settings.count; i++)
    if (with_macros || !text_starts_with(recipe->settings.items[i], "-D"))
      TRY(words_add(options, recipe->settings.items[i]));
  TRY(architecture_settle(recipe, options));
  TRY(words_add(options, "--ptxas-options=--verbose"));
  return words_format(options, "-I%.*s.", source_directory_length(recipe), recipe->path);
}

/* The number before `words`, within the first `length` bytes of `text`; else 0. */
static int number_before(const char *text, size_t length, const char *words) {
  const char *at = memmem(text, length, words, strlen(words));
  while (at && at > text && isdigit((unsigned char)at[-1])) at--;
  return at ? (int)strtol(at, NULL, 10) : 0;
}

static void read_resources(struct binary *binary) {
  static const char heading[] = "Compiling entry function '";
  const char *at = binary->log;
  do at = strstr(at, heading);
  while (at && !(text_starts_with(at += strlen(heading), binary->entry) &&
                 at[strlen(binary->entry)] == '\''));
  if (!at) return;
  const char *next = strstr(at, heading);
  const size_t length = next ? (size_t)(next - at) : strlen(at);
  binary->facts.registers = number_before(at, length, " registers");
  binary->facts.spill_bytes = number_before(at, length, " bytes spill stores");
  binary->facts.static_shared_bytes = number_before(at, length, " bytes smem");
  const int units = (int)divide_up((uint64_t)binary->facts.registers * WARP_LANES, REGISTER_UNIT);
  binary->max_block =
      MIN(MOST_THREADS, BANK_REGISTERS / REGISTER_UNIT / MAX(units, 1) * BANKS * WARP_LANES);
}

/* The PTX of the kernel or function that starts at `start`, as a length. */
static size_t body_length(const char *start) {
  const char *end = strstr(start, "\n}");
  return end ? (size_t)(end - start) : strlen(start);
}

static const char *find_entry(const char *ptx, const char *entry) {
  for (const char *at = ptx; (at = strstr(at, ".entry "));)
    if (text_starts_with(at += strlen(".entry "), entry) && at[strlen(entry)] == '(') return at;
  return "";
}

static void read_launch_bounds(const char *kernel, struct binary *binary) {
  char *at = memmem(kernel, strcspn(kernel, "{"), ".maxntid", strlen(".maxntid"));
  long threads = 1;
  if (!at) return;
  for (at += strlen(".maxntid"); *at == ' ' || *at == ',';) threads *= strtol(at + 1, &at, 10);
  if (threads > 0 && (!binary->max_block || threads < binary->max_block))
    binary->max_block = (int)threads;
}

static bool body_mentions(const char *body, const char *name) {
  const char *use = identifier_find(body, name);
  return use && use < body + body_length(body);
}

/* Which functions a kernel calls is not followed, so any function's use counts as the kernel's. */
static bool is_read(const char *ptx, const char *kernel, const char *name) {
  bool found = body_mentions(kernel, name);
  for (const char *at = ptx; !found && (at = strstr(at, ".func ")); at++)
    found = at[strcspn(at, ";{")] == '{' && body_mentions(at, name) && strstr(kernel, "call");
  return found;
}

/* A declaration is `.const .align 4 .b8 NAME[2048];`, with `=` in it if the source gives values. */
static latune_status find_unfilled(const char *ptx, const char *kernel, struct binary *binary) {
  for (const char *at = ptx; (at = strstr(at, ".const .align ")); at++) {
    char name[512];
    if (at[strcspn(at, "=;")] == ';' && sscanf(at, ".const .align %*d %*s %511[^[;]", name) == 1 &&
        words_find(&binary->symbols, name) == binary->symbols.count && is_read(ptx, kernel, name))
      return text_set(&binary->unfilled, name);
  }
  return LATUNE_OK;
}

static void keep_warnings(char *log) {
  char *to = log;
  for (const char *line = log; *line;) {
    const size_t length = strcspn(line, "\n") + (strchr(line, '\n') != NULL);
    if (memmem(line, length, "warning", strlen("warning"))) to = memmove(to, line, length) + length;
    line += length;
  }
  *to = '\0';
}

latune_status inspect_kernel(const struct recipe *recipe, const char *ptx, struct binary *binary) {
  if (!binary->entry) TRY(ptx_find_kernel(ptx, recipe->name, &binary->entry));
  const char *kernel = find_entry(ptx, binary->entry);
  TRY(kernel_types_read(binary->entry, binary));
  read_resources(binary);
  read_launch_bounds(kernel, binary);
  keep_warnings(binary->log);
  return find_unfilled(ptx, kernel, binary);
}
